/* Every way to allocate, with every way to free that the driver accepts for it. */
#include "common.h"

static CUdeviceptr plain(void)
{
    CUdeviceptr memory;
    OK(cuMemAlloc_v2(&memory, MIB));
    return memory;
}

static CUdeviceptr pitched(void)
{
    CUdeviceptr memory;
    size_t pitch;
    OK(cuMemAllocPitch_v2(&memory, &pitch, 1000, 1024, 4));
    return memory;
}

static CUdeviceptr managed(void)
{
    CUdeviceptr memory;
    OK(cuMemAllocManaged(&memory, MIB, 1));
    return memory;
}

static CUdeviceptr async(void)
{
    CUdeviceptr memory;
    OK(cuMemAllocAsync(&memory, MIB, NULL));
    return memory;
}

static CUdeviceptr pooled(void)
{
    CUdeviceptr memory;
    OK(cuMemAllocFromPoolAsync(&memory, MIB, new_pool(), NULL));
    return memory;
}

static CUdeviceptr of_graph(void)
{
    CUdeviceptr memory;
    OK(allocate_in_graph(&memory, MIB));
    return memory;
}

static void pair(CUdeviceptr (*allocate)(void), int asynchronously)
{
    start();
    CUdeviceptr memory = allocate();
    OK(cuMemsetD8_v2(memory, 1, 1000));
    OK(cuCtxSynchronize());
    if (asynchronously)
        OK(cuMemFreeAsync(memory, NULL));
    else
        OK(cuMemFree_v2(memory));
    OK(cuCtxSynchronize());
}

#define PAIRS(name)                                          \
    static void name##_free(void) { pair(name, 0); }         \
    static void name##_free_async(void) { pair(name, 1); }
PAIRS(plain)
PAIRS(pitched)
PAIRS(async)
PAIRS(pooled)
PAIRS(of_graph)

static void managed_free(void)
{
    pair(managed, 0);
}

static void host(void)
{
    static char registered[8192];
    void *first, *second;
    start();
    OK(cuMemAllocHost_v2(&first, MIB));
    OK(cuMemHostAlloc(&second, MIB, 1));
    OK(cuMemHostRegister_v2(registered, sizeof registered, 0));
    OK(cuMemFreeHost(first));
    OK(cuMemFreeHost(second));
    OK(cuMemHostUnregister(registered));
}

static void virtual_memory(void)
{
    CUmemAllocationProp properties = physical_memory(CU_MEM_LOCATION_TYPE_DEVICE);
    CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle handle;
    CUdeviceptr address;
    size_t size;
    start();
    OK(cuMemGetAllocationGranularity(&size, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    OK(cuMemCreate(&handle, size, &properties, 0));
    OK(cuMemAddressReserve(&address, size, 0, 0, 0));
    OK(cuMemMap(address, size, 0, handle, 0));
    OK(cuMemSetAccess(address, size, &access, 1));
    OK(cuMemsetD8_v2(address, 1, size));
    OK(cuCtxSynchronize());
    OK(cuMemUnmap(address, size));
    OK(cuMemRelease(handle));
    OK(cuMemAddressFree(address, size));
}

static void virtual_host_memory(void)
{
    int version;
    CUmemGenericAllocationHandle handle;
    start();
    OK(cuDriverGetVersion(&version));
    if (version < 12020)
        probe_skip("cuMemCreate takes a host location from CUDA 12.2");
    for (CUmemLocationType place = CU_MEM_LOCATION_TYPE_HOST; place <= CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT; place++) {
        CUmemAllocationProp properties = physical_memory(place);
        CUresult created = cuMemCreate(&handle, 2 * MIB, &properties, 0);
        OBSERVE(created);
        if (!created)
            OK(cuMemRelease(handle));
    }
}

static void arrays(void)
{
    CUDA_ARRAY_DESCRIPTOR flat = {64, 64, CU_AD_FORMAT_FLOAT, 1};
    CUDA_ARRAY3D_DESCRIPTOR deep = {64, 64, 4, CU_AD_FORMAT_HALF, 2, 0};
    CUarray first, second, level;
    CUmipmappedArray mipmap;
    start();
    OK(cuArrayCreate_v2(&first, &flat));
    OK(cuArray3DCreate_v2(&second, &deep));
    OK(cuMipmappedArrayCreate(&mipmap, &deep, 2));
    OK(cuMipmappedArrayGetLevel(&level, mipmap, 1));
    OK(cuArrayDestroy(first));
    OK(cuArrayDestroy(second));
    OK(cuMipmappedArrayDestroy(mipmap));
}

STEPS({"plain", plain_free}, {"plain-free-async", plain_free_async}, {"pitched", pitched_free},
      {"pitched-free-async", pitched_free_async}, {"async", async_free_async}, {"async-free", async_free},
      {"pool", pooled_free_async}, {"pool-free", pooled_free}, {"graph-node", of_graph_free_async},
      {"graph-node-free", of_graph_free}, {"managed", managed_free}, {"host", host}, {"virtual", virtual_memory},
      {"virtual-host", virtual_host_memory}, {"arrays", arrays})
