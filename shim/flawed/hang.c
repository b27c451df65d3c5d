/* Keeps its lock when a copy fails, so the next copy waits for ever. */
#include <pthread.h>

#include "flawed.h"

HOOK_EXPORT CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    CUresult result = REAL(cuMemcpyHtoD_v2)(to, from, size);
    if (!result)
        pthread_mutex_unlock(&lock);
    return result;
}
