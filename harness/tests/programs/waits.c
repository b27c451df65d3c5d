/* Waits for an hour in each way that the C library has, and prints how many seconds each took. With an argument, it prints
 * what the clocks say instead. */
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { HOUR = 3600 };
static const struct timespec LENGTH = {HOUR, 0};

static struct timespec *in_an_hour(void)
{
    static struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    time.tv_sec += HOUR;
    return &time;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void *nap(void *mutex)
{
    if (mutex)
        pthread_mutex_lock(mutex);
    sleep(mutex ? 3 * HOUR : HOUR);
    return NULL;
}

static void ignore(int number)
{
    (void)number;
}

#define TIMED(name, ...)                                 \
    do {                                                 \
        double began = now();                            \
        __VA_ARGS__;                                     \
        printf("%s %.0f\n", name, now() - began);        \
        fflush(stdout);                                  \
    } while (0)

int main(int argc, char **argv)
{
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    pthread_t thread;
    sem_t semaphore;
    timer_t timer;
    uint64_t count;
    int word = 0, file = timerfd_create(CLOCK_MONOTONIC, 0);
    if (argc > 1)
        return printf("%.0f %ld\n", now(), (long)time(NULL)) < 0 || !argv;
    sem_init(&semaphore, 0, 0);
    signal(SIGALRM, ignore);
    TIMED("nanosleep", nanosleep(&LENGTH, NULL));
    TIMED("until", clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, in_an_hour(), NULL));
    TIMED("poll", poll(NULL, 0, HOUR * 1000));
    TIMED("select", select(0, NULL, NULL, NULL, &(struct timeval){HOUR, 0}));
    TIMED("epoll", epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, HOUR * 1000));
    TIMED("semaphore", sem_timedwait(&semaphore, in_an_hour()));
    TIMED("futex", syscall(SYS_futex, &word, FUTEX_WAIT, 0, &LENGTH));
    TIMED("condition", pthread_mutex_lock(&mutex); pthread_cond_timedwait(&condition, &mutex, in_an_hour()); pthread_mutex_unlock(&mutex));
    TIMED("alarm", alarm(HOUR); pause());
    TIMED("itimer", setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {HOUR, 0}}, NULL); pause());
    TIMED("timer", timer_create(CLOCK_MONOTONIC, NULL, &timer); timer_settime(timer, 0, &(struct itimerspec){.it_value = LENGTH}, NULL); pause());
    TIMED("timerfd", timerfd_settime(file, 0, &(struct itimerspec){.it_value = LENGTH}, NULL); word = read(file, &count, 8) < 0);
    TIMED("thread", pthread_create(&thread, NULL, nap, NULL); pthread_join(thread, NULL));
    TIMED("fork", if (!fork()) _exit(sleep(HOUR)); wait(NULL));
    TIMED("command", word = system("sleep 3600"));
    TIMED("lock", pthread_create(&thread, NULL, nap, &mutex); usleep(1); pthread_mutex_timedlock(&mutex, in_an_hour()));
    TIMED("spin", sleep(HOUR - 5); while (now() < began + HOUR) continue);
    return 0;
}
