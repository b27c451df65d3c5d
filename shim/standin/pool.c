/* Stream-ordered allocation and virtual memory. A pool here gives memory back as soon as it is freed. */
#include <sys/mman.h>

#include "standin.h"

enum { POOL_UNIT = 32 << 20, GRANULE = 2 << 20 };
static struct object *default_pool, *current_pool;

static struct object *the_default_pool(void)
{
    return default_pool = default_pool ? default_pool : create(POOL, NULL);
}

static void count_pool(struct object *pool)
{
    uint64_t *attributes = pool->pool.attributes, used = 0;
    EACH(memory, MEMORY)
        used += memory->owner == pool ? memory->charged : 0;
    attributes[CU_MEMPOOL_ATTR_USED_MEM_CURRENT] = used;
    attributes[CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT] = round_up(used, POOL_UNIT);
    for (unsigned now = CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT; now <= CU_MEMPOOL_ATTR_USED_MEM_CURRENT; now += 2)
        if (attributes[now] > attributes[now + 1])
            attributes[now + 1] = attributes[now];
}

MODEL(cuDeviceGetDefaultMemPool)(CUmemoryPool *pool, CUdevice device)
{
    ENTER(INIT);
    REQUIRE(pool, INVALID_VALUE);
    REQUIRE(device == 0, INVALID_DEVICE);
    *pool = (CUmemoryPool)the_default_pool();
    return CUDA_SUCCESS;
}

MODEL(cuDeviceGetMemPool)(CUmemoryPool *pool, CUdevice device)
{
    TRY(standin_cuDeviceGetDefaultMemPool(pool, device));
    ENTER(INIT);
    if (find(current_pool, POOL))
        *pool = (CUmemoryPool)current_pool;
    return CUDA_SUCCESS;
}

MODEL(cuDeviceSetMemPool)(CUdevice device, CUmemoryPool pool)
{
    ENTER(INIT);
    REQUIRE(device == 0 && find(pool, POOL), INVALID_VALUE);
    current_pool = (struct object *)pool;
    return CUDA_SUCCESS;
}

MODEL(cuMemPoolCreate)(CUmemoryPool *pool, const CUmemPoolProps *properties)
{
    ENTER(INIT);
    REQUIRE(pool && properties && properties->allocType == CU_MEM_ALLOCATION_TYPE_PINNED, INVALID_VALUE);
    *pool = (CUmemoryPool)create(POOL, NULL);
    return CUDA_SUCCESS;
}

MODEL(cuMemPoolDestroy)(CUmemoryPool pool)
{
    ENTER(INIT);
    REQUIRE(find(pool, POOL) && (struct object *)pool != default_pool, INVALID_VALUE);
    destroy((struct object *)pool);
    return CUDA_SUCCESS;
}

MODEL(cuMemPoolTrimTo)(CUmemoryPool pool, size_t keep)
{
    (void)keep;
    ENTER(INIT);
    REQUIRE(find(pool, POOL), INVALID_VALUE);
    return CUDA_SUCCESS;
}

static size_t attribute_size(CUmemPool_attribute attribute)
{
    return attribute < CU_MEMPOOL_ATTR_RELEASE_THRESHOLD ? sizeof(int) : sizeof(uint64_t);
}

MODEL(cuMemPoolGetAttribute)(CUmemoryPool handle, CUmemPool_attribute attribute, void *value)
{
    ENTER(INIT);
    struct object *pool = find(handle, POOL);
    REQUIRE(pool && value, INVALID_VALUE);
    if (attribute > CU_MEMPOOL_ATTR_USED_MEM_HIGH)
        return UNMODELLED;
    count_pool(pool);
    memcpy(value, &pool->pool.attributes[attribute], attribute_size(attribute));
    return CUDA_SUCCESS;
}

MODEL(cuMemPoolSetAttribute)(CUmemoryPool handle, CUmemPool_attribute attribute, void *value)
{
    ENTER(INIT);
    struct object *pool = find(handle, POOL);
    REQUIRE(pool && value && attribute <= CU_MEMPOOL_ATTR_USED_MEM_HIGH, INVALID_VALUE);
    memcpy(&pool->pool.attributes[attribute], value, attribute_size(attribute));
    return CUDA_SUCCESS;
}

MODEL(cuMemAllocFromPoolAsync)(CUdeviceptr *address, size_t size, CUmemoryPool handle, CUstream stream)
{
    ENTER(CONTEXT);
    struct object *pool = find(handle, POOL), *memory = NULL;
    bool captured;
    REQUIRE(address && pool, INVALID_VALUE);
    TRY(submit(stream, CU_GRAPH_NODE_TYPE_MEM_ALLOC, NULL, &captured));
    if (size)
        TRY(allocate(&memory, captured ? OF_GRAPH : POOLED, size, pool));
    if (captured)
        live[NODE]->node.subject = memory;
    count_pool(pool);
    *address = memory ? memory->memory.address : 0;
    return CUDA_SUCCESS;
}

MODEL(cuMemAllocAsync)(CUdeviceptr *address, size_t size, CUstream stream)
{
    CUmemoryPool pool;
    TRY(standin_cuDeviceGetMemPool(&pool, 0));
    return standin_cuMemAllocFromPoolAsync(address, size, pool, stream);
}

MODEL(cuMemFreeAsync)(CUdeviceptr address, CUstream stream)
{
    ENTER(CONTEXT);
    struct object *memory = memory_at(address);
    bool captured;
    if (!address)
        return CUDA_SUCCESS;
    REQUIRE(memory && memory->memory.address == address, INVALID_VALUE);
    enum memory_kind kind = memory->memory.kind;
    if (kind == MANAGED)
        return UNMODELLED; /* no recording says what a device answers */
    REQUIRE(kind == POOLED || kind == OF_GRAPH || kind == DEVICE, NOT_SUPPORTED);
    TRY(submit(stream, CU_GRAPH_NODE_TYPE_MEM_FREE, memory, &captured));
    if (!captured)
        destroy(memory);
    return CUDA_SUCCESS;
}

MODEL(cuMemGetAllocationGranularity)(size_t *size, const CUmemAllocationProp *properties,
                                     CUmemAllocationGranularity_flags option)
{
    (void)option;
    ENTER(INIT);
    REQUIRE(size && properties, INVALID_VALUE);
    *size = GRANULE;
    return CUDA_SUCCESS;
}

MODEL(cuMemCreate)(CUmemGenericAllocationHandle *handle, size_t size, const CUmemAllocationProp *properties,
                   unsigned long long flags)
{
    ENTER(INIT);
    REQUIRE(handle && properties && size && size % GRANULE == 0 && !flags, INVALID_VALUE);
    CUmemLocationType place = properties->location.type;
    REQUIRE(place >= CU_MEM_LOCATION_TYPE_DEVICE && place <= CU_MEM_LOCATION_TYPE_HOST_NUMA, INVALID_VALUE);
    struct object *physical = create(PHYSICAL, NULL);
    if (place == CU_MEM_LOCATION_TYPE_DEVICE && charge(physical, size)) {
        destroy(physical);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *handle = (uintptr_t)physical;
    return CUDA_SUCCESS;
}

MODEL(cuMemRelease)(CUmemGenericAllocationHandle handle)
{
    ENTER(INIT);
    REQUIRE(find((void *)handle, PHYSICAL), INVALID_VALUE);
    destroy((struct object *)handle);
    return CUDA_SUCCESS;
}

MODEL(cuMemAddressReserve)(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr wanted,
                           unsigned long long flags)
{
    (void)alignment;
    struct object *memory;
    ENTER(INIT);
    REQUIRE(address && size && !flags, INVALID_VALUE);
    TRY(allocate(&memory, RESERVED, size, NULL));
    /* The driver gives the address that is asked for, if that is free. */
    void *there = wanted ? mmap((void *)wanted, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) : MAP_FAILED;
    if (there != MAP_FAILED) {
        munmap((void *)memory->memory.address, size);
        memory->memory.address = (uintptr_t)there;
    }
    *address = memory->memory.address;
    return CUDA_SUCCESS;
}

static CUresult reserved(CUdeviceptr address, bool freeing)
{
    ENTER(INIT);
    struct object *memory = memory_at(address);
    REQUIRE(memory && memory->memory.kind == RESERVED, INVALID_VALUE);
    if (freeing)
        destroy(memory);
    return CUDA_SUCCESS;
}

MODEL(cuMemAddressFree)(CUdeviceptr address, size_t size)
{
    (void)size;
    return reserved(address, true);
}

MODEL(cuMemMap)(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                unsigned long long flags)
{
    (void)size;
    TRY(reserved(address, false));
    ENTER(INIT);
    REQUIRE(find((void *)handle, PHYSICAL) && !offset && !flags, INVALID_VALUE);
    return CUDA_SUCCESS;
}

MODEL(cuMemUnmap)(CUdeviceptr address, size_t size)
{
    (void)size;
    return reserved(address, false);
}

MODEL(cuMemSetAccess)(CUdeviceptr address, size_t size, const CUmemAccessDesc *access, size_t count)
{
    (void)size;
    REQUIRE(access && count, INVALID_VALUE);
    return reserved(address, false);
}
