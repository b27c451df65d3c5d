/* Starts so many processes in turn. Each starts three threads, and exits at once. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void *wait_for_ever(void *unused)
{
    pause();
    return unused;
}

int main(int argc, char **argv)
{
    for (int left = argc > 1 ? atoi(argv[1]) : 0; left; left--) {
        pid_t child = fork();
        for (int count = 0; !child && count < 3; count++)
            pthread_create(&(pthread_t){0}, NULL, wait_for_ever, NULL);
        if (!child)
            _exit(0);
        waitpid(child, NULL, 0);
    }
    return 0;
}
