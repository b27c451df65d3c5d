/* Has allocations and frees made by one worker thread, in the caller's context and capture mode, into buffers of its own. */
#include <pthread.h>
#include <semaphore.h>

#include "pointers.h"

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static sem_t asked, answered;
static int started;
static struct {
    enum { ALLOCATE, FREE } kind;
    CUcontext context;
    CUstreamCaptureMode mode;
    CUdeviceptr memory;
    size_t size;
    CUresult result;
} job;

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore))
        continue;
}

static void *work(void *unused)
{
    for (;;) {
        wait_for(&asked);
        REAL(cuCtxSetCurrent)(job.context);
        REAL(cuThreadExchangeStreamCaptureMode)(&job.mode);
        job.result = job.kind == FREE ? REAL(cuMemFree_v2)(job.memory) : REAL(cuMemAlloc_v2)(&job.memory, job.size);
        sem_post(&answered);
    }
    return unused;
}

static void forget_worker(void)
{
    turn = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    started = 0;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_worker);
}

static CUresult submit(int kind, CUdeviceptr *memory, size_t size)
{
    pthread_t worker;
    CUresult result = CUDA_ERROR_OPERATING_SYSTEM;
    pthread_mutex_lock(&turn);
    if (!started)
        started = !sem_init(&asked, 0, 0) && !sem_init(&answered, 0, 0) && !pthread_create(&worker, NULL, work, NULL);
    if (started) {
        job = (__typeof__(job)){.kind = kind, .memory = *memory, .size = size};
        REAL(cuCtxGetCurrent)(&job.context);
        if (!REAL(cuThreadExchangeStreamCaptureMode)(&job.mode))
            REAL(cuThreadExchangeStreamCaptureMode)(&(CUstreamCaptureMode){job.mode});
        sem_post(&asked);
        wait_for(&answered);
        *memory = job.memory;
        result = job.result;
    }
    pthread_mutex_unlock(&turn);
    return result;
}

WRAPS(cuMemAlloc_v2)
CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    return memory ? submit(ALLOCATE, memory, size) : REAL(cuMemAlloc_v2)(memory, size);
}

WRAPS(cuMemFree_v2)
CUresult cuMemFree_v2(CUdeviceptr memory)
{
    return submit(FREE, &memory, 0);
}
