/* Fills. Even a blocking one is queued, unless its target is the host's memory. */
#include "work.h"

CUresult check_fill(const CUDA_MEMSET_NODE_PARAMS_v2 *fill)
{
    unsigned size = fill->elementSize;
    REQUIRE((size == 1 || size == 2 || size == 4) && fill->width - 1 < LARGEST_SIZE && fill->height - 1 < UINT32_MAX, INVALID_VALUE);
    REQUIRE(fill->dst % size == 0 && (fill->height == 1 || (fill->pitch >= fill->width * size && fill->pitch % size == 0)), INVALID_VALUE);
    REQUIRE(is_reachable(fill->dst, (fill->height - 1) * fill->pitch + fill->width * size, true), INVALID_VALUE);
    return CUDA_SUCCESS;
}

void do_fill(const CUDA_MEMSET_NODE_PARAMS_v2 *fill)
{
    static uint32_t pattern[4096];
    uint64_t row = fill->width * fill->elementSize;
    uint32_t value = fill->elementSize == 1 ? (uint8_t)fill->value * 0x01010101u : fill->elementSize == 2 ? (uint16_t)fill->value * 0x10001u : fill->value;
    for (size_t index = 0; index < MIN(sizeof pattern, row + 3) / 4; index++)
        pattern[index] = value;
    for (uint64_t y = 0; y < fill->height && is_worth_moving(row * fill->height); y++)
        for (uint64_t x = 0; x < row; x += sizeof pattern)
            move_bytes(fill->dst + y * fill->pitch + x, (char *)pattern, MIN(sizeof pattern, row - x), true);
}

CUresult submit_fill(CUDA_MEMSET_NODE_PARAMS_v2 fill, CUstream handle, enum waiting waiting)
{
    struct stream *stream;
    ENTER(INIT);
    TRY(open_stream(&stream, handle));
    if (!fill.width || !fill.height)
        return CUDA_SUCCESS;
    if (waiting == BLOCKING)
        TRY(refuse_capture(stream));
    fill.ctx = (CUcontext)stream->context;
    TRY(submit(stream, &(CUgraphNodeParams){.type = CU_GRAPH_NODE_TYPE_MEMSET, .memset = fill}, NULL));
    const struct memory *memory = memory_at(fill.dst);
    return waiting == BLOCKING && memory && (is_on_host(memory) || memory->kind == MANAGED) ? wait_for(stream->last) : CUDA_SUCCESS;
}

#define FILL(pitch, height) ((CUDA_MEMSET_NODE_PARAMS_v2){to, pitch, value, sizeof value, width, height, NULL})
#define BOTH(name, fill, ...)                                                      \
    BOTH_MODES(name##_v2, (__VA_ARGS__), submit_fill(fill, stream, BLOCKING))      \
    MODEL(name##Async)(__VA_ARGS__, CUstream stream) { return submit_fill(fill, stream, QUEUED); }
#define FILLS(bits, type)                                                          \
    BOTH(cuMemsetD##bits, FILL(0, 1), CUdeviceptr to, type value, size_t width)    \
    BOTH(cuMemsetD2D##bits, FILL(pitch, height), CUdeviceptr to, size_t pitch, type value, size_t width, size_t height)
FILLS(8, unsigned char)
FILLS(16, unsigned short)
FILLS(32, unsigned int)
