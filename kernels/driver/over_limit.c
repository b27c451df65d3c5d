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

static void async_by(CUresult (*allocate)(CUdeviceptr *, size_t, CUstream), CUresult (*release)(CUdeviceptr, CUstream))
{
    CUdeviceptr memory;
    size_t size = too_much();
    if (granted(allocate(&memory, size, NULL)))
        release(memory, NULL);
    OK(cuCtxSynchronize());
}

static void pool_by(CUresult (*allocate)(CUdeviceptr *, size_t, CUmemoryPool, CUstream),
                    CUresult (*release)(CUdeviceptr, CUstream))
{
    CUdeviceptr memory;
    size_t size = too_much();
    if (granted(allocate(&memory, size, new_pool(), NULL)))
        release(memory, NULL);
    OK(cuCtxSynchronize());
}

static void async(void) { async_by(cuMemAllocAsync, cuMemFreeAsync); }
static void async_per_thread(void) { async_by(cuMemAllocAsync_ptsz, cuMemFreeAsync_ptsz); }
static void pool(void) { pool_by(cuMemAllocFromPoolAsync, cuMemFreeAsync); }
static void pool_per_thread(void) { pool_by(cuMemAllocFromPoolAsync_ptsz, cuMemFreeAsync_ptsz); }

static void virtual_memory(void)
{
    CUmemAllocationProp properties = physical_memory(CU_MEM_LOCATION_TYPE_DEVICE);
    CUmemGenericAllocationHandle handle;
    size_t size = too_much();
    if (granted(cuMemCreate(&handle, size, &properties, 0)))
        cuMemRelease(handle);
}

static void flat_array(void)
{
    CUDA_ARRAY_DESCRIPTOR shape = flat_array_of(too_much());
    CUarray made;
    if (granted(cuArrayCreate_v2(&made, &shape)))
        cuArrayDestroy(made);
}

static void array(void)
{
    CUDA_ARRAY3D_DESCRIPTOR shape = deep_array_of(too_much());
    CUarray made;
    if (granted(cuArray3DCreate_v2(&made, &shape)))
        cuArrayDestroy(made);
}

static void mipmapped_array(void)
{
    CUDA_ARRAY3D_DESCRIPTOR shape = deep_array_of(too_much());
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
      {"async-per-thread", async_per_thread}, {"pool", pool}, {"pool-per-thread", pool_per_thread},
      {"virtual", virtual_memory}, {"array", array}, {"array-2d", flat_array}, {"mipmapped-array", mipmapped_array},
      {"graph-node", graph_node}, {"device-heap", device_heap})
