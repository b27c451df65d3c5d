/* The generated hook with the fault that $MOOD names. None shows in a single call with ordinary arguments. */
#include <pthread.h>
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

EXPORT CUresult cuCtxSetCurrent(CUcontext context)
{
    static CUcontext first;
    if (IS("first-context") && context == first)
        return CUDA_SUCCESS;
    first = first ?: context;
    return REAL(cuCtxSetCurrent)(context);
}

EXPORT CUresult cuStreamGetId(CUstream stream, unsigned long long *id)
{
    if (stream != (CUstream)2)
        return REAL(cuStreamGetId)(stream, id);
    REMEMBERED("one-id", id, REAL(cuStreamGetId)(stream, id));
}

EXPORT CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *mapped, void *memory, unsigned flags)
{
    if (!IS("inner-pointer"))
        return REAL(cuMemHostGetDevicePointer_v2)(mapped, memory, flags);
    *mapped = (uintptr_t)memory & ~4095ul;
    return CUDA_SUCCESS;
}

EXPORT CUresult cuMemUnmap(CUdeviceptr memory, size_t size)
{
    return REAL(cuMemUnmap)(memory, IS("one-page") ? 2 << 20 : size);
}

EXPORT CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice device)
{
    REMEMBERED("device-attribute", value, REAL(cuDeviceGetAttribute)(value, which, device));
}

EXPORT CUresult cuMemGetInfo_v2(size_t *available, size_t *total)
{
    size_t *stale = IS("total") ? total : available;
    static size_t first;
    CUresult result = REAL(cuMemGetInfo_v2)(available, total);
    if (!result && (IS("total") || IS("free")))
        *stale = first = first ?: *stale;
    return result;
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

/* In this mood, a call with the same key as the one before is left out. */
#define ONCE(mood, name, key, parameters, arguments)       \
    EXPORT CUresult name parameters                        \
    {                                                      \
        static const void *last;                           \
        if (IS(mood) && last == key)                       \
            return CUDA_SUCCESS;                           \
        last = key;                                        \
        return REAL(name) arguments;                       \
    }

ONCE("record-again", cuEventRecord, event, (CUevent event, CUstream stream), (event, stream))
ONCE("wait-again", cuStreamWaitEvent, event, (CUstream stream, CUevent event, unsigned flags), (stream, event, flags))
ONCE("trim-again", cuMemPoolTrimTo, pool, (CUmemoryPool pool, size_t kept), (pool, kept))
ONCE("copy-again", cuMemcpyHtoD_v2, from, (CUdeviceptr to, const void *from, size_t size), (to, from, size))
ONCE("update-again", cuGraphExecKernelNodeSetParams_v2, launch,
     (CUgraphExec graph, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *launch), (graph, node, launch))

static struct callback {
    void (*function)(void *), *data;
} slot;

static void call_back(void *unused)
{
    (void)unused;
    if (slot.function)
        slot.function(slot.data);
    if (IS("callback-once"))
        slot.function = NULL;
}

EXPORT CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data)
{
    CUstreamCaptureStatus capturing = 0;
    if (!IS("one-slot") && !(IS("callback-once") && !REAL(cuStreamIsCapturing)(stream, &capturing) && capturing))
        return REAL(cuLaunchHostFunc)(stream, function, data);
    slot = (struct callback){(void (*)(void *))function, data};
    return REAL(cuLaunchHostFunc)(stream, (CUhostFn)call_back, &slot);
}

static struct fill {
    CUcontext context;
    CUdeviceptr memory;
    unsigned char value;
    size_t size;
} fill;

static void *do_fill(void *result)
{
    *(CUresult *)result = REAL(cuCtxSetCurrent)(fill.context) ?: REAL(cuMemsetD8_v2_ptds)(fill.memory, fill.value, fill.size);
    return NULL;
}

EXPORT CUresult cuMemsetD8_v2_ptds(CUdeviceptr memory, unsigned char value, size_t size)
{
    CUresult result;
    pthread_t thread;
    if (!IS("fill-by-thread"))
        return REAL(cuMemsetD8_v2_ptds)(memory, value, size);
    fill = (struct fill){NULL, memory, value, size};
    REAL(cuCtxGetCurrent)(&fill.context);
    pthread_create(&thread, NULL, do_fill, &result);
    pthread_join(thread, NULL);
    return result;
}

EXPORT CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction kernel, void **parameters, void **extra)
{
    if (!config)
        return CUDA_ERROR_INVALID_VALUE;
    CUlaunchConfig copy = *config;
    if (IS("few-attributes") && config->numAttrs > 4)
        copy.numAttrs = 4;
    if (!IS("short-attribute") || config->numAttrs != 1)
        return REAL(cuLaunchKernelEx)(&copy, kernel, parameters, extra);
    copy.attrs = &(CUlaunchAttribute){.id = config->attrs->id};
    memcpy(&copy.attrs->value, &config->attrs->value, 16);
    return REAL(cuLaunchKernelEx)(&copy, kernel, parameters, extra);
}

EXPORT CUresult cuMemSetAccess(CUdeviceptr memory, size_t size, const CUmemAccessDesc *rights, size_t count)
{
    return REAL(cuMemSetAccess)(memory, size, rights, IS("first-access") ? 1 : count);
}

EXPORT CUresult cuDevicePrimaryCtxReset_v2(CUdevice device)
{
    if (IS("resets-first") && device)
        REAL(cuDevicePrimaryCtxReset_v2)(0);
    return REAL(cuDevicePrimaryCtxReset_v2)(device);
}

EXPORT CUresult cuMemFreeAsync(CUdeviceptr memory, CUstream stream)
{
    if (IS("free-waits"))
        REAL(cuCtxSynchronize)();
    return REAL(cuMemFreeAsync)(memory, stream);
}

/* No fault: another allocator, whose memory has no IPC handle. */
EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    return IS("managed") ? REAL(cuMemAllocManaged)(memory, size, 1) : REAL(cuMemAlloc_v2)(memory, size);
}
