/* Freed memory that pools keep, once they have a release threshold. */
#include <pthread.h>

#include "ledger.h"
#include "pointers.h"

enum { MOST_POOLS = 64 };
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct pool {
    CUmemoryPool handle;
    int device;
    size_t kept;
} pools[MOST_POOLS];
static int pool_count;

PART size_t count_pools(CUmemoryPool wanted)
{
    size_t credit = 0;
    if (!LOAD(pool_count))
        return 0;
    /* Asking a pool would break a stream capture that is in progress, unless this thread's mode is relaxed. */
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    CUresult unchanged = REAL(cuThreadExchangeStreamCaptureMode)(&mode);
    if (!wanted)
        REAL(cuDeviceGetMemPool)(&wanted, ledger_device());
    pthread_mutex_lock(&mutex);
    for (struct pool *pool = pools; pool < pools + pool_count; pool++) {
        uint64_t reserved = 0, used = 0;
        if (pool->handle && (REAL(cuMemPoolGetAttribute)(pool->handle, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &reserved) ||
                             REAL(cuMemPoolGetAttribute)(pool->handle, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used)))
            continue;
        ledger_adjust(pool->device, (int64_t)(reserved - used - pool->kept));
        pool->kept = reserved - used;
        if (pool->handle == wanted)
            credit = pool->kept;
    }
    pthread_mutex_unlock(&mutex);
    if (!unchanged)
        REAL(cuThreadExchangeStreamCaptureMode)(&mode);
    return credit;
}

/* Puts one handle in the place of another, or in a new place. */
static void enter(CUmemoryPool old, CUmemoryPool handle)
{
    int device = ledger_device(), at = 0;
    pthread_mutex_lock(&mutex);
    while (at < pool_count && pools[at].handle != old)
        at++;
    if (at < pool_count)
        pools[at].handle = handle;
    else if (handle && at < MOST_POOLS)
        pools[at] = (struct pool){handle, device, 0}, STORE(pool_count, at + 1);
    pthread_mutex_unlock(&mutex);
}

WRAPS(cuMemPoolSetAttribute)
CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value)
{
    CUresult result = REAL(cuMemPoolSetAttribute)(pool, attribute, value);
    if (!result && attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD)
        enter(pool, pool);
    return result;
}

WRAPS(cuMemPoolDestroy)
CUresult cuMemPoolDestroy(CUmemoryPool pool)
{
    CUresult result = REAL(cuMemPoolDestroy)(pool);
    if (!result)
        enter(pool, NULL);
    return result;
}
