/* Pools. One takes memory in chunks, and keeps what is freed until a wait finds it over its threshold. */
#include "../graph/graph.h"

enum { HOST_PLACE = MAX_CARDS, PLACES = HOST_PLACE + 2 }; /* the devices, the host, and its one NUMA node */
enum { RESERVED = CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, USED = CU_MEMPOOL_ATTR_USED_MEM_CURRENT }; /* each high mark follows */
static struct pool *defaults[PLACES], *currents[PLACES];

static int place_number(CUmemLocation location)
{
    return location.type == CU_MEM_LOCATION_TYPE_DEVICE ? location.id : HOST_PLACE + (location.type == CU_MEM_LOCATION_TYPE_HOST_NUMA);
}

static void set_count(struct pool *pool, int which, uint64_t value)
{
    pool->attributes[which] = value;
    pool->attributes[which + 1] = MAX(pool->attributes[which + 1], value);
}

/* The chunks that hold some allocation. */
static uint64_t needed_by(const struct pool *pool)
{
    uint64_t needed = 0, end = 0;
    EACH(extent, extent, pool->extents) {
        uint64_t start = MAX(end, extent->start / CHUNK * CHUNK);
        end = round_up(extent->start + extent->size, CHUNK);
        needed += end - start;
    }
    return needed;
}

static void trim(struct pool *pool, uint64_t keep)
{
    uint64_t reserved = pool->attributes[RESERVED], kept = keep >= reserved ? reserved : MAX(needed_by(pool), round_up(keep, CHUNK));
    give_memory(pool->device, reserved - kept);
    pool->attributes[RESERVED] = kept;
}

void release_pools(void)
{
    for (size_t index = live[POOL].count; index-- > 0;) {
        struct pool *pool = live[POOL].items[index];
        trim(pool, pool->is_destroyed ? 0 : pool->attributes[CU_MEMPOOL_ATTR_RELEASE_THRESHOLD] / CHUNK * CHUNK);
        if (pool->is_destroyed && !pool->extents.count) {
            list_clear(&pool->extents);
            drop_store(pool->identity);
            destroy(pool);
        }
    }
}

CUresult check_pool_properties(int *device, const CUmemPoolProps *properties)
{
    REQUIRE(properties, INVALID_VALUE);
    if (properties->allocType == CU_MEM_ALLOCATION_TYPE_MANAGED)
        return UNMODELLED;
    REQUIRE(properties->allocType == CU_MEM_ALLOCATION_TYPE_PINNED && !device_at(device, properties->location), INVALID_VALUE);
    REQUIRE(properties->location.type != CU_MEM_LOCATION_TYPE_HOST || !properties->handleTypes, INVALID_VALUE);
    REQUIRE(properties->handleTypes <= CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, INVALID_VALUE);
    return CUDA_SUCCESS;
}

static CUresult create_pool(CUmemoryPool *handle, const CUmemPoolProps *properties)
{
    int device;
    REQUIRE(handle, INVALID_VALUE);
    TRY(check_pool_properties(&device, properties));
    struct pool *pool = CREATE(pool, POOL, NULL, NULL);
    pool->device = device;
    pool->properties = *properties;
    pool->access[device == NO_DEVICE ? HOST_PLACE : device] = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    for (int reuse = CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES; reuse < CU_MEMPOOL_ATTR_RELEASE_THRESHOLD; reuse++)
        pool->attributes[reuse] = 1;
    ANSWER(handle, (CUmemoryPool)pool);
}

MODEL(cuMemPoolCreate)(CUmemoryPool *handle, const CUmemPoolProps *properties)
{
    ENTER(INIT);
    TRY(unsafe_during_capture());
    return create_pool(handle, properties);
}

#define POOL(name, handle) ENTER(INIT); FIND(pool, name, handle, POOL, INVALID_VALUE); REQUIRE(!name->is_destroyed, INVALID_VALUE)

/* What it has given out stays until that is freed. */
MODEL(cuMemPoolDestroy)(CUmemoryPool handle)
{
    POOL(pool, handle);
    TRY(unsafe_during_capture());
    REQUIRE(!pool->is_default, INVALID_VALUE);
    pool->is_destroyed = true;
    for (int place = 0; place < PLACES; place++)
        currents[place] = currents[place] == pool ? NULL : currents[place];
    release_pools();
    return CUDA_SUCCESS;
}

static CUresult place_of(int *place, const CUmemLocation *location, CUmemAllocationType type)
{
    REQUIRE(location, INVALID_VALUE);
    REQUIRE(location->type != CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT, NOT_SUPPORTED);
    TRY(check_pool_properties(place, &(CUmemPoolProps){.allocType = type, .location = *location}));
    ANSWER(place, place_number(*location));
}

MODEL(cuMemGetDefaultMemPool)(CUmemoryPool *handle, CUmemLocation *location, CUmemAllocationType type)
{
    int place;
    ENTER(INIT);
    TRY(place_of(&place, location, type));
    if (!defaults[place]) {
        TRY(create_pool((CUmemoryPool *)&defaults[place], &(CUmemPoolProps){.allocType = type, .location = *location}));
        defaults[place]->is_default = true;
    }
    ANSWER(handle, (CUmemoryPool)defaults[place]);
}

MODEL(cuMemGetMemPool)(CUmemoryPool *handle, CUmemLocation *location, CUmemAllocationType type)
{
    int place;
    ENTER(INIT);
    TRY(place_of(&place, location, type));
    if (currents[place])
        ANSWER(handle, (CUmemoryPool)currents[place]);
    return standin_cuMemGetDefaultMemPool(handle, location, type);
}

MODEL(cuMemSetMemPool)(CUmemLocation *location, CUmemAllocationType type, CUmemoryPool handle)
{
    int place;
    POOL(pool, handle);
    TRY(unsafe_during_capture());
    TRY(place_of(&place, location, type));
    REQUIRE(place == place_number(pool->properties.location) && !pool->is_imported, INVALID_VALUE);
    currents[place] = pool;
    return CUDA_SUCCESS;
}

#define OF_DEVICE(device) &(CUmemLocation){.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device}, CU_MEM_ALLOCATION_TYPE_PINNED

MODEL(cuDeviceGetDefaultMemPool)(CUmemoryPool *pool, CUdevice device)
{
    ENTER(INIT);
    REQUIRE_DEVICE(device);
    return standin_cuMemGetDefaultMemPool(pool, OF_DEVICE(device));
}

MODEL(cuDeviceGetMemPool)(CUmemoryPool *pool, CUdevice device)
{
    return standin_cuMemGetMemPool(pool, OF_DEVICE(device));
}

MODEL(cuDeviceSetMemPool)(CUdevice device, CUmemoryPool pool)
{
    return standin_cuMemSetMemPool(OF_DEVICE(device), pool);
}

MODEL(cuMemPoolTrimTo)(CUmemoryPool handle, size_t keep)
{
    POOL(pool, handle);
    TRY(unsafe_during_capture());
    run_due_work();
    trim(pool, keep);
    return CUDA_SUCCESS;
}

static size_t attribute_size(CUmemPool_attribute attribute)
{
    return attribute < CU_MEMPOOL_ATTR_RELEASE_THRESHOLD ? sizeof(int) : sizeof(uint64_t);
}

MODEL(cuMemPoolGetAttribute)(CUmemoryPool handle, CUmemPool_attribute attribute, void *value)
{
    POOL(pool, handle);
    TRY(unsafe_during_capture());
    REQUIRE(value && attribute >= 1 && attribute <= CU_MEMPOOL_ATTR_HW_DECOMPRESS_ENABLED, INVALID_VALUE);
    if (attribute > CU_MEMPOOL_ATTR_USED_MEM_HIGH) /* these are newer than the driver whose answers are kept */
        return UNMODELLED;
    memcpy(value, &pool->attributes[attribute], attribute_size(attribute));
    return CUDA_SUCCESS;
}

/* A high mark can only be set to 0, which starts it again. */
MODEL(cuMemPoolSetAttribute)(CUmemoryPool handle, CUmemPool_attribute attribute, void *given)
{
    uint64_t value = 0;
    POOL(pool, handle);
    TRY(unsafe_during_capture());
    bool is_mark = attribute == CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH || attribute == CU_MEMPOOL_ATTR_USED_MEM_HIGH;
    REQUIRE(given && attribute >= 1 && (attribute <= CU_MEMPOOL_ATTR_RELEASE_THRESHOLD || is_mark), INVALID_VALUE);
    memcpy(&value, given, attribute_size(attribute));
    REQUIRE(!is_mark || !value, INVALID_VALUE);
    pool->attributes[attribute] = is_mark ? pool->attributes[attribute - 1] : attribute < CU_MEMPOOL_ATTR_RELEASE_THRESHOLD ? !!value : value;
    return CUDA_SUCCESS;
}

MODEL(cuMemPoolSetAccess)(CUmemoryPool handle, const CUmemAccessDesc *rights, size_t count)
{
    int device;
    POOL(pool, handle);
    TRY(unsafe_during_capture());
    REQUIRE(rights || !count, INVALID_VALUE);
    for (size_t index = 0; index < count; index++) {
        CUmemAccess_flags flags = rights[index].flags;
        TRY(device_at(&device, rights[index].location));
        REQUIRE(flags != CU_MEM_ACCESS_FLAGS_PROT_READ, NOT_SUPPORTED);
        REQUIRE(flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE || flags == CU_MEM_ACCESS_FLAGS_PROT_NONE, INVALID_VALUE);
        REQUIRE(device != pool->device || flags, INVALID_DEVICE);
        pool->access[device == NO_DEVICE ? HOST_PLACE : device] = (unsigned char)flags;
    }
    return CUDA_SUCCESS;
}

MODEL(cuMemPoolGetAccess)(CUmemAccess_flags *flags, CUmemoryPool handle, CUmemLocation *location)
{
    int place;
    POOL(pool, handle);
    TRY(unsafe_during_capture());
    TRY(place_of(&place, location, CU_MEM_ALLOCATION_TYPE_PINNED));
    ANSWER(flags, (CUmemAccess_flags)pool->access[MIN(place, HOST_PLACE)]);
}

static void return_to_pool(struct memory *memory)
{
    if (memory->pool && list_remove(&memory->pool->extents, &memory->extent) && !memory->freed_on)
        memory->pool->attributes[USED] -= memory->size;
    memory->pool = NULL;
}

/* A stream can have at once what it has freed itself. Others can once it has got there. */
static void reuse_what_is_freed(const struct pool *pool, const struct stream *stream)
{
    run_due_work();
    EACH(memory, memory, live[MEMORY])
        if (memory->kind == POOLED && memory->pool == pool && memory->freed_on == stream)
            return_to_pool(memory);
}

static CUresult take_from(struct pool *pool, struct memory *memory)
{
    uint64_t gap = UINT64_MAX, reserved = pool->attributes[RESERVED];
    size_t index = 0;
    memory->pool = pool;
    memory->release = return_to_pool;
    memory->extent.size = round_up(memory->size, ALIGNMENT);
    memory->extent.start = best_gap(pool->extents, memory->extent.size, UINT64_MAX / 2, &index, &gap);
    list_insert(&pool->extents, index, &memory->extent);
    uint64_t wanted = MAX(reserved, needed_by(pool));
    if ((pool->properties.maxSize && wanted > round_up(pool->properties.maxSize, CHUNK)) || take_memory(pool->device, wanted - reserved)) {
        list_remove(&pool->extents, &memory->extent);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    set_count(pool, RESERVED, wanted);
    set_count(pool, USED, pool->attributes[USED] + memory->size);
    return CUDA_SUCCESS;
}

MODEL(cuMemAllocFromPoolAsync)(CUdeviceptr *address, size_t size, CUmemoryPool handle, CUstream given)
{
    struct stream *stream;
    struct memory *memory;
    POOL(pool, handle);
    REQUIRE(address, INVALID_VALUE);
    TRY(open_stream(&stream, given));
    REQUIRE(!pool->is_imported, INVALID_VALUE);
    if (!size)
        ANSWER(address, 0);
    if (stream->capture) {
        CUgraphNodeParams node = {.type = CU_GRAPH_NODE_TYPE_MEM_ALLOC, .alloc = {.poolProps = pool->properties, .bytesize = size}};
        TRY(submit(stream, &node, NULL));
        ANSWER(address, node.alloc.dptr);
    }
    TRY(unsafe_during_capture());
    reuse_what_is_freed(pool, stream);
    /* Before addresses are taken for it: qemu-user stalls on mapping a terabyte. */
    REQUIRE(pool->device == NO_DEVICE || size <= pool->attributes[RESERVED] + free_memory(pool->device), OUT_OF_MEMORY);
    TRY(allocate(&memory, POOLED, pool->device, size, NULL));
    if (take_from(pool, memory)) {
        destroy(memory);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    ANSWER(address, memory->address);
}

MODEL(cuMemAllocAsync)(CUdeviceptr *address, size_t size, CUstream handle)
{
    struct stream *stream;
    CUmemoryPool pool;
    ENTER(INIT);
    TRY(find_stream(&stream, handle));
    TRY(standin_cuDeviceGetMemPool(&pool, stream->context->device));
    return standin_cuMemAllocFromPoolAsync(address, size, pool, handle);
}

/* The bytes stay until the stream gets here. */
MODEL(cuMemFreeAsync)(CUdeviceptr address, CUstream handle)
{
    struct stream *stream;
    ENTER(INIT);
    TRY(open_stream(&stream, handle));
    struct memory *memory = memory_at(address);
    if (!address)
        return CUDA_SUCCESS;
    REQUIRE(memory && memory->address == address, INVALID_VALUE);
    if (memory->kind == MANAGED)
        return UNMODELLED; /* no GPU's answer is kept */
    REQUIRE(memory->kind == POOLED || memory->kind == OF_GRAPH || memory->kind == DEVICE, NOT_SUPPORTED);
    TRY(stream->capture ? CUDA_SUCCESS : unsafe_during_capture());
    if (!stream->capture && memory->kind == OF_GRAPH)
        return free_graph_memory_after(memory, stream);
    if (!stream->capture) {
        if (memory->kind == POOLED && memory->release)
            memory->pool->attributes[USED] -= memory->size;
        memory->freed_on = stream;
        return after_stream(stream, destroy_if_live, memory);
    }
    return submit(stream, &(CUgraphNodeParams){.type = CU_GRAPH_NODE_TYPE_MEM_FREE, .free.dptr = address}, NULL);
}
