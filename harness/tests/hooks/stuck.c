/* Added to a generated hook: cuMemAlloc_v2 goes wrong in the way that $MOOD names. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hook.h"

static pthread_mutex_t table = PTHREAD_MUTEX_INITIALIZER, journal = PTHREAD_MUTEX_INITIALIZER;

static void *write_journal(void *unused)
{
    pthread_mutex_lock(&journal);
    usleep(1000);
    pthread_mutex_lock(&table);
    pthread_mutex_unlock(&table);
    return unused;
}

static __attribute__((noinline)) size_t unset_margin(void)
{
    size_t margins[64];
    __asm__ volatile("" : "=m"(margins));
    return margins[20];
}

__attribute__((visibility("default"))) CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    size_t margin = unset_margin();
    const char *mood = getenv("MOOD");
    pthread_t thread;
    if (!strcmp(mood, "deadlock")) {
        pthread_mutex_lock(&table);
        pthread_create(&thread, NULL, write_journal, NULL);
        usleep(500);
        pthread_mutex_lock(&journal);
    }
    return REAL(cuMemAlloc_v2)(memory, size + (strcmp(mood, "unset") ? 0 : margin));
}
