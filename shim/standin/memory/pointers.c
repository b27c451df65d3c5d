/* Questions about an address. */
#include "../work/work.h"

MODEL(cuMemGetAddressRange_v2)(CUdeviceptr *base, size_t *size, CUdeviceptr address)
{
    ENTER(CONTEXT);
    struct memory *memory = memory_at(address);
    REQUIRE(memory, NOT_FOUND);
    GIVE(base, memory->address);
    GIVE(size, memory->size);
    return CUDA_SUCCESS;
}

static uint64_t mapping_unit(const struct memory *memory)
{
    return memory->kind == POOLED || memory->kind == OF_GRAPH ? CHUNK : memory->kind == REGISTERED ? 4096 : GRANULE;
}

static unsigned handle_types(const struct memory *memory)
{
    return memory->kind == MAPPED ? memory->physical->properties.requestedHandleTypes
           : memory->kind == POOLED && memory->pool ? memory->pool->properties.handleTypes : 0;
}

/* Of memory that the driver does not know, each attribute is null. */
static CUresult pointer_attribute(void *value, CUpointer_attribute attribute, CUdeviceptr address)
{
    static struct store nowhere = {.device = NO_DEVICE};
    static const struct memory nothing = {.kind = REGISTERED, .store = &nowhere};
    const struct memory *memory = memory_at(address) ?: &nothing;
    const struct reservation *reservation = reservation_at(address);
    bool known = memory != &nothing, host = is_on_host(memory), managed = memory->kind == MANAGED;
    uint64_t answer;
    size_t size = 8;
    REQUIRE(value, INVALID_VALUE);
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: answer = (uintptr_t)memory->context; break;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: answer = known ? address : 0; break;
    case CU_POINTER_ATTRIBUTE_HOST_POINTER: answer = host || managed ? address : 0; break;
    case CU_POINTER_ATTRIBUTE_BUFFER_ID: case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID: answer = memory->head.id; break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: answer = reservation ? reservation->address : memory->address; break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: answer = reservation ? reservation->size : memory->size; break;
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: answer = memory->kind == POOLED ? (uintptr_t)memory->pool : 0; break;
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES: answer = handle_types(memory); break;
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE: answer = round_up(memory->size, mapping_unit(memory)); break;
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR: answer = memory->address - (memory->extent.block ? memory->extent.start : 0); break;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: size = 4, answer = !known ? 0 : host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE; break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: size = 4, answer = managed; break;
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS: size = 4, answer = memory->synchronises; break;
    case CU_POINTER_ATTRIBUTE_MAPPED: size = 4, answer = known; break;
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE: size = 4, answer = memory->kind == DEVICE; break;
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE: size = 4, answer = memory->kind == DEVICE; break;
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE: size = 4, answer = !host && !managed; break;
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS: size = 4, answer = known && current_context() ? access_to(memory, whole(current_context())) : 0; break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        size = 4, answer = (uint32_t)(!known ? -2 : !host ? memory->store->device : memory->context ? memory->context->device : 0);
        break;
    case CU_POINTER_ATTRIBUTE_P2P_TOKENS: return UNMODELLED;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
    memcpy(value, &answer, size);
    return CUDA_SUCCESS;
}

MODEL(cuPointerGetAttribute)(void *value, CUpointer_attribute attribute, CUdeviceptr address)
{
    ENTER(INIT);
    const struct memory *memory = memory_at(address);
    REQUIRE(memory, INVALID_VALUE);
    REQUIRE(attribute != CU_POINTER_ATTRIBUTE_DEVICE_POINTER || current_context(), INVALID_CONTEXT);
    REQUIRE(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || is_on_host(memory) || memory->kind == MANAGED, INVALID_VALUE);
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

MODEL(cuPointerSetAttribute)(const void *value, CUpointer_attribute attribute, CUdeviceptr address)
{
    ENTER(INIT);
    TRY(unsafe_during_capture());
    struct memory *memory = memory_at(address);
    REQUIRE(value && memory && attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, INVALID_VALUE);
    memory->synchronises = *(const char *)value;
    return CUDA_SUCCESS;
}
