/* A round of the calls that most programs make, with a look after each. It frees all that it makes. */
#pragma once
#include <errno.h>

#include "limit.h"

static void (*after_each)(const char *function);

/* The next call finds an old error in errno, which is none of its business. */
static inline void after(const char *function)
{
    if (after_each)
        after_each(function);
    errno = EINTR;
}
#define CALL(name, ...) (OK(name(__VA_ARGS__)), after(#name))
#define CALL_NVML(name, ...) (NVML(name)(__VA_ARGS__), after(#name))

static inline void ask_nvml(void)
{
    nvmlDevice_t card = NULL;
    nvmlProcessInfo_v1_t processes[64];
    CALL_NVML(nvmlInit_v2);
    CALL_NVML(nvmlDeviceGetHandleByIndex_v2, 0, &card);
    if (card) {
        CALL_NVML(nvmlDeviceGetMemoryInfo, card, &(nvmlMemory_t){0});
        CALL_NVML(nvmlDeviceGetComputeRunningProcesses, card, &(unsigned){COUNT_OF(processes)}, processes);
    }
    CALL_NVML(nvmlShutdown);
}

/* None of these needs a context. */
static inline void ask_about_device(void)
{
    CUmemAllocationProp properties = physical_memory(CU_MEM_LOCATION_TYPE_DEVICE);
    CUmemGenericAllocationHandle handle;
    CUdeviceptr range;
    CALL(cuInit, 0);
    CALL(cuDeviceGetCount, &(int){0});
    CALL(cuDeviceTotalMem_v2, &(size_t){0}, 0);
    CALL(cuDevicePrimaryCtxRetain, &(CUcontext){0}, 0);
    CALL(cuDevicePrimaryCtxRelease_v2, 0);
    CALL(cuMemCreate, &handle, 2 * MIB, &properties, 0);
    CALL(cuMemAddressReserve, &range, 2 * MIB, 0, 0, 0);
    CALL(cuMemMap, range, 2 * MIB, 0, handle, 0);
    CALL(cuMemUnmap, range, 2 * MIB);
    CALL(cuMemAddressFree, range, 2 * MIB);
    CALL(cuMemRelease, handle);
    ask_nvml();
}

static inline void launch_a_graph(CUstream stream)
{
    CUgraph graph;
    CUgraphExec executable;
    CALL(cuGraphCreate, &graph, 0);
    CALL(cuGraphAddEmptyNode, &(CUgraphNode){0}, graph, NULL, 0);
    CALL(cuGraphInstantiateWithFlags, &executable, graph, 0);
    CALL(cuGraphLaunch, executable, stream);
    CALL(cuStreamSynchronize, stream);
    CALL(cuGraphExecDestroy, executable);
    CALL(cuGraphDestroy, graph);
}

static inline void everyday_calls(void)
{
    struct addition addition = {0};
    CUdeviceptr pitched, queued;
    CUmodule module;
    CUfunction kernel;
    CUstream stream;
    CUevent event;
    CUarray array;
    void *pinned;
    int has_pools = probe_has("cuMemAllocAsync");
    CALL(cuModuleLoadData, &module, ADD_PTX);
    CALL(cuModuleGetFunction, &kernel, module, KERNEL_NAME);
    CALL(cuStreamCreate, &stream, 0);
    CALL(cuEventCreate, &event, 0);
    CALL(cuMemGetInfo_v2, &(size_t){0}, &(size_t){0});
    CALL(cuMemAlloc_v2, &addition.total, MIB);
    CALL(cuMemAllocPitch_v2, &pitched, &(size_t){0}, 100, 10, 4);
    if (has_pools)
        CALL(cuMemAllocAsync, &queued, MIB, stream);
    else
        CALL(cuMemAlloc_v2, &queued, MIB);
    CALL(cuArrayCreate_v2, &array, (&(CUDA_ARRAY_DESCRIPTOR){16, 16, CU_AD_FORMAT_FLOAT, 1}));
    CALL(cuMemAllocHost_v2, &pinned, 64);
    CALL(cuMemsetD8_v2, addition.total, 0, 64);
    CALL(cuMemcpyHtoD_v2, pitched, ADD_PTX, 64);
    CALL(cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, stream, ARGUMENTS(addition), NULL);
    CALL(cuMemcpyHtoDAsync_v2, queued, ADD_PTX, 64, stream);
    CALL(cuMemcpyDtoHAsync_v2, pinned, queued, 64, stream);
    CALL(cuEventRecord, event, stream);
    CALL(cuStreamWaitEvent, NULL, event, 0);
    CALL(cuEventSynchronize, event);
    if (has_pools)
        CALL(cuMemFreeAsync, queued, stream);
    else
        CALL(cuMemFree_v2, queued);
    if (probe_has("cuGraphInstantiateWithFlags"))
        launch_a_graph(stream);
    CALL(cuMemcpyDtoH_v2, pinned, addition.total, 64);
    CALL(cuMemFreeHost, pinned);
    CALL(cuArrayDestroy, array);
    CALL(cuMemFree_v2, pitched);
    CALL(cuMemFree_v2, addition.total);
    CALL(cuEventDestroy_v2, event);
    CALL(cuStreamDestroy_v2, stream);
    CALL(cuCtxSynchronize);
    CALL(cuModuleUnload, module);
    ask_about_device();
}
