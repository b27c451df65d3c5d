/* Holds a process to a memory limit on every path that allocates, and shows that limit through CUDA and NVML.
 * Each wrapper reserves room, calls the driver, and then settles. ledger.h describes those steps, and ledger.c reads the limit. */
#include "ledger.h"
#include "pointers.h"

/* What a stream takes outlives its context. While it is captured, the stream owns it, since no graph may come of that. */
static CUresult settle_in(CUstream stream, CUresult result, const void *key, size_t size)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (!result && stream)
        REAL(cuStreamIsCapturing)(stream, &status);
    return ledger_settle_on(ledger_device(), status ? (CUcontext)stream : NULL, result, key, size);
}

#define ENDS_CAPTURE(name)                                                                          \
    WRAPS(name)                                                                                     \
    CUresult name(CUstream stream, CUgraph *graph)                                                  \
    {                                                                                               \
        CUresult result = REAL(name)(stream, graph);                                                \
        if (stream && result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED)                              \
            ledger_release_context(CUDA_SUCCESS, (CUcontext)stream);                                \
        return ledger_disown(result, (CUcontext)stream);                                            \
    }
ENDS_CAPTURE(cuStreamEndCapture)
ENDS_CAPTURE(cuStreamEndCapture_ptsz)

/* An allocation `from_pool` can use what that pool keeps. */
#define TAKES(name, parameters, arguments, key, bytes, from_pool, pool, stream)                   \
    WRAPS(name)                                                                                   \
    CUresult name parameters                                                                      \
    {                                                                                             \
        size_t counted = bytes, kept = count_pools(pool);                                         \
        CUresult result = ledger_reserve_on(ledger_device(), counted, from_pool ? kept : 0);      \
        if (result)                                                                               \
            return result;                                                                        \
        result = REAL(name) arguments;                                                            \
        result = from_pool ? settle_in(stream, result, key, counted) : ledger_settle(result, key, counted); \
        count_pools(NULL);                                                                        \
        return result;                                                                            \
    }
#define ALLOCATES(name, parameters, arguments, key, bytes) TAKES(name, parameters, arguments, key, bytes, 0, NULL, NULL)

#define FREES(name, parameters, arguments, key)                                  \
    WRAPS(name)                                                                  \
    CUresult name parameters                                                     \
    {                                                                            \
        CUresult result = ledger_release(REAL(name) arguments, (uint64_t)(key)); \
        count_pools(NULL);                                                       \
        return result;                                                           \
    }

static size_t array_bytes(size_t width, size_t height, size_t depth, CUarray_format format, unsigned channels)
{
    int is_byte = format == CU_AD_FORMAT_UNSIGNED_INT8 || format == CU_AD_FORMAT_SIGNED_INT8;
    int is_short = format == CU_AD_FORMAT_UNSIGNED_INT16 || format == CU_AD_FORMAT_SIGNED_INT16 || format == CU_AD_FORMAT_HALF;
    return width * (height ? height : 1) * (depth ? depth : 1) * channels * (is_byte ? 1 : is_short ? 2 : 4);
}
#define SHAPE_BYTES(shape, depth) \
    (shape ? array_bytes(shape->Width, shape->Height, depth, shape->Format, shape->NumChannels) : 0)

ALLOCATES(cuMemAlloc_v2, (CUdeviceptr *memory, size_t size), (memory, size), memory, in_granules(size))
ALLOCATES(cuMemAllocManaged, (CUdeviceptr *memory, size_t size, unsigned flags), (memory, size, flags), memory, size)
ALLOCATES(cuMemAllocPitch_v2, (CUdeviceptr *memory, size_t *pitch, size_t width, size_t height, unsigned element),
          (memory, pitch, width, height, element), memory, (width + 511) / 512 * 512 * height)
TAKES(cuMemAllocAsync, (CUdeviceptr *memory, size_t size, CUstream stream), (memory, size, stream), memory, size, 1, NULL, stream)
TAKES(cuMemAllocAsync_ptsz, (CUdeviceptr *memory, size_t size, CUstream stream), (memory, size, stream), memory, size, 1, NULL, stream)
TAKES(cuMemAllocFromPoolAsync, (CUdeviceptr *memory, size_t size, CUmemoryPool pool, CUstream stream),
      (memory, size, pool, stream), memory, size, 1, pool, stream)
TAKES(cuMemAllocFromPoolAsync_ptsz, (CUdeviceptr *memory, size_t size, CUmemoryPool pool, CUstream stream),
      (memory, size, pool, stream), memory, size, 1, pool, stream)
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

#define ADDS_NODE(name, parameters, arguments)                                                   \
    WRAPS(name)                                                                                  \
    CUresult name parameters                                                                     \
    {                                                                                            \
        if (given && given->type == CU_GRAPH_NODE_TYPE_MEM_FREE)                                 \
            return ledger_release(REAL(name) arguments, given->free.dptr);                       \
        if (!given || given->type != CU_GRAPH_NODE_TYPE_MEM_ALLOC)                               \
            return REAL(name) arguments;                                                         \
        size_t size = given->alloc.bytesize;                                                     \
        CUresult refusal = ledger_reserve(size);                                                 \
        return refusal ? refusal : ledger_settle(REAL(name) arguments, &given->alloc.dptr, size); \
    }
ADDS_NODE(cuGraphAddNode, (CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count, CUgraphNodeParams *given),
          (node, graph, after, count, given))
ADDS_NODE(cuGraphAddNode_v2,
          (CUgraphNode *node, CUgraph graph, const CUgraphNode *after, const CUgraphEdgeData *edges, size_t count, CUgraphNodeParams *given),
          (node, graph, after, edges, count, given))

#define DESTROYS(name)                                               \
    WRAPS(name)                                                      \
    CUresult name(CUcontext context)                                 \
    {                                                                \
        return ledger_release_context(REAL(name)(context), context); \
    }
DESTROYS(cuCtxDestroy)
DESTROYS(cuCtxDestroy_v2)

/* A primary context keeps its handle, which can be asked for only while it is active. */
static CUresult end_primary(CUresult (*end)(CUdevice), CUdevice device)
{
    CUcontext primary = NULL;
    unsigned flags;
    int is_active = 0;
    if (!REAL(cuDevicePrimaryCtxGetState)(device, &flags, &is_active) && is_active && !REAL(cuDevicePrimaryCtxRetain)(&primary, device))
        REAL(cuDevicePrimaryCtxRelease_v2)(device);
    CUresult result = end(device);
    if (result || !primary || REAL(cuDevicePrimaryCtxGetState)(device, &flags, &is_active) || is_active)
        return result;
    return ledger_release_context(result, primary);
}
#define ENDS_PRIMARY(name)                      \
    WRAPS(name)                                 \
    CUresult name(CUdevice device)              \
    {                                           \
        return end_primary(REAL(name), device); \
    }
ENDS_PRIMARY(cuDevicePrimaryCtxReset)
ENDS_PRIMARY(cuDevicePrimaryCtxReset_v2)
ENDS_PRIMARY(cuDevicePrimaryCtxRelease)
ENDS_PRIMARY(cuDevicePrimaryCtxRelease_v2)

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

static size_t least(size_t one, size_t other)
{
    return one < other ? one : other;
}

/* A card may have less than the limit. */
static size_t left_on(int device, size_t on_card)
{
    count_pools(NULL);
    return least(ledger_limit_on(device) - least(ledger_used_on(device), ledger_limit_on(device)), on_card);
}

WRAPS(cuMemGetInfo_v2)
CUresult cuMemGetInfo_v2(size_t *available, size_t *total)
{
    CUresult result = REAL(cuMemGetInfo_v2)(available, total);
    if (result || ledger_limit() == NO_LIMIT)
        return result;
    if (available)
        *available = left_on(ledger_device(), *available);
    if (total)
        *total = least(ledger_limit(), *total);
    return result;
}

WRAPS(cuDeviceTotalMem_v2)
CUresult cuDeviceTotalMem_v2(size_t *total, CUdevice device)
{
    CUresult result = REAL(cuDeviceTotalMem_v2)(total, device);
    if (!result && ledger_limit_on(device) != NO_LIMIT)
        *total = least(ledger_limit_on(device), *total);
    return result;
}

/* CUDA's number for a card. A process that has not started CUDA goes by the first. */
PART int device_of(nvmlDevice_t card)
{
    nvmlPciInfo_t place;
    CUdevice device;
    return REAL(nvmlDeviceGetPciInfo_v3)(card, &place) || REAL(cuDeviceGetByPCIBusId)(&device, place.busId) ? 0 : device % MOST_DEVICES;
}

#define SHOWS_LIMIT(name, type)                           \
    WRAPS(name)                                           \
    nvmlReturn_t name(nvmlDevice_t card, type *memory)    \
    {                                                     \
        nvmlReturn_t result = REAL(name)(card, memory);   \
        int device = result ? 0 : device_of(card);        \
        if (result || ledger_limit_on(device) == NO_LIMIT) \
            return result;                                \
        memory->total = least(ledger_limit_on(device), memory->total); \
        memory->free = left_on(device, memory->free);     \
        memory->used = memory->total - memory->free;      \
        return result;                                    \
    }
SHOWS_LIMIT(nvmlDeviceGetMemoryInfo, nvmlMemory_t)
SHOWS_LIMIT(nvmlDeviceGetMemoryInfo_v2, nvmlMemory_v2_t)
