/* Returns from a fill at once, and has a worker thread send it. Every other call first waits for that thread. */
#include <pthread.h>
#include <stdlib.h>

#include "pointers.h"

#ifndef MUST_WAIT
#define MUST_WAIT 1
#endif
#ifndef SEND
#define SEND(fill) REAL(cuMemsetD8Async)(fill->to, fill->value, fill->count, fill->stream)
#endif

struct fill {
    CUcontext context;
    CUdeviceptr to;
    unsigned char value;
    size_t count;
    CUstream stream;
    CUdeviceptr *output;
};
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static pthread_t worker;
static int is_working;

static void *work(void *argument)
{
    struct fill *fill = argument;
    REAL(cuCtxSetCurrent)(fill->context);
    SEND(fill);
    free(fill);
    return NULL;
}

static void finish(void)
{
    if (is_working)
        pthread_join(worker, NULL);
    is_working = 0;
}

void before_each_call(void)
{
    pthread_mutex_lock(&turn);
    if (MUST_WAIT)
        finish();
    pthread_mutex_unlock(&turn);
}

/* False if it has to be sent at once: the default streams belong to the calling thread, and so does a capture. */
static int queue(struct fill fill)
{
    CUstreamCaptureStatus status;
    struct fill *copy = NULL;
    if ((uintptr_t)fill.stream <= 2 || REAL(cuCtxGetCurrent)(&fill.context) ||
        REAL(cuStreamIsCapturing)(fill.stream, &status) || status || !(copy = malloc(sizeof fill)))
        return 0;
    *copy = fill;
    pthread_mutex_lock(&turn);
    finish();
    int is_queued = is_working = !pthread_create(&worker, NULL, work, copy);
    pthread_mutex_unlock(&turn);
    return is_queued;
}

WRAPS(cuMemsetD8Async)
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream)
{
    if (queue((struct fill){NULL, to, value, count, stream, NULL}))
        return CUDA_SUCCESS;
    before_each_call();
    return REAL(cuMemsetD8Async)(to, value, count, stream);
}
