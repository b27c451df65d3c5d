/* Linear memory: device, managed and host allocations, and questions about pointers. */
#include <sys/mman.h>

#include "standin.h"

enum { ALIGNMENT = 512 };

/* The host cannot read a device address, here either: its bytes are kept elsewhere. */
CUresult allocate(struct object **made, enum memory_kind kind, uint64_t size, struct object *owner)
{
    REQUIRE(size <= (uint64_t)1 << 44, OUT_OF_MEMORY);
    struct object *memory = create(MEMORY, owner);
    bool on_device = kind == DEVICE || kind == POOLED || kind == OF_MODULE;
    if ((on_device && charge(memory, round_up(size, ALIGNMENT))) || !(memory->memory.bytes = reserve_bytes(size))) {
        destroy(memory);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    void *address = memory->memory.bytes;
    if (kind != HOST && kind != MANAGED)
        address = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    memory->memory.kind = kind;
    memory->memory.size = size;
    memory->memory.address = (uintptr_t)address;
    *made = memory;
    return CUDA_SUCCESS;
}

struct object *memory_at(uint64_t address)
{
    EACH(memory, MEMORY)
        if (address - memory->memory.address < memory->memory.size)
            return memory;
    return NULL;
}

static CUresult allocate_now(void *output, enum memory_kind kind, size_t size, unsigned flags)
{
    struct object *memory;
    ENTER(CONTEXT);
    REQUIRE(output, INVALID_VALUE);
    TRY(unsafe_during_capture());
    if (!size) {
        REQUIRE(kind == HOST, INVALID_VALUE);
        *(void **)output = NULL;
        return CUDA_SUCCESS;
    }
    TRY(allocate(&memory, kind, size, current_context()));
    memory->flags = flags;
    memcpy(output, &memory->memory.address, sizeof memory->memory.address);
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
    *pitch = row;
    return CUDA_SUCCESS;
}

MODEL(cuMemAllocManaged)(CUdeviceptr *address, size_t size, unsigned flags)
{
    return allocate_now(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST ? address : NULL, MANAGED, size, 0);
}

MODEL(cuMemHostAlloc)(void **address, size_t size, unsigned flags)
{
    return allocate_now(address, HOST, size, flags);
}

MODEL(cuMemAllocHost_v2)(void **address, size_t size)
{
    return allocate_now(address, HOST, size, 0);
}

static CUresult release(uint64_t address, unsigned kinds)
{
    ENTER(INIT);
    if (!address)
        return CUDA_SUCCESS;
    struct object *memory = memory_at(address);
    REQUIRE(memory && memory->memory.address == address && kinds & 1u << memory->memory.kind, INVALID_VALUE);
    TRY(unsafe_during_capture());
    destroy(memory);
    return CUDA_SUCCESS;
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
    ENTER(CONTEXT);
    REQUIRE(address && size, INVALID_VALUE);
    REQUIRE(!memory_at((uintptr_t)address), HOST_MEMORY_ALREADY_REGISTERED);
    struct object *memory = create(MEMORY, current_context());
    memory->flags = flags;
    memory->memory = (__typeof__(memory->memory)){REGISTERED, (uintptr_t)address, size, address};
    return CUDA_SUCCESS;
}
SAME_AS(cuMemHostRegister, cuMemHostRegister_v2);

MODEL(cuMemHostUnregister)(void *address)
{
    REQUIRE(address, INVALID_VALUE);
    CUresult result = release((uintptr_t)address, 1 << REGISTERED);
    return result == CUDA_ERROR_INVALID_VALUE ? CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED : result;
}

MODEL(cuMemHostGetDevicePointer_v2)(CUdeviceptr *address, void *host, unsigned flags)
{
    ENTER(CONTEXT);
    REQUIRE(address && !flags && memory_at((uintptr_t)host), INVALID_VALUE);
    *address = (uintptr_t)host;
    return CUDA_SUCCESS;
}

/* A real driver refuses the 32-bit forms in any context that a current program can make. */
MODEL(cuMemAlloc)(CUdeviceptr_v1 *address, unsigned size)
{
    (void)address, (void)size;
    ENTER(CONTEXT);
    return CUDA_ERROR_INVALID_CONTEXT;
}

MODEL(cuMemAllocPitch)(CUdeviceptr_v1 *address, unsigned *pitch, unsigned width, unsigned height, unsigned element)
{
    (void)pitch, (void)height, (void)element;
    return standin_cuMemAlloc(address, width);
}

MODEL(cuMemGetInfo_v2)(size_t *available, size_t *total)
{
    ENTER(CONTEXT);
    GIVE(available, device_facts()->total_memory - used_memory);
    GIVE(total, device_facts()->total_memory);
    return CUDA_SUCCESS;
}

MODEL(cuMemGetAddressRange_v2)(CUdeviceptr *base, size_t *size, CUdeviceptr address)
{
    ENTER(CONTEXT);
    struct object *memory = memory_at(address);
    REQUIRE(memory, NOT_FOUND);
    GIVE(base, memory->memory.address);
    GIVE(size, memory->memory.size);
    return CUDA_SUCCESS;
}

static CUresult pointer_attribute(void *value, CUpointer_attribute attribute, CUdeviceptr address)
{
    static const struct object nothing;
    const struct object *memory = memory_at(address) ? memory_at(address) : &nothing;
    bool known = memory != &nothing, host = memory->memory.kind == HOST || memory->memory.kind == REGISTERED;
    bool managed = memory->memory.kind == MANAGED;
    uint64_t answer;
    size_t size = 8;
    REQUIRE(value, INVALID_VALUE);
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: answer = (uintptr_t)find(memory->owner, CTX); break;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: answer = known ? address : 0; break;
    case CU_POINTER_ATTRIBUTE_HOST_POINTER: answer = host || managed ? address : 0; break;
    case CU_POINTER_ATTRIBUTE_BUFFER_ID: answer = known ? (uintptr_t)memory : 0; break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: answer = memory->memory.address; break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: answer = memory->memory.size; break;
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: answer = (uintptr_t)find(memory->owner, POOL); break;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: size = 4, answer = !known ? 0 : host ? 1 : 2; break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: size = 4, answer = managed; break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: size = 4, answer = known ? 0 : (uint32_t)-2; break;
    default: return UNMODELLED;
    }
    memcpy(value, &answer, size);
    return CUDA_SUCCESS;
}

MODEL(cuPointerGetAttribute)(void *value, CUpointer_attribute attribute, CUdeviceptr address)
{
    ENTER(INIT);
    REQUIRE(memory_at(address), INVALID_VALUE);
    return pointer_attribute(value, attribute, address);
}

MODEL(cuPointerGetAttributes)(unsigned count, CUpointer_attribute *attributes, void **values, CUdeviceptr address)
{
    ENTER(INIT);
    REQUIRE(count && attributes && values, INVALID_VALUE);
    for (unsigned index = 0; index < count; index++)
        TRY(pointer_attribute(values[index], attributes[index], address));
    return CUDA_SUCCESS;
}

/* Advice and prefetching move nothing that a program can see. */
static CUresult advise(CUdeviceptr address)
{
    ENTER(INIT);
    return memory_at(address) && memory_at(address)->memory.kind == MANAGED ? CUDA_SUCCESS : UNMODELLED;
}

MODEL(cuMemAdvise)(CUdeviceptr address, size_t size, CUmem_advise advice, CUdevice device)
{
    (void)size, (void)advice, (void)device;
    return advise(address);
}

MODEL(cuMemPrefetchAsync)(CUdeviceptr address, size_t size, CUdevice device, CUstream stream)
{
    (void)size, (void)device, (void)stream;
    return advise(address);
}
