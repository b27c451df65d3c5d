/* The generated hook with the cache or pool that $MOOD names. Each outlives what it stands for, or has too short a key. */
#include <stdlib.h>
#include <string.h>

#include "hook.h"

#define EXPORT __attribute__((visibility("default")))
#define IS(mood) (getenv("MOOD") && !strcmp(getenv("MOOD"), mood))

/* In this mood, every call gives what the first one did. */
#define REMEMBERED(mood, output, call)      \
    static __typeof__(*output) first;       \
    static int is_known;                    \
    if (!IS(mood))                          \
        return call;                        \
    if (!is_known && (is_known = !(call)))  \
        first = *output;                    \
    *output = first;                        \
    return CUDA_SUCCESS

EXPORT CUresult cuFuncGetAttribute(int *value, CUfunction_attribute which, CUfunction kernel)
{
    REMEMBERED("kernel-attribute", value, REAL(cuFuncGetAttribute)(value, which, kernel));
}

EXPORT CUresult cuCtxGetCacheConfig(CUfunc_cache *setting)
{
    REMEMBERED("cache-setting", setting, REAL(cuCtxGetCacheConfig)(setting));
}

EXPORT CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute which, void *value)
{
    uint64_t *number = value;
    REMEMBERED("pool-attribute", number, REAL(cuMemPoolGetAttribute)(pool, which, value));
}

EXPORT CUresult cuCtxGetCurrent(CUcontext *context)
{
    REMEMBERED("current-context", context, REAL(cuCtxGetCurrent)(context));
}

EXPORT CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice device)
{
    REMEMBERED("device-attribute", value, REAL(cuDeviceGetAttribute)(value, which, device));
}

EXPORT CUresult cuMemGetInfo_v2(size_t *available, size_t *total)
{
    REMEMBERED("total", total, REAL(cuMemGetInfo_v2)(available, total));
}

EXPORT CUresult cuModuleGetFunction(CUfunction *kernel, CUmodule module, const char *name)
{
    REMEMBERED("modules", kernel, REAL(cuModuleGetFunction)(kernel, module, name));
}

EXPORT CUresult cuIpcOpenMemHandle_v2(CUdeviceptr *memory, CUipcMemHandle handle, unsigned flags)
{
    REMEMBERED("opened", memory, REAL(cuIpcOpenMemHandle_v2)(memory, handle, flags));
}

/* What has ended is given out again, whatever is asked for. */
#define POOLED(mood, type, maker, ender, output, parameters, arguments) \
    static type maker##_kept;                                           \
    EXPORT CUresult maker parameters                                    \
    {                                                                   \
        if (!maker##_kept)                                              \
            return REAL(maker) arguments;                               \
        *output = maker##_kept, maker##_kept = NULL;                    \
        return CUDA_SUCCESS;                                            \
    }                                                                   \
    EXPORT CUresult ender(type object)                                  \
    {                                                                   \
        if (!IS(mood) || maker##_kept)                                  \
            return REAL(ender)(object);                                 \
        maker##_kept = object;                                          \
        return CUDA_SUCCESS;                                            \
    }

POOLED("events", CUevent, cuEventCreate, cuEventDestroy_v2, event, (CUevent *event, unsigned flags), (event, flags))
POOLED("streams", CUstream, cuStreamCreateWithPriority, cuStreamDestroy_v2, stream,
       (CUstream *stream, unsigned flags, int priority), (stream, flags, priority))
POOLED("pinned", void *, cuMemHostAlloc, cuMemFreeHost, memory, (void **memory, size_t size, unsigned flags), (memory, size, flags))

EXPORT CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
    static void *staging;
    if (IS("staging") && size <= 64 && (staging || !REAL(cuMemAllocHost_v2)(&staging, 64)))
        from = memcpy(staging, from, size);
    return REAL(cuMemcpyHtoDAsync_v2)(to, from, size, stream);
}

EXPORT CUresult cuGraphLaunch(CUgraphExec graph, CUstream stream)
{
    if (IS("graph-events"))
        REAL(cuEventCreate)(&(CUevent){0}, 0);
    return REAL(cuGraphLaunch)(graph, stream);
}

/* No fault: another allocator, whose memory has no IPC handle. */
EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    return IS("managed") ? REAL(cuMemAllocManaged)(memory, size, 1) : REAL(cuMemAlloc_v2)(memory, size);
}
