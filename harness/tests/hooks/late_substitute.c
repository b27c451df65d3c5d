/* Sends a fill with ones later, and as a 2D fill. Other fills go straight on. */
#include <pthread.h>
#include <unistd.h>

#include "hook.h"

static CUcontext context;
static CUdeviceptr place;
static size_t length;

static void *send_late(void *stream)
{
    usleep(30000);
    REAL(cuCtxSetCurrent)(context);
    REAL(cuMemsetD2D8Async)(place, length, 1, length, 1, stream);
    return NULL;
}

__attribute__((visibility("default"))) CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream)
{
    pthread_t worker;
    if (value != 1)
        return REAL(cuMemsetD8Async)(to, value, count, stream);
    REAL(cuCtxGetCurrent)(&context);
    place = to, length = count;
    return pthread_create(&worker, NULL, send_late, stream) ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}
