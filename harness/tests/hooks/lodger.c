/* Changes something of the program's own, or keeps a count with one flaw, as MOOD says. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hook.h"

static int is(const char *mood)
{
    return !strcmp(getenv("MOOD") ?: "", mood);
}

static void ignore(int number)
{
    (void)number;
}

static sem_t lock;

__attribute__((constructor)) static void start(void)
{
    sem_init(&lock, 0, 1);
    if (is("handler-at-start"))
        signal(SIGUSR2, ignore);
    if (is("banner"))
        puts("loaded");
}

HOOK_EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    sigset_t blocked, before;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    if (!is("mask"))
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (is("ignores-pipe"))
        signal(SIGPIPE, SIG_IGN);
    if (is("folder") && chdir("/"))
        abort();
    if (is("prints"))
        printf("%zu bytes\n", size);
    while (sem_wait(&lock))
        continue;
    CUresult result = REAL(cuMemAlloc_v2)(memory, size);
    if (result && is("posts-twice"))
        sem_post(&lock);
    sem_post(&lock);
    return result;
}

HOOK_EXPORT CUresult cuDeviceGetCount(int *count)
{
    return is("unwritten") ? CUDA_SUCCESS : REAL(cuDeviceGetCount)(count);
}

HOOK_EXPORT CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext context)
{
    return is("knows-no-device") ? CUDA_ERROR_INVALID_CONTEXT : REAL(cuCtxGetDevice_v2)(device, context);
}
