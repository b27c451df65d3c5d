/* The generated hook with the fault that $MOOD names. Each needs more objects, bytes or time than a short program has. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "hook.h"

#define EXPORT __attribute__((visibility("default")))
#define IS(mood) (getenv("MOOD") && !strcmp(getenv("MOOD"), mood))

static pthread_key_t last_of_thread;

static void free_at_threads_end(void *memory)
{
    REAL(cuMemFree_v2)((uintptr_t)memory);
}

__attribute__((constructor)) static void set_up(void)
{
    pthread_key_create(&last_of_thread, free_at_threads_end);
}

static _Atomic int32_t allocations, streams, total;

EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    if ((IS("few-allocations") && allocations == 4096) || (IS("narrow-total") && (total += (int32_t)size) < 0))
        return CUDA_ERROR_OUT_OF_MEMORY;
    CUresult result = REAL(cuMemAlloc_v2)(memory, size);
    allocations += !result;
    if (!result && IS("thread-owns"))
        pthread_setspecific(last_of_thread, (void *)*memory);
    return result;
}

EXPORT CUresult cuMemFree_v2(CUdeviceptr memory)
{
    allocations--;
    return REAL(cuMemFree_v2)(memory);
}

EXPORT CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    if (IS("few-streams") && ++streams > 256)
        abort();
    return REAL(cuStreamCreate)(stream, flags);
}

EXPORT CUresult cuGetProcAddress_v2(const char *name, void **function, int version, cuuint64_t flags,
                                    CUdriverProcAddressQueryResult *status)
{
    static __thread const char *last_name;
    static __thread void *last_function;
    if (IS("by-address") && name == last_name && !status) {
        *function = last_function;
        return CUDA_SUCCESS;
    }
    CUresult result = REAL(cuGetProcAddress_v2)(name, function, version, flags, status);
    if (!result)
        *function = hook_swap(*function);
    if (!result && !last_name)
        last_name = name, last_function = *function;
    return result;
}
