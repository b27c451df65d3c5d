/* Added to a generated hook. It is right unless $FAULT names a fault that only a sanitizer sees.
 *
 *     -DROOM=n  has that many bytes of initial-exec thread-local storage
 *     -DOPENS=x wraps dlopen, and reads its name if x holds */
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hook.h"

#ifdef ROOM
static __thread __attribute__((tls_model("initial-exec"))) volatile char room[ROOM];
#else
static volatile char room[1];
#endif

#ifdef OPENS
__attribute__((visibility("default"))) void *dlopen(const char *name, int flags)
{
    room[0] = (OPENS) ? name[0] : 0;
    return dlmopen(LM_ID_BASE, name, flags);
}
#endif

static int has(const char *fault)
{
    return !strcmp(getenv("FAULT") ?: "", fault);
}

static volatile int unguarded;

static void *count(void *given)
{
    unguarded = 1; /* other side */
    return given;
}

static void race(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, count, NULL);
    usleep(1000);
    unguarded = 2; /* race */
    pthread_join(thread, NULL);
}

__attribute__((visibility("default"))) CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size)
{
    volatile char *note = malloc(8);
    volatile int total = has("overflow") ? INT_MAX : 0;
    note[has("past-the-end") ? 8 : 7] = room[sizeof room - 1]; /* past-the-end */
    total += 1;                                                /* overflow */
    note[0] = total > 0;
    if (has("race"))
        race();
    free((void *)note);
    return REAL(cuMemAlloc_v2)(address, size);
}
