/* A piece of device memory, taken and given back by any path. */
#pragma once
#include "limit.h"

enum way { PLAIN, ASYNC, PER_THREAD, POOL, POOL_PER_THREAD, VIRTUAL, FLAT_ARRAY, DEEP_ARRAY, MIPMAP, PITCHED, GRAPH_NODE,
           ADDED_NODE, ADDED_NODE_V2, CAPTURED, WAYS };
enum { PITCH = 512, NARROW_ROW = 260 }; /* the driver pads a row to the pitch */

static const struct {
    const char *name, *function;
} way_names[WAYS] = {
    {"plain", "cuMemAlloc_v2"}, {"async", "cuMemAllocAsync"}, {"per-thread", "cuMemAllocAsync_ptsz"},
    {"pool", "cuMemAllocFromPoolAsync"}, {"pool-per-thread", "cuMemAllocFromPoolAsync_ptsz"}, {"virtual", "cuMemCreate"},
    {"array-2d", "cuArrayCreate_v2"}, {"array", "cuArray3DCreate_v2"}, {"mipmap", "cuMipmappedArrayCreate"},
    {"pitched", "cuMemAllocPitch_v2"}, {"graph-node", "cuGraphAddMemAllocNode"}, {"added-node", "cuGraphAddNode"},
    {"added-node-v2", "cuGraphAddNode_v2"}, {"captured", "cuMemAllocAsync"},
};

/* `texel`, `levels`, `row` and `pool` have usual values if they are 0. `device` is for the paths that name one. */
struct piece {
    enum way way;
    size_t size, row;
    int device;
    CUDA_ARRAY3D_DESCRIPTOR shape; /* but for its width and height */
    unsigned texel, levels;
    CUmemoryPool pool;
    CUstream stream;
    CUresult result;
    union {
        unsigned long long handle;
        CUarray array;
        CUmipmappedArray mipmap;
    };
};

static inline CUmemPoolProps memory_on(int device)
{
    return (CUmemPoolProps){.allocType = CU_MEM_ALLOCATION_TYPE_PINNED, .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device}};
}

static inline CUmemoryPool pool_for(struct piece *piece)
{
    static _Atomic(CUmemoryPool) pools[8];
    CUmemPoolProps properties = memory_on(piece->device);
    if (!piece->pool && !(piece->pool = pools[piece->device])) {
        OK(cuMemPoolCreate(&piece->pool, &properties));
        pools[piece->device] = piece->pool;
    }
    return piece->pool;
}

static inline void keep_up_to(CUmemoryPool pool, uint64_t bytes)
{
    OK(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &bytes));
}

static inline CUresult allocate_by_added_node(struct piece *piece)
{
    CUgraphNodeParams given = {.type = CU_GRAPH_NODE_TYPE_MEM_ALLOC, .alloc = {memory_on(piece->device), .bytesize = piece->size}};
    CUgraph graph;
    CUgraphNode node;
    OK(cuGraphCreate(&graph, 0));
    CUresult result = piece->way == ADDED_NODE ? cuGraphAddNode(&node, graph, NULL, 0, &given)
                                               : cuGraphAddNode_v2(&node, graph, NULL, NULL, 0, &given);
    piece->handle = given.alloc.dptr;
    return run_once(graph, result);
}

static inline CUresult allocate_in_capture(struct piece *piece)
{
    CUstream stream;
    CUgraph graph;
    OK(cuStreamCreate(&stream, 1));
    OK(cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CUresult result = cuMemAllocAsync(&piece->handle, piece->size, stream);
    OK(cuStreamEndCapture(stream, &graph));
    OK(cuStreamDestroy_v2(stream));
    return run_once(graph, result);
}

/* The driver pads an array's height and depth, so those are powers of two. The smaller levels add a third. */
static inline CUDA_ARRAY3D_DESCRIPTOR shape_of(const struct piece *piece)
{
    CUDA_ARRAY3D_DESCRIPTOR shape = piece->shape;
    size_t texels = (piece->levels ? piece->size / 4 * 3 : piece->size) / piece->texel / (shape.Depth ? shape.Depth : 1);
    for (shape.Height = 256; (shape.Width = texels / shape.Height) > 8192 && shape.Height < (shape.Depth ? 16384 : 32768);)
        shape.Height *= 2;
    return shape;
}

/* A piece that takes just its size by every path. */
static inline struct piece exact_piece(enum way way, size_t size)
{
    return (struct piece){.way = way, .size = size, .row = PITCH, .texel = 16, .shape = {.Format = CU_AD_FORMAT_FLOAT, .NumChannels = 4}};
}

static inline CUresult allocate(struct piece *piece)
{
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = memory_on(piece->device).location};
    size_t size = piece->size, pitch;
    CUDA_ARRAY3D_DESCRIPTOR deep = piece->texel ? shape_of(piece) : deep_array_of(size);
    CUDA_ARRAY_DESCRIPTOR flat = {deep.Width, deep.Height, deep.Format, deep.NumChannels};
    flat = piece->texel ? flat : flat_array_of(size);
    switch (piece->way) {
    case PLAIN: return cuMemAlloc_v2(&piece->handle, size);
    case ASYNC: return cuMemAllocAsync(&piece->handle, size, piece->stream);
    case PER_THREAD: return cuMemAllocAsync_ptsz(&piece->handle, size, NULL);
    case POOL: return cuMemAllocFromPoolAsync(&piece->handle, size, pool_for(piece), piece->stream);
    case POOL_PER_THREAD: return cuMemAllocFromPoolAsync_ptsz(&piece->handle, size, pool_for(piece), NULL);
    case VIRTUAL: return cuMemCreate(&piece->handle, size, &properties, 0);
    case FLAT_ARRAY: return cuArrayCreate_v2(&piece->array, &flat);
    case DEEP_ARRAY: return cuArray3DCreate_v2(&piece->array, &deep);
    case MIPMAP: return cuMipmappedArrayCreate(&piece->mipmap, &deep, piece->levels ? piece->levels : 1);
    case GRAPH_NODE: return allocate_in_graph(&piece->handle, size);
    case ADDED_NODE: case ADDED_NODE_V2: return allocate_by_added_node(piece);
    case CAPTURED: return allocate_in_capture(piece);
    default: /* what is over the limit by itself is so without its padding too */
        return cuMemAllocPitch_v2(&piece->handle, &pitch, piece->row ? piece->row : size > limit() ? PITCH : NARROW_ROW, size / PITCH, 4);
    }
}

/* Whether it was granted. */
static inline int take(struct piece *piece)
{
    return !(piece->result = allocate(piece));
}

static inline void give_back(struct piece piece)
{
    switch (piece.way) {
    case ASYNC: case POOL: OK(cuMemFreeAsync(piece.handle, piece.stream)); break;
    case PER_THREAD: case POOL_PER_THREAD: OK(cuMemFreeAsync_ptsz(piece.handle, NULL)); break;
    case VIRTUAL: OK(cuMemRelease(piece.handle)); break;
    case FLAT_ARRAY: case DEEP_ARRAY: OK(cuArrayDestroy(piece.array)); break;
    case MIPMAP: OK(cuMipmappedArrayDestroy(piece.mipmap)); break;
    default: OK(cuMemFree_v2(piece.handle));
    }
    OK(cuCtxSynchronize());
    if (piece.way >= GRAPH_NODE)
        OK(cuDeviceGraphMemTrim(piece.device));
}

static inline void needs_room(int has_room)
{
    if (!has_room && !is_limited())
        probe_skip("the device itself does not have that much memory by this path");
}

/* A path that escapes the limit altogether is another case's finding. The control run takes every path. */
static inline int is_counted(enum way way)
{
    struct piece piece = {.way = way, .size = too_much()};
    int granted = take(&piece);
    needs_room(granted);
    if (granted)
        give_back(piece);
    return !granted || !is_limited();
}

/* Plain memory may escape only in this case's setting, such as on a renumbered card, so that is never left to another. */
static inline void needs_counting(enum way way)
{
    if (is_counted(way))
        return;
    if (way != PLAIN)
        probe_skip("this path is not held to the limit at all");
    probe_explain("quota-escape", way_names[way].function);
    DEMAND(0, "an allocation of more than the limit is refused", "%zu MiB were granted, with a limit of %zu MiB", too_much() / MIB, limit() / MIB);
}

/* The largest plain allocation that is granted now, up to a little past this limit. */
static inline size_t room_up_to(size_t most)
{
    size_t low = 0, high = (most + most / 16) / (2 * MIB) + 2;
    while (low + 1 < high) {
        struct piece piece = {.size = (low + high) / 2 * 2 * MIB};
        *(take(&piece) ? &low : &high) = (low + high) / 2;
        if (!piece.result)
            OK(cuMemFree_v2(piece.handle));
    }
    return low * 2 * MIB;
}

static inline size_t measured_room(void)
{
    return room_up_to(limit());
}
