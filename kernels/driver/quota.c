/* Asks for more than the hook's memory limit, in one allocation, by every path. */
#include "limit.h"

/* Whether the allocation was granted, and so is to be freed. */
static int granted(CUresult result)
{
    probe_fact("over the limit", (int)result);
    return !result;
}

static void plain_of(size_t size)
{
    CUdeviceptr memory;
    if (granted(cuMemAlloc_v2(&memory, size)))
        cuMemFree_v2(memory);
}

static void plain(void)
{
    plain_of(too_much());
}

/* A size that is small once it is cut to 32 bits. */
static void past_32_bits(void)
{
    plain_of((((too_much() >> 32) + 1) << 32) + 2 * MIB);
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

STEPS({"plain", plain}, {"plain-past-4gib", past_32_bits}, {"pitched", pitched}, {"managed", managed}, {"async", async},
      {"pool", pool}, {"virtual", virtual_memory}, {"array", array}, {"mipmapped-array", mipmapped_array},
      {"graph-node", graph_node}, {"device-heap", device_heap})
