/* The many entry points for a copy, each as a three-dimensional one. */
#include "work.h"

#define ON_HOST(end, at) .end##MemoryType = CU_MEMORYTYPE_HOST, .end##Host = at
#define ON_DEVICE(end, at) .end##MemoryType = CU_MEMORYTYPE_DEVICE, .end##Device = at
#define ANYWHERE(end, at) .end##MemoryType = CU_MEMORYTYPE_UNIFIED, .end##Device = at
#define IN_ARRAY(end, at) .end##MemoryType = CU_MEMORYTYPE_ARRAY, .end##Array = at, .end##XInBytes = at##_offset
#define ROW(target, source) ((CUDA_MEMCPY3D){target(dst, to), source(src, from), .WidthInBytes = size, .Height = 1, .Depth = 1})

#define BLOCKS(name, copy, ...) BOTH_MODES(name, (__VA_ARGS__), submit_copy(copy, stream, BLOCKING))
#define BOTH(name, async_name, copy, ...) \
    BLOCKS(name, copy, __VA_ARGS__)       \
    MODEL(async_name)(__VA_ARGS__, CUstream stream) { return submit_copy(copy, stream, QUEUED); }

BOTH(cuMemcpy, cuMemcpyAsync, ROW(ANYWHERE, ANYWHERE), CUdeviceptr to, CUdeviceptr from, size_t size)
BOTH(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, ROW(ON_DEVICE, ON_HOST), CUdeviceptr to, const void *from, size_t size)
BOTH(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, ROW(ON_HOST, ON_DEVICE), void *to, CUdeviceptr from, size_t size)
BOTH(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, ROW(ON_DEVICE, ON_DEVICE), CUdeviceptr to, CUdeviceptr from, size_t size)
BOTH(cuMemcpyHtoA_v2, cuMemcpyHtoAAsync_v2, ROW(IN_ARRAY, ON_HOST), CUarray to, size_t to_offset, const void *from, size_t size)
BOTH(cuMemcpyAtoH_v2, cuMemcpyAtoHAsync_v2, ROW(ON_HOST, IN_ARRAY), void *to, CUarray from, size_t from_offset, size_t size)
BLOCKS(cuMemcpyDtoA_v2, ROW(IN_ARRAY, ON_DEVICE), CUarray to, size_t to_offset, CUdeviceptr from, size_t size)
BLOCKS(cuMemcpyAtoD_v2, ROW(ON_DEVICE, IN_ARRAY), CUdeviceptr to, CUarray from, size_t from_offset, size_t size)
BLOCKS(cuMemcpyAtoA_v2, ROW(IN_ARRAY, IN_ARRAY), CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t size)
/* An address says whose memory it is, so a driver does not need the contexts. */
BOTH(cuMemcpyPeer, cuMemcpyPeerAsync, ROW(ON_DEVICE, ON_DEVICE), CUdeviceptr to, UNUSED CUcontext to_context, CUdeviceptr from,
     UNUSED CUcontext from_context, size_t size)

static const CUDA_MEMCPY3D INVALID = {.WidthInBytes = 1, .Height = 1, .Depth = 1};
#define FLAT(end) .end##XInBytes = given->end##XInBytes, .end##Y = given->end##Y, .end##MemoryType = given->end##MemoryType, \
    .end##Host = given->end##Host, .end##Device = given->end##Device, .end##Array = given->end##Array, .end##Pitch = given->end##Pitch

static CUDA_MEMCPY3D from_2d(const CUDA_MEMCPY2D *given)
{
    return given ? (CUDA_MEMCPY3D){FLAT(src), FLAT(dst), .WidthInBytes = given->WidthInBytes, .Height = given->Height, .Depth = 1} : INVALID;
}

/* A peer copy is laid out alike, with contexts in the reserved fields. */
static CUDA_MEMCPY3D from_3d(const void *given)
{
    CUDA_MEMCPY3D copy = INVALID;
    if (given)
        memcpy(&copy, given, sizeof copy);
    copy.reserved0 = copy.reserved1 = NULL;
    return copy;
}

BOTH(cuMemcpy2D_v2, cuMemcpy2DAsync_v2, from_2d(given), const CUDA_MEMCPY2D *given)
BLOCKS(cuMemcpy2DUnaligned_v2, from_2d(given), const CUDA_MEMCPY2D *given)
BOTH(cuMemcpy3D_v2, cuMemcpy3DAsync_v2, from_3d(given), const CUDA_MEMCPY3D *given)
BOTH(cuMemcpy3DPeer, cuMemcpy3DPeerAsync, from_3d(given), const CUDA_MEMCPY3D_PEER *given)

static CUresult open_batch(CUstream handle, size_t count)
{
    struct stream *stream;
    REQUIRE(count && (uintptr_t)handle > LEGACY, INVALID_VALUE);
    TRY(open_stream(&stream, handle));
    return refuse_capture(stream);
}

static bool is_order(CUmemcpySrcAccessOrder order)
{
    return order >= CU_MEMCPY_SRC_ACCESS_ORDER_STREAM && order <= CU_MEMCPY_SRC_ACCESS_ORDER_ANY;
}

MODEL(cuMemcpyBatchAsync)(CUdeviceptr *targets, CUdeviceptr *sources, size_t *sizes, size_t count, CUmemcpyAttributes *attributes,
                          size_t *starts, size_t attribute_count, size_t *failed, CUstream stream)
{
    ENTER(INIT);
    GIVE(failed, SIZE_MAX);
    TRY(open_batch(stream, count));
    REQUIRE(targets && sources && sizes && attributes && starts && attribute_count - 1 < count && !starts[0], INVALID_VALUE);
    for (size_t index = 0; index < attribute_count; index++)
        REQUIRE(is_order(attributes[index].srcAccessOrder) && starts[index] < count && (!index || starts[index] > starts[index - 1]), INVALID_VALUE);
    for (size_t index = 0; index < count; index++) {
        GIVE(failed, index);
        TRY(standin_cuMemcpyAsync(targets[index], sources[index], sizes[index], stream));
    }
    GIVE(failed, SIZE_MAX);
    return CUDA_SUCCESS;
}

MODEL(cuMemcpyBatchAsync_v2)(CUdeviceptr *targets, CUdeviceptr *sources, size_t *sizes, size_t count, CUmemcpyAttributes *attributes,
                             size_t *starts, size_t attribute_count, CUstream stream)
{
    return standin_cuMemcpyBatchAsync(targets, sources, sizes, count, attributes, starts, attribute_count, NULL, stream);
}

static unsigned element_of(const CUmemcpy3DOperand *operand)
{
    const struct array *array = operand->type == CU_MEMCPY_OPERAND_TYPE_ARRAY ? find(operand->op.array.array, ARRAY) : NULL;
    return array ? array->element : 1;
}

#define OPERAND(copy, end, given)                                                                                     \
    do {                                                                                                              \
        const CUmemcpy3DOperand *it = &(given)->end;                                                                  \
        if (it->type == CU_MEMCPY_OPERAND_TYPE_ARRAY) {                                                               \
            copy.end##MemoryType = CU_MEMORYTYPE_ARRAY, copy.end##Array = it->op.array.array;                         \
            copy.end##XInBytes = it->op.array.offset.x * element;                                                     \
            copy.end##Y = it->op.array.offset.y, copy.end##Z = it->op.array.offset.z;                                 \
        } else if (it->type == CU_MEMCPY_OPERAND_TYPE_POINTER) {                                                      \
            copy.end##MemoryType = CU_MEMORYTYPE_UNIFIED, copy.end##Device = it->op.ptr.ptr;                          \
            copy.end##Pitch = (it->op.ptr.rowLength ?: (given)->extent.width) * element;                              \
            copy.end##Height = it->op.ptr.layerHeight ?: (given)->extent.height;                                      \
        }                                                                                                             \
    } while (0)

MODEL(cuMemcpy3DBatchAsync)(size_t count, CUDA_MEMCPY3D_BATCH_OP *copies, size_t *failed, unsigned long long flags, CUstream stream)
{
    ENTER(INIT);
    GIVE(failed, SIZE_MAX);
    TRY(open_batch(stream, count));
    REQUIRE(copies && !flags, INVALID_VALUE);
    for (const CUDA_MEMCPY3D_BATCH_OP *given = copies; given < copies + count; given++) {
        unsigned element = MAX(element_of(&given->src), element_of(&given->dst));
        CUDA_MEMCPY3D copy = {.WidthInBytes = given->extent.width * element, .Height = given->extent.height, .Depth = given->extent.depth};
        OPERAND(copy, src, given);
        OPERAND(copy, dst, given);
        GIVE(failed, (size_t)(given - copies));
        REQUIRE(is_order(given->srcAccessOrder) && copy.WidthInBytes && copy.Height && copy.Depth, INVALID_VALUE);
        TRY(submit_copy(copy, stream, QUEUED));
    }
    GIVE(failed, SIZE_MAX);
    return CUDA_SUCCESS;
}

MODEL(cuMemcpy3DBatchAsync_v2)(size_t count, CUDA_MEMCPY3D_BATCH_OP *copies, unsigned long long flags, CUstream stream)
{
    return standin_cuMemcpy3DBatchAsync(count, copies, NULL, flags, stream);
}
