/* The ranges of addresses that lead to memory, and reading and writing through them. */
#include <sys/mman.h>

#include "memory.h"

static struct list ranges; /* by address */

/* How many ranges start at or before an address. */
static size_t count_up_to(uint64_t address)
{
    size_t low = 0;
    for (size_t high = ranges.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (((struct memory *)ranges.items[middle])->address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Any range that has one of these bytes. */
struct memory *memory_within(uint64_t address, uint64_t size)
{
    size_t count = count_up_to(address + size - 1);
    struct memory *memory = count ? ranges.items[count - 1] : NULL;
    return memory && memory->address + memory->size > address ? memory : NULL;
}

struct memory *memory_at(uint64_t address)
{
    struct memory *memory = memory_within(address, 1);
    return memory && !memory->freed_on ? memory : NULL;
}

static void end_memory(void *object)
{
    struct memory *memory = object;
    list_remove(&ranges, memory);
    if (memory->release)
        memory->release(memory);
    if (memory->extent.block)
        unplace(&memory->extent);
    else if (memory->kind != MAPPED && memory->kind != REGISTERED)
        release_addresses(memory->address, memory->size);
    drop_store(memory->store);
}

/* It takes over one reference to the store. */
struct memory *add_memory(enum memory_kind kind, uint64_t address, struct store *store, uint64_t size, void *owner)
{
    struct memory *memory = CREATE(memory, MEMORY, owner, end_memory);
    memory->kind = kind;
    memory->address = address;
    memory->size = size;
    memory->store = store;
    memory->context = find(owner, CTX);
    list_insert(&ranges, count_up_to(address), memory);
    return memory;
}

/* Pools and graphs count their memory themselves, and managed memory takes none until it is moved to a device. */
CUresult allocate(struct memory **made, enum memory_kind kind, int device, uint64_t size, void *owner)
{
    struct store *store;
    bool is_counted = kind == DEVICE || kind == OF_MODULE, is_small = is_counted && size <= GRANULE;
    TRY(new_store(&store, device, size, is_counted && !is_small ? round_up(size, GRANULE) : 0));
    char *addresses = is_small ? NULL : reserve_addresses(0, size, GRANULE);
    if (!is_small && !addresses) {
        drop_store(store);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    if (kind == MANAGED || device == NO_DEVICE) {
        mprotect(store->bytes = addresses, size, PROT_READ | PROT_WRITE);
        store->is_lent = true;
    }
    struct memory *memory = *made = add_memory(kind, (uintptr_t)addresses, store, size, owner);
    if (!is_small)
        return CUDA_SUCCESS;
    list_remove(&ranges, memory);
    struct context *context = kind == DEVICE ? owner : ((struct object *)owner)->owner;
    if (place(&memory->extent, context, kind == DEVICE ? FOR_LINEAR : FOR_MODULES, size, &memory->address)) {
        memory->kind = MAPPED; /* it has no addresses to give back */
        destroy(memory);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    list_insert(&ranges, count_up_to(memory->address), memory);
    return CUDA_SUCCESS;
}

bool is_on_host(const struct memory *memory)
{
    return memory->store->device == NO_DEVICE;
}

/* What a context's kernels may do with it. */
unsigned access_to(const struct memory *memory, const struct context *context)
{
    enum { READ_ONLY = 8 }; /* of cuMemHostRegister's flags */
    if (memory->kind == MAPPED)
        return memory->access[context->device];
    if (memory->kind == POOLED && find(memory->pool, POOL))
        return memory->pool->access[context->device];
    if (memory->kind == REGISTERED && memory->flags & READ_ONLY)
        return CU_MEM_ACCESS_FLAGS_PROT_READ;
    int device = memory->store->device;
    bool is_near = device == context->device || device == NO_DEVICE || memory->kind == MANAGED || memory->kind == IMPORTED;
    return is_near || context->peers >> device & 1 ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_NONE;
}

/* For a copy: these bytes are all in one allocation, or in mappings that follow each other and that someone may use. */
bool is_reachable(uint64_t address, uint64_t size, bool writing)
{
    for (const struct memory *memory; (memory = memory_at(address));) {
        unsigned access = 0;
        for (int place = 0; place <= MAX_CARDS; place++)
            access |= memory->access[place];
        if (memory->kind == MAPPED && access < (writing ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_READ))
            return false;
        uint64_t left = memory->address + memory->size - address;
        if (size <= left || memory->kind != MAPPED)
            return size <= left;
        address += left;
        size -= left;
    }
    return false;
}

/* Between addresses and the stand-in's own bytes. Memory that has gone since the work was queued is left out. */
void move_bytes(uint64_t address, char *outside, uint64_t size, bool writing)
{
    for (const struct memory *memory; size && (memory = memory_within(address, 1));) {
        uint64_t offset = address - memory->address, part = MIN(size, memory->size - offset);
        char *inside = store_bytes(memory->store, memory->offset + offset, part, writing);
        memmove(writing ? inside : outside, writing ? outside : inside, part);
        address += part, outside += part, size -= part;
    }
}

CUresult device_at(int *device, CUmemLocation location)
{
    REQUIRE(location.type >= CU_MEM_LOCATION_TYPE_DEVICE && location.type <= CU_MEM_LOCATION_TYPE_HOST_NUMA, INVALID_VALUE);
    REQUIRE(location.type != CU_MEM_LOCATION_TYPE_HOST_NUMA || !location.id, INVALID_VALUE);
    if (location.type == CU_MEM_LOCATION_TYPE_DEVICE)
        REQUIRE_DEVICE(location.id);
    ANSWER(device, location.type == CU_MEM_LOCATION_TYPE_DEVICE ? location.id : NO_DEVICE);
}
