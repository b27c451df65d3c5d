/* Keeps a table of events and a log of destroyed ones. With no MOOD it is correct; each mood is one rare fault. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "hook.h"

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER, log_lock = PTHREAD_MUTEX_INITIALIZER;
static long *volatile table;
static long first_count;
static volatile int is_ready;

static int is(const char *mood)
{
    return !strcmp(getenv("MOOD") ?: "", mood);
}

static void take_locks(void)
{
    pthread_mutex_lock(&table_lock);
    pthread_mutex_lock(&log_lock);
}

static void give_locks(void)
{
    pthread_mutex_unlock(&log_lock);
    pthread_mutex_unlock(&table_lock);
}

static void on_trap(int number)
{
    _exit(number);
}

__attribute__((constructor)) static void start(void)
{
    pthread_atfork(take_locks, give_locks, give_locks);
    if (is("takes-traps"))
        signal(SIGTRAP, on_trap);
}

static __attribute__((noinline)) void only_on_a_holiday(void)
{
    fputs("closed today\n", stderr);
}

HOOK_EXPORT CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, is("blocks-signals") ? &all : NULL, &before);
    if (is("holiday"))
        only_on_a_holiday();
    if (is("ready-early") && !is_ready)
        is_ready = 1, table = calloc(1, sizeof *table);
    if (is("ready-one-store-early") && !is_ready)
        is_ready = 1, table = &first_count;
    take_locks();
    if (!is_ready)
        table = calloc(1, sizeof *table), is_ready = 1;
    ++*table;
    give_locks();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (is("clears-output"))
        *event = NULL;
    return REAL(cuEventCreate)(event, flags);
}

HOOK_EXPORT CUresult cuEventDestroy_v2(CUevent event)
{
    if (is("locks-reversed"))
        pthread_mutex_lock(&log_lock), pthread_mutex_lock(&table_lock);
    else
        take_locks();
    FILE *log = fopen("events.log", "ae");
    if (log || is("trusts-fopen"))
        fputs("destroyed\n", log), fclose(log);
    give_locks();
    CUcontext context = (CUcontext)8;
    if (REAL(cuCtxGetCurrent)(&context) && is("trusts-driver"))
        *(volatile char *)context = 0;
    return REAL(cuEventDestroy_v2)(event);
}

HOOK_EXPORT CUresult cuMemsetD8_v2(CUdeviceptr memory, unsigned char value, size_t count)
{
    static volatile size_t seen;
    if (count == 12345)
        seen = count, count -= is("odd-size");
    return REAL(cuMemsetD8_v2)(memory, value, count + 0 * seen);
}

HOOK_EXPORT CUresult cuCtxGetDevice(CUdevice *device)
{
    static _Thread_local int has_answered;
    if (has_answered && device && is("always-has-a-device"))
        return *device = 0, CUDA_SUCCESS;
    CUresult result = REAL(cuCtxGetDevice)(device);
    has_answered |= !result;
    return result;
}

HOOK_EXPORT CUresult cuGetErrorName(CUresult code, const char **name)
{
    return code == CUDA_ERROR_ECC_UNCORRECTABLE && is("lacks-a-name") ? CUDA_ERROR_INVALID_VALUE : REAL(cuGetErrorName)(code, name);
}

static _Thread_local int has_allocated;

/* As a hook that asks its manager's file who is in its group, at each allocation. */
static void read_members(void)
{
    FILE *file = NULL;
    for (int turn = 0; !file && turn < (is("tries-once") ? 1 : 3); turn++)
        file = fopen(getenv("MEMBERS"), "re");
    if (file && !is("reads-unlocked"))
        while (flock(fileno(file), LOCK_SH) && errno == EINTR) {}
    if (!file || fgetc(file) == EOF)
        fputs("cannot read the members\n", stderr), exit(1);
    fclose(file);
}

HOOK_EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    if (getenv("MEMBERS"))
        read_members();
    CUresult result = REAL(cuMemAlloc_v2)(memory, size);
    if (result == CUDA_ERROR_OUT_OF_MEMORY && is("dies-when-full"))
        abort();
    has_allocated = 1;
    return result;
}

HOOK_EXPORT CUresult cuMemFree_v2(CUdeviceptr memory)
{
    return !has_allocated && is("frees-its-own") ? CUDA_ERROR_INVALID_VALUE : REAL(cuMemFree_v2)(memory);
}
