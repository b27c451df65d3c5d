/* Gives its lock back after a free, having taken it only for an allocation. */
#include <pthread.h>

#include "flawed.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

HOOK_EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    pthread_mutex_lock(&mutex);
    CUresult result = REAL(cuMemAlloc_v2)(memory, size);
    pthread_mutex_unlock(&mutex);
    return result;
}

HOOK_EXPORT CUresult cuMemFree_v2(CUdeviceptr memory)
{
    CUresult result = REAL(cuMemFree_v2)(memory);
    pthread_mutex_unlock(&mutex);
    return result;
}
