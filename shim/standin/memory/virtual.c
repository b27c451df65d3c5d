/* Virtual memory. Bytes belong to the physical handle, which lasts until it is released and mapped nowhere. */
#include <sys/mman.h>

#include "../work/work.h"

struct reservation *reservation_at(uint64_t address)
{
    EACH(reservation, reservation, live[RESERVATION])
        if (address - reservation->address < reservation->size)
            return reservation;
    return NULL;
}

MODEL(cuMemAddressReserve)(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr wanted, unsigned long long flags)
{
    ENTER(INIT);
    REQUIRE(address && size && size % GRANULE == 0 && wanted % GRANULE == 0 && !(alignment & (alignment - 1)) && !flags, INVALID_VALUE);
    alignment = MAX(alignment, GRANULE);
    char *start = size <= LARGEST_SIZE ? reserve_addresses(wanted % alignment ? 0 : wanted, size, alignment) : NULL;
    REQUIRE(start, OUT_OF_MEMORY);
    struct reservation *reservation = CREATE(reservation, RESERVATION, NULL, NULL);
    reservation->size = size;
    ANSWER(address, reservation->address = (uintptr_t)start);
}

MODEL(cuMemAddressFree)(CUdeviceptr address, size_t size)
{
    ENTER(INIT);
    struct reservation *reservation = reservation_at(address);
    REQUIRE(reservation && reservation->address == address && reservation->size == size && !memory_within(address, size), INVALID_VALUE);
    release_addresses(address, size);
    destroy(reservation);
    return CUDA_SUCCESS;
}

static CUresult check_properties(int *device, const CUmemAllocationProp *properties)
{
    REQUIRE(properties && properties->type == CU_MEM_ALLOCATION_TYPE_PINNED, INVALID_VALUE);
    return device_at(device, properties->location);
}

MODEL(cuMemGetAllocationGranularity)(size_t *size, const CUmemAllocationProp *properties, CUmemAllocationGranularity_flags option)
{
    ENTER(INIT);
    REQUIRE(properties && (unsigned)option <= CU_MEM_ALLOC_GRANULARITY_RECOMMENDED, INVALID_VALUE);
    ANSWER(size, GRANULE);
}

static CUresult give_handle(CUmemGenericAllocationHandle *handle, struct store *store, const CUmemAllocationProp *properties)
{
    struct physical *physical = CREATE(physical, PHYSICAL, NULL, NULL);
    physical->store = store;
    physical->properties = *properties;
    physical->properties.allocFlags.usage = 0;
    if (store->device == NO_DEVICE)
        physical->properties.location = (CUmemLocation){.type = CU_MEM_LOCATION_TYPE_HOST_NUMA};
    physical->handles = 1;
    ANSWER(handle, (CUmemGenericAllocationHandle)physical);
}

MODEL(cuMemCreate)(CUmemGenericAllocationHandle *handle, size_t size, const CUmemAllocationProp *properties, unsigned long long flags)
{
    struct store *store;
    int device;
    ENTER(INIT);
    REQUIRE(handle && size && size % GRANULE == 0 && !flags, INVALID_VALUE);
    TRY(check_properties(&device, properties));
    REQUIRE(properties->requestedHandleTypes != CU_MEM_HANDLE_TYPE_FABRIC, NOT_PERMITTED);
    REQUIRE(properties->requestedHandleTypes <= CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, INVALID_VALUE);
    REQUIRE(properties->location.type != CU_MEM_LOCATION_TYPE_HOST || !properties->requestedHandleTypes, INVALID_VALUE);
    TRY(new_store(&store, device, size, size));
    return give_handle(handle, store, properties);
}

static void let_go(struct physical *physical)
{
    if (physical->handles || physical->mappings)
        return;
    drop_store(physical->store);
    destroy(physical);
}

#define HELD(name, handle) FIND(physical, name, handle, PHYSICAL, INVALID_VALUE); REQUIRE(name->handles, INVALID_VALUE)

MODEL(cuMemRelease)(CUmemGenericAllocationHandle handle)
{
    ENTER(INIT);
    HELD(physical, handle);
    physical->handles--;
    let_go(physical);
    return CUDA_SUCCESS;
}

MODEL(cuMemRetainAllocationHandle)(CUmemGenericAllocationHandle *handle, void *address)
{
    ENTER(INIT);
    struct memory *memory = memory_at((uintptr_t)address);
    REQUIRE(handle && memory && memory->kind == MAPPED, INVALID_VALUE);
    memory->physical->handles++;
    ANSWER(handle, (CUmemGenericAllocationHandle)memory->physical);
}

MODEL(cuMemGetAllocationPropertiesFromHandle)(CUmemAllocationProp *properties, CUmemGenericAllocationHandle handle)
{
    ENTER(INIT);
    HELD(physical, handle);
    ANSWER(properties, physical->properties);
}

static void release_mapping(struct memory *memory)
{
    if (is_on_host(memory))
        mmap((void *)memory->address, memory->size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    memory->physical->mappings--;
    let_go(memory->physical);
}

MODEL(cuMemMap)(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle, unsigned long long flags)
{
    ENTER(INIT);
    HELD(physical, handle);
    REQUIRE(size && address % GRANULE == 0 && !flags, INVALID_VALUE);
    REQUIRE(!offset && size == physical->store->size, NOT_SUPPORTED);
    for (uint64_t at = address; at - address < size;) { /* reservations that follow each other will do */
        const struct reservation *reservation = reservation_at(at);
        REQUIRE(reservation, INVALID_VALUE);
        at = reservation->address + reservation->size;
    }
    REQUIRE(!memory_within(address, size), INVALID_VALUE);
    physical->store->references++;
    physical->mappings++;
    struct memory *memory = add_memory(MAPPED, address, physical->store, size, NULL);
    memory->physical = physical;
    memory->release = release_mapping;
    return CUDA_SUCCESS;
}

/* A range must be whole mappings that follow each other. */
static CUresult check_mapped(uint64_t address, uint64_t size)
{
    REQUIRE(size, INVALID_VALUE);
    for (const struct memory *memory; size; address += memory->size, size -= memory->size) {
        memory = memory_at(address);
        REQUIRE(memory && memory->kind == MAPPED && memory->address == address && memory->size <= size, INVALID_VALUE);
    }
    return CUDA_SUCCESS;
}

MODEL(cuMemUnmap)(CUdeviceptr address, size_t size)
{
    ENTER(INIT);
    REQUIRE(size && reservation_at(address) && address % GRANULE == 0 && size % GRANULE == 0, INVALID_VALUE);
    const struct memory *first = memory_at(address), *last = memory_at(address + size - 1);
    REQUIRE((!first || first->address == address) && (!last || last->address + last->size == address + size), INVALID_VALUE);
    run_due_work();
    for (struct memory *memory; (memory = memory_within(address, size)) && memory->kind == MAPPED;)
        destroy(memory);
    return CUDA_SUCCESS;
}

/* The host reaches memory of its own through the same addresses, so those become a second mapping of the bytes. */
static CUresult open_to_host(struct memory *memory, unsigned access)
{
    REQUIRE(is_on_host(memory), NOT_SUPPORTED);
    TRY(export_store(memory->store, &memory->physical->properties, sizeof memory->physical->properties));
    void *there = mremap(memory->store->bytes, 0, memory->size, MREMAP_MAYMOVE | MREMAP_FIXED, (void *)memory->address);
    REQUIRE(there != MAP_FAILED && !mprotect(there, memory->size, (int)access), OPERATING_SYSTEM); /* the same bits */
    return CUDA_SUCCESS;
}

MODEL(cuMemSetAccess)(CUdeviceptr address, size_t size, const CUmemAccessDesc *rights, size_t count)
{
    int device;
    ENTER(INIT);
    REQUIRE(rights && count, INVALID_VALUE);
    TRY(check_mapped(address, size));
    for (const CUmemAccessDesc *right = rights; right < rights + count; right++) {
        REQUIRE(!device_at(&device, right->location) && (unsigned)right->flags <= 3 && right->flags != 2, INVALID_VALUE);
        for (uint64_t at = address; at < address + size; at += memory_at(at)->size) {
            if (device == NO_DEVICE)
                TRY(open_to_host(memory_at(at), right->flags));
            memory_at(at)->access[device == NO_DEVICE ? MAX_CARDS : device] = (unsigned char)right->flags;
        }
    }
    return CUDA_SUCCESS;
}

MODEL(cuMemGetAccess)(unsigned long long *flags, const CUmemLocation *location, CUdeviceptr address)
{
    int device;
    ENTER(INIT);
    const struct memory *memory = memory_at(address);
    REQUIRE(location && memory && memory->kind == MAPPED, INVALID_VALUE);
    TRY(device_at(&device, *location));
    ANSWER(flags, memory->access[device == NO_DEVICE ? MAX_CARDS : device]);
}

MODEL(cuMemExportToShareableHandle)(void *output, CUmemGenericAllocationHandle handle, CUmemAllocationHandleType type, unsigned long long flags)
{
    ENTER(INIT);
    HELD(physical, handle);
    REQUIRE(output && !flags && type && type == physical->properties.requestedHandleTypes, INVALID_VALUE);
    TRY(export_store(physical->store, &physical->properties, sizeof physical->properties));
    int file = open_shared(physical->store->shared);
    REQUIRE(file >= 0, OPERATING_SYSTEM);
    ANSWER((int *)output, file);
}

MODEL(cuMemImportFromShareableHandle)(CUmemGenericAllocationHandle *handle, void *descriptor, CUmemAllocationHandleType type)
{
    struct store *store;
    uint64_t inode;
    ENTER(INIT);
    REQUIRE(handle && type, INVALID_VALUE);
    REQUIRE(type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, NOT_SUPPORTED);
    TRY(inode_behind(&inode, (int)(intptr_t)descriptor));
    TRY(import_store(&store, inode));
    CUmemAllocationProp properties;
    memcpy(&properties, store->shared->properties, sizeof properties);
    properties.location.id = MAX(store->device, 0);
    properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_NONE;
    return give_handle(handle, store, &properties);
}
