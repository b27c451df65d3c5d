/* A mutex that is unlocked while nobody holds it shows a path with no lock, whether or not two threads meet there. */
#include <pthread.h>
#include <threads.h>

#include "everyday.h"

static _Atomic int strays;

/* The program's own definition comes before the C library's, for the hook too. Other kinds of mutex refuse this themselves. */
int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    strays += mutex->__data.__kind == PTHREAD_MUTEX_NORMAL && !mutex->__data.__lock;
    return mtx_unlock((mtx_t *)mutex) == thrd_success ? 0 : EPERM;
}

static void check_locks(const char *function)
{
    if (strays)
        probe_explain(NULL, function);
    DEMAND(!strays, "a mutex is locked before it is unlocked", "in %s, one was unlocked that nobody held", function);
}

static void paired(void)
{
    CUcontext context;
    CUdeviceptr memory;
    start();
    after_each = check_locks;
    everyday_calls();
    CUmemoryPool pool = new_pool();
    CALL(cuMemPoolSetAttribute, pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &(uint64_t){MIB});
    CALL(cuMemAllocFromPoolAsync, &memory, MIB, pool, NULL);
    CALL(cuMemFreeAsync, memory, NULL);
    CALL(cuCtxSynchronize);
    CALL(cuMemPoolDestroy, pool);
    if (!cuCtxCreate_v2(&context, 0, 0))
        CALL(cuCtxDestroy_v2, context);
    start();
    if (limit() && !cuMemAlloc_v2(&memory, too_much()))
        OK(cuMemFree_v2(memory));
    after("cuMemAlloc_v2");
}

STEPS({"paired", paired})
