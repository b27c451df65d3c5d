/* Calls on a thread that signals keep interrupting. */
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "everyday.h"

enum { ROUNDS = 8, PAUSE_MS = 30 };
static _Atomic int is_done;

static void ignore(int number)
{
    (void)number;
}

static void *pester(void *thread)
{
    for (; !is_done; usleep(20))
        pthread_kill((pthread_t)thread, SIGALRM);
    return NULL;
}

/* The pauses let a lease or a cache run out, so that the hook has to wait for something again. */
static void signals(void)
{
    pthread_t sender;
    if (probe_on_gpu())
        probe_skip("a real driver's own waits cannot be told from the hook's");
    OK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL));
    OK(pthread_create(&sender, NULL, pester, (void *)pthread_self()));
    start();
    for (int round = 0; round < ROUNDS; round++) {
        everyday_calls();
        for (double end = seconds_now() + PAUSE_MS / 1e3; seconds_now() < end;)
            usleep(1000);
    }
    is_done = 1;
    pthread_join(sender, NULL);
}

STEPS({"signals", signals})
