/* Copies. Each is checked against the allocations when it is asked for, and moves its bytes when its stream gets there. */
#include "work.h"

enum { MOST_MOVED = 256 << 20, MOST_STAGED = 1 << 20 };

/* One end. It is an array, an address that the driver knows, or else the program's pageable memory. */
struct copy_side {
    CUmemorytype type;
    uint64_t address, x, y, z, pitch, height;
    struct array *array;
    struct memory *memory;
};

#define SIDE(copy, end) \
    side_of((struct copy_side){(copy)->end##MemoryType, \
                          (copy)->end##MemoryType == CU_MEMORYTYPE_HOST ? (uintptr_t)(copy)->end##Host : (copy)->end##Device, \
                          (copy)->end##XInBytes, (copy)->end##Y, (copy)->end##Z, (copy)->end##Pitch, (copy)->end##Height, \
                          (struct array *)(copy)->end##Array, NULL})

static struct copy_side side_of(struct copy_side side)
{
    side.array = side.type == CU_MEMORYTYPE_ARRAY ? find(side.array, ARRAY) : NULL;
    side.memory = side.type == CU_MEMORYTYPE_ARRAY ? NULL : memory_within(side.address, 1);
    if (side.array)
        side.address = 0, side.pitch = side.array->row, side.height = side.array->rows;
    side.address += (side.z * side.height + side.y) * side.pitch + side.x;
    return side;
}

static bool is_pageable(struct copy_side side)
{
    return side.type != CU_MEMORYTYPE_ARRAY && !side.memory;
}

static bool is_host(struct copy_side side)
{
    return is_pageable(side) || (side.memory && is_on_host(side.memory));
}

static CUresult check_side(struct copy_side side, const CUDA_MEMCPY3D *copy, bool writing)
{
    uint64_t width = copy->WidthInBytes, rows = (copy->Depth - 1) * side.height + copy->Height - 1;
    REQUIRE(side.type >= CU_MEMORYTYPE_HOST && side.type <= CU_MEMORYTYPE_UNIFIED, INVALID_VALUE);
    REQUIRE(width <= LARGEST_SIZE && copy->Height <= UINT32_MAX && copy->Depth <= UINT32_MAX, INVALID_VALUE);
    if (side.type == CU_MEMORYTYPE_ARRAY) {
        const struct array *array = side.array;
        REQUIRE(array, INVALID_HANDLE);
        REQUIRE(side.x <= array->row && side.x + width <= array->row, INVALID_VALUE);
        REQUIRE(side.y + copy->Height <= array->rows && side.z + copy->Depth <= array->slices, INVALID_VALUE);
        return CUDA_SUCCESS;
    }
    REQUIRE((copy->Height == 1 && copy->Depth == 1) || side.pitch >= side.x + width, INVALID_VALUE);
    REQUIRE(copy->Depth == 1 || side.height >= side.y + copy->Height, INVALID_VALUE);
    if (side.memory)
        return is_reachable(side.address, rows * side.pitch + width, writing) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    REQUIRE(side.address && side.type != CU_MEMORYTYPE_DEVICE && !reservation_at(side.address), INVALID_VALUE);
    return CUDA_SUCCESS;
}

static bool is_empty(const CUDA_MEMCPY3D *copy)
{
    return !copy->WidthInBytes || !copy->Height || !copy->Depth;
}

CUresult check_copy(struct work *work)
{
    const CUDA_MEMCPY3D *copy = &work->given.memcpy.copyParams;
    work->was_known[0] = SIDE(copy, src).memory;
    work->was_known[1] = SIDE(copy, dst).memory;
    REQUIRE(!is_empty(copy), INVALID_VALUE);
    TRY(check_side(SIDE(copy, dst), copy, true));
    return check_side(SIDE(copy, src), copy, false);
}

/* In a conformance run, a probe passes sizes beyond 4 GiB only to see that they arrive. */
bool is_worth_moving(uint64_t bytes)
{
    return bytes <= MOST_MOVED || cuconform_link->options & OPTION_UNWATCHED;
}

static void move(struct copy_side side, uint64_t offset, char *outside, uint64_t size, bool writing)
{
    char *inside = side.array ? store_bytes(side.array->store, side.address + offset, size, writing) : (char *)(side.address + offset);
    if (side.memory)
        move_bytes(side.address + offset, outside, size, writing);
    else if (side.array || is_pageable(side))
        memmove(writing ? inside : outside, writing ? outside : inside, size);
}

/* With `staged`, the source's rows are there, one after another. */
static void copy_rows(const CUDA_MEMCPY3D *copy, char *staged, bool is_staging)
{
    static char piece[64 << 10];
    struct copy_side to = SIDE(copy, dst), from = SIDE(copy, src);
    for (uint64_t row = 0; row < copy->Depth * copy->Height; row++) {
        uint64_t z = row / copy->Height, y = row % copy->Height;
        for (uint64_t x = 0, part; x < copy->WidthInBytes; x += part) {
            char *between = staged ? staged + row * copy->WidthInBytes + x : piece;
            part = MIN(copy->WidthInBytes - x, sizeof piece);
            if (!staged || is_staging)
                move(from, (z * from.height + y) * from.pitch + x, between, part, false);
            if (!is_staging)
                move(to, (z * to.height + y) * to.pitch + x, between, part, true);
        }
    }
}

void do_copy(const struct work *work)
{
    const CUDA_MEMCPY3D *copy = &work->given.memcpy.copyParams;
    /* Memory that has gone since the copy was queued must not be taken for the program's own. */
    bool has_gone = (work->was_known[0] && !SIDE(copy, src).memory) || (work->was_known[1] && !SIDE(copy, dst).memory);
    if (!has_gone && is_worth_moving(copy->WidthInBytes * copy->Height * copy->Depth))
        copy_rows(copy, work->bytes, false);
}

/* Pageable memory is read or written before the call returns. Beyond that, only a blocking copy that has an end on the
 * host waits. */
CUresult submit_copy(CUDA_MEMCPY3D copy, CUstream handle, enum waiting waiting)
{
    struct stream *stream;
    struct work work;
    ENTER(INIT);
    TRY(open_stream(&stream, handle));
    if (is_empty(&copy))
        return CUDA_SUCCESS;
    CUgraphNodeParams given = {.type = CU_GRAPH_NODE_TYPE_MEMCPY, .memcpy = {.copyCtx = (CUcontext)stream->context, .copyParams = copy}};
    if (waiting == BLOCKING)
        TRY(refuse_capture(stream));
    if (stream->capture)
        return capture_node(stream, &given, NULL);
    TRY(make_work(&work, &given, stream->context, NULL));
    struct copy_side to = SIDE(&copy, dst), from = SIDE(&copy, src);
    uint64_t size = copy.WidthInBytes * copy.Height * copy.Depth;
    bool waits = (waiting == BLOCKING && (is_host(to) || is_host(from))) || is_pageable(to) || (is_host(to) && is_host(from)) ||
                 (is_pageable(from) && size > MOST_STAGED);
    if (is_pageable(from) && !waits)
        copy_rows(&copy, work.bytes = zeroed(work.size = size), true);
    struct task *task = next_task(stream);
    task->work = work;
    task->references++;
    CUresult result = queue_task(stream, task) ?: waits ? wait_for(task) : CUDA_SUCCESS;
    drop_task(task);
    return result;
}
