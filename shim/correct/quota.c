/* Holds a process to a memory limit on every path that allocates, and shows that limit through CUDA and NVML. */
#include "ledger.h"
#include "pointers.h"

#define ALLOCATES(name, parameters, arguments, key, bytes)                                     \
    WRAPS(name)                                                                                \
    CUresult name parameters                                                                   \
    {                                                                                          \
        size_t counted = bytes;                                                                \
        CUresult refusal = ledger_reserve(counted);                                            \
        return refusal ? refusal : ledger_settle(REAL(name) arguments, key, counted);          \
    }

#define FREES(name, parameters, arguments, key)                       \
    WRAPS(name)                                                       \
    CUresult name parameters                                          \
    {                                                                 \
        return ledger_release(REAL(name) arguments, (uint64_t)(key)); \
    }

static size_t array_bytes(size_t width, size_t height, size_t depth, CUarray_format format, unsigned channels)
{
    int is_byte = format == CU_AD_FORMAT_UNSIGNED_INT8 || format == CU_AD_FORMAT_SIGNED_INT8;
    int is_short = format == CU_AD_FORMAT_UNSIGNED_INT16 || format == CU_AD_FORMAT_SIGNED_INT16 || format == CU_AD_FORMAT_HALF;
    return width * (height ? height : 1) * (depth ? depth : 1) * channels * (is_byte ? 1 : is_short ? 2 : 4);
}
#define SHAPE_BYTES(shape, depth) \
    (shape ? array_bytes(shape->Width, shape->Height, depth, shape->Format, shape->NumChannels) : 0)

ALLOCATES(cuMemAlloc_v2, (CUdeviceptr *memory, size_t size), (memory, size), memory, size)
ALLOCATES(cuMemAllocManaged, (CUdeviceptr *memory, size_t size, unsigned flags), (memory, size, flags), memory, size)
ALLOCATES(cuMemAllocPitch_v2, (CUdeviceptr *memory, size_t *pitch, size_t width, size_t height, unsigned element),
          (memory, pitch, width, height, element), memory, (width + 511) / 512 * 512 * height)
ALLOCATES(cuMemAllocAsync, (CUdeviceptr *memory, size_t size, CUstream stream), (memory, size, stream), memory, size)
ALLOCATES(cuMemAllocAsync_ptsz, (CUdeviceptr *memory, size_t size, CUstream stream), (memory, size, stream), memory, size)
ALLOCATES(cuMemAllocFromPoolAsync, (CUdeviceptr *memory, size_t size, CUmemoryPool pool, CUstream stream),
          (memory, size, pool, stream), memory, size)
ALLOCATES(cuMemAllocFromPoolAsync_ptsz, (CUdeviceptr *memory, size_t size, CUmemoryPool pool, CUstream stream),
          (memory, size, pool, stream), memory, size)
ALLOCATES(cuMemCreate,
          (CUmemGenericAllocationHandle *handle, size_t size, const CUmemAllocationProp *place, unsigned long long flags),
          (handle, size, place, flags), handle, place && place->location.type == CU_MEM_LOCATION_TYPE_DEVICE ? size : 0)
ALLOCATES(cuArrayCreate_v2, (CUarray *array, const CUDA_ARRAY_DESCRIPTOR *shape), (array, shape), array, SHAPE_BYTES(shape, 1))
ALLOCATES(cuArray3DCreate_v2, (CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape), (array, shape), array,
          SHAPE_BYTES(shape, shape->Depth))
ALLOCATES(cuMipmappedArrayCreate, (CUmipmappedArray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape, unsigned levels),
          (array, shape, levels), array, SHAPE_BYTES(shape, shape->Depth) * (levels > 1 ? 2 : 1))
ALLOCATES(cuGraphAddMemAllocNode,
          (CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count, CUDA_MEM_ALLOC_NODE_PARAMS *request),
          (node, graph, after, count, request), request ? &request->dptr : NULL, request ? request->bytesize : 0)

FREES(cuMemFree_v2, (CUdeviceptr memory), (memory), memory)
FREES(cuMemFreeAsync, (CUdeviceptr memory, CUstream stream), (memory, stream), memory)
FREES(cuMemFreeAsync_ptsz, (CUdeviceptr memory, CUstream stream), (memory, stream), memory)
FREES(cuMemRelease, (CUmemGenericAllocationHandle handle), (handle), handle)
FREES(cuArrayDestroy, (CUarray array), (array), array)
FREES(cuMipmappedArrayDestroy, (CUmipmappedArray array), (array), array)
FREES(cuGraphAddMemFreeNode, (CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count, CUdeviceptr memory),
      (node, graph, after, count, memory), memory)

#define DESTROYS(name)                                               \
    WRAPS(name)                                                      \
    CUresult name(CUcontext context)                                 \
    {                                                                \
        return ledger_release_context(REAL(name)(context), context); \
    }
DESTROYS(cuCtxDestroy)
DESTROYS(cuCtxDestroy_v2)

/* The device heap is taken with no allocation call, so it is counted when its size is set. */
WRAPS(cuCtxSetLimit)
CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
    static const uint64_t heap = 1;
    if (limit != CU_LIMIT_MALLOC_HEAP_SIZE)
        return REAL(cuCtxSetLimit)(limit, value);
    CUresult refusal = ledger_reserve(value);
    return refusal ? refusal : ledger_settle(ledger_release(REAL(cuCtxSetLimit)(limit, value), heap), &heap, value);
}

WRAPS(cuMemGetInfo_v2)
CUresult cuMemGetInfo_v2(size_t *available, size_t *total)
{
    CUresult result = REAL(cuMemGetInfo_v2)(available, total);
    if (!result && available)
        *available = ledger_limit() - ledger_used();
    if (!result && total)
        *total = ledger_limit();
    return result;
}

WRAPS(cuDeviceTotalMem_v2)
CUresult cuDeviceTotalMem_v2(size_t *total, CUdevice device)
{
    CUresult result = REAL(cuDeviceTotalMem_v2)(total, device);
    if (!result && total)
        *total = ledger_limit();
    return result;
}

#define SHOWS_LIMIT(name, type)                                \
    WRAPS(name)                                                \
    nvmlReturn_t name(nvmlDevice_t device, type *memory)       \
    {                                                          \
        nvmlReturn_t result = REAL(name)(device, memory);      \
        if (!result) {                                         \
            memory->total = ledger_limit();                    \
            memory->used = ledger_used();                      \
            memory->free = memory->total - memory->used;       \
        }                                                      \
        return result;                                         \
    }
SHOWS_LIMIT(nvmlDeviceGetMemoryInfo, nvmlMemory_t)
SHOWS_LIMIT(nvmlDeviceGetMemoryInfo_v2, nvmlMemory_v2_t)
