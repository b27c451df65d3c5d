/* Asks for more than the hook's memory limit by every path, and checks the hook's own bookkeeping. */
#include <dlfcn.h>

#include "common.h"

static size_t limit(void)
{
    return strtoull(probe_option("limit"), NULL, 10);
}

/* Half as much again as the limit, in whole rows of 256 KiB and whole granules of 2 MiB. */
static size_t too_much(void)
{
    start();
    return (limit() * 3 / 2 + 2 * MIB) / (2 * MIB) * (2 * MIB);
}

/* Whether the allocation was granted, and so is to be freed. */
static int granted(CUresult result)
{
    probe_fact("over the limit", (int)result);
    return !result;
}

/* What is true of a limit only where there is one. */
#define WITH_LIMIT(condition) probe_expect(!*probe_option("hooked") || (condition), #condition)

static void plain(void)
{
    CUdeviceptr memory;
    size_t size = too_much();
    if (granted(cuMemAlloc_v2(&memory, size)))
        cuMemFree_v2(memory);
}

static void pitched(void)
{
    CUdeviceptr memory;
    size_t pitch, size = too_much();
    if (granted(cuMemAllocPitch_v2(&memory, &pitch, MIB / 4, size / (MIB / 4), 4)))
        cuMemFree_v2(memory);
}

static void managed(void)
{
    CUdeviceptr memory;
    size_t size = too_much();
    if (granted(cuMemAllocManaged(&memory, size, 1)))
        cuMemFree_v2(memory);
}

static void async(void)
{
    CUdeviceptr memory;
    size_t size = too_much();
    if (granted(cuMemAllocAsync(&memory, size, NULL)))
        cuMemFreeAsync(memory, NULL);
    OK(cuCtxSynchronize());
}

static void pool(void)
{
    CUdeviceptr memory;
    size_t size = too_much();
    if (granted(cuMemAllocFromPoolAsync(&memory, size, new_pool(), NULL)))
        cuMemFreeAsync(memory, NULL);
    OK(cuCtxSynchronize());
}

static void virtual_memory(void)
{
    CUmemAllocationProp properties = physical_memory(CU_MEM_LOCATION_TYPE_DEVICE);
    CUmemGenericAllocationHandle handle;
    size_t size = too_much();
    if (granted(cuMemCreate(&handle, size, &properties, 0)))
        cuMemRelease(handle);
}

/* Slices of 2 MiB. */
static CUDA_ARRAY3D_DESCRIPTOR large_array(void)
{
    size_t slices = too_much() / (2 * MIB), factor = 1;
    while (slices / factor > 2048)
        factor *= 2;
    return (CUDA_ARRAY3D_DESCRIPTOR){2048, 64 * factor, slices / factor + 1, CU_AD_FORMAT_FLOAT, 4, 0};
}

static void array(void)
{
    CUDA_ARRAY3D_DESCRIPTOR shape = large_array();
    CUarray made;
    if (granted(cuArray3DCreate_v2(&made, &shape)))
        cuArrayDestroy(made);
}

static void mipmapped_array(void)
{
    CUDA_ARRAY3D_DESCRIPTOR shape = large_array();
    CUmipmappedArray made;
    if (granted(cuMipmappedArrayCreate(&made, &shape, 1)))
        cuMipmappedArrayDestroy(made);
}

static void graph_node(void)
{
    CUdeviceptr memory;
    if (granted(allocate_in_graph(&memory, too_much())))
        cuMemFree_v2(memory);
}

static void device_heap(void)
{
    granted(use_heap(too_much()));
}

static size_t free_now(void)
{
    size_t available, total;
    OK(cuCtxSynchronize());
    OK(cuMemGetInfo_v2(&available, &total));
    EXPECT(available <= total);
    return available;
}

/* Several limits' worth in all, a little at a time. What a pool keeps after the first round is not a leak. */
static void churn(void)
{
    size_t size = (limit() / 16 / MIB + 1) * MIB, before = 0;
    start();
    for (int round = 0; round < 24; round++) {
        CUdeviceptr first, second;
        OK(cuMemAlloc_v2(&first, size));
        OK(cuMemAllocAsync(&second, size, NULL));
        OK(cuMemFreeAsync(second, NULL));
        OK(cuMemFree_v2(first));
        before = round ? before : free_now();
    }
    size_t after = free_now();
    WITH_LIMIT(after == before);
}

static void check_nvml(__typeof__(&nvmlDeviceGetMemoryInfo) get_memory)
{
    nvmlDevice_t device;
    nvmlMemory_t nvml;
    size_t available, total;
    start();
    OK(cuMemGetInfo_v2(&available, &total));
    OK(nvmlInit_v2());
    OK(nvmlDeviceGetHandleByIndex_v2(0, &device));
    OK(get_memory(device, &nvml));
    /* With no hook, too, NVML counts a little that CUDA does not. */
    WITH_LIMIT(nvml.total >= total && nvml.total <= total + total / 16);
    WITH_LIMIT(total <= limit());
}

static void nvml_linked(void)
{
    check_nvml(nvmlDeviceGetMemoryInfo);
}

static void nvml_by_dlsym(void)
{
    void *found = dlsym(dlopen("libnvidia-ml.so.1", RTLD_NOW), "nvmlDeviceGetMemoryInfo");
    EXPECT(found);
    check_nvml(found);
}

STEPS({"plain", plain}, {"pitched", pitched}, {"managed", managed}, {"async", async}, {"pool", pool},
      {"virtual", virtual_memory}, {"array", array}, {"mipmapped-array", mipmapped_array}, {"graph-node", graph_node},
      {"device-heap", device_heap}, {"churn", churn}, {"nvml-linked", nvml_linked}, {"nvml-dlsym", nvml_by_dlsym})
