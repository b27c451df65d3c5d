/* Allocating and freeing device, managed and host memory. */
#include <unistd.h>

#include "../graph/graph.h"

enum { ATTACH_GLOBAL = 1, ATTACH_HOST = 2, PORTABLE = 1, HOST_MAPPED = 2, HOST_FLAGS = 7, REGISTER_FLAGS = 15 };

static CUresult allocate_now(void *output, enum memory_kind kind, size_t size, unsigned flags)
{
    struct memory *memory;
    ENTER(CONTEXT);
    REQUIRE(output, INVALID_VALUE);
    TRY(unsafe_during_capture());
    if (!size) {
        REQUIRE(kind == HOST, INVALID_VALUE);
        ANSWER((void **)output, NULL);
    }
    struct context *context = whole(current_context());
    REQUIRE(kind != HOST || size <= (uint64_t)1 << 40, OUT_OF_MEMORY);
    TRY(allocate(&memory, kind, kind == HOST ? NO_DEVICE : context->device, size, context));
    memory->flags = flags;
    memcpy(output, &memory->address, sizeof memory->address);
    return CUDA_SUCCESS;
}

MODEL(cuMemAlloc_v2)(CUdeviceptr *address, size_t size)
{
    return allocate_now(address, DEVICE, size, 0);
}

MODEL(cuMemAllocPitch_v2)(CUdeviceptr *address, size_t *pitch, size_t width, size_t height, unsigned element)
{
    size_t row = round_up(width, ALIGNMENT), size;
    bool valid = pitch && (element == 4 || element == 8 || element == 16);
    if (__builtin_mul_overflow(row, height, &size))
        size = SIZE_MAX;
    TRY(allocate_now(valid ? address : NULL, DEVICE, size, 0));
    ANSWER(pitch, row);
}

MODEL(cuMemAllocManaged)(CUdeviceptr *address, size_t size, unsigned flags)
{
    return allocate_now(flags == ATTACH_GLOBAL || flags == ATTACH_HOST ? address : NULL, MANAGED, size, 0);
}

MODEL(cuMemHostAlloc)(void **address, size_t size, unsigned flags)
{
    return allocate_now(flags <= HOST_FLAGS ? address : NULL, HOST, size, (flags & ~PORTABLE) | HOST_MAPPED);
}

MODEL(cuMemAllocHost_v2)(void **address, size_t size)
{
    return standin_cuMemHostAlloc(address, size, 0);
}

/* It waits for all that its context has queued, unless it is a pool's or a graph's. */
static CUresult release(uint64_t address, unsigned kinds)
{
    ENTER(INIT);
    struct memory *memory = memory_at(address);
    REQUIRE(!address || (memory && memory->address == address && kinds >> memory->kind & 1), INVALID_VALUE);
    TRY(unsafe_during_capture());
    if (!address)
        return CUDA_SUCCESS;
    if (memory->kind == OF_GRAPH)
        return free_graph_memory(memory);
    CUresult fault = memory->context ? wait_for_context(memory->context) : CUDA_SUCCESS;
    run_due_work();
    destroy(memory);
    release_pools();
    return fault;
}

MODEL(cuMemFree_v2)(CUdeviceptr address)
{
    return release(address, 1 << DEVICE | 1 << MANAGED | 1 << POOLED | 1 << OF_GRAPH);
}

MODEL(cuMemFreeHost)(void *address)
{
    return release((uintptr_t)address, 1 << HOST);
}

MODEL(cuMemHostRegister_v2)(void *address, size_t size, unsigned flags)
{
    struct store *store;
    ENTER(CONTEXT);
    REQUIRE(address && size && flags <= REGISTER_FLAGS, INVALID_VALUE);
    TRY(unsafe_during_capture());
    struct memory *memory = memory_within((uintptr_t)address, size);
    REQUIRE(!memory || memory->kind == REGISTERED, INVALID_VALUE);
    REQUIRE(!memory, HOST_MEMORY_ALREADY_REGISTERED);
    TRY(new_store(&store, NO_DEVICE, size, 0));
    store->bytes = address;
    store->is_lent = true;
    add_memory(REGISTERED, (uintptr_t)address, store, size, whole(current_context()))->flags = flags | HOST_MAPPED;
    return CUDA_SUCCESS;
}
SAME_AS(cuMemHostRegister, cuMemHostRegister_v2);

MODEL(cuMemHostUnregister)(void *address)
{
    ENTER(INIT);
    REQUIRE(address, INVALID_VALUE);
    REQUIRE(memory_at((uintptr_t)address), HOST_MEMORY_NOT_REGISTERED);
    return release((uintptr_t)address, 1 << REGISTERED);
}

MODEL(cuMemHostGetDevicePointer_v2)(CUdeviceptr *address, void *host, unsigned flags)
{
    ENTER(CONTEXT);
    const struct memory *memory = memory_at((uintptr_t)host);
    REQUIRE(!flags && memory && (is_on_host(memory) || memory->kind == MANAGED), INVALID_VALUE);
    ANSWER(address, (uintptr_t)host);
}

MODEL(cuMemHostGetFlags)(unsigned *flags, void *host)
{
    ENTER(CONTEXT);
    const struct memory *memory = memory_at((uintptr_t)host);
    REQUIRE(memory && is_on_host(memory), INVALID_VALUE);
    ANSWER(flags, memory->flags);
}

MODEL(cuMemGetInfo_v2)(size_t *available, size_t *total)
{
    ENTER(CONTEXT);
    int device = current_context()->device;
    GIVE(available, free_memory(device));
    GIVE(total, the_node()->head.cards[card_of[device]].total_memory);
    return CUDA_SUCCESS;
}
