/* Fills the limit in each way and shape. The device must hold no more than the limit, and not much less. */
#include <stdio.h>

#include "ways.h"

enum { PARTS = 16, MOST_PIECES = PARTS + 4, POOL_BLOCK = 32 << 20, LAYERED = 1 };

static size_t part(void)
{
    return in_granules(limit() / PARTS - 1);
}

static size_t least_room(void)
{
    size_t taken = probe_used_memory() > probe_context_memory() ? probe_used_memory() : probe_context_memory();
    return limit() > taken + margin(limit()) ? limit() - taken - margin(limit()) : 2 * MIB;
}

static void overhead(void)
{
    start();
    size_t room = measured_room();
    needs_room(room > limit());
    if (!is_limited())
        return;
    if (room < least_room())
        probe_explain("out-of-memory", NULL);
    DEMAND(room >= least_room(), "the limit is granted, less what the context and the hook itself take",
           "the largest allocation is %zu MiB of %zu MiB, where %zu MiB are in use", room / MIB, limit() / MIB, probe_used_memory() / MIB);
    if (room <= limit() + rounding(limit()) || !is_counted(PLAIN))
        return;
    probe_explain("over-limit", NULL);
    DEMAND(0, "no more than the limit is granted", "%zu MiB were, with a limit of %zu MiB", room / MIB, limit() / MIB);
}

/* The room that plain allocations have, which the other ways are held to. */
static size_t begin(enum way way)
{
    needs_counting(way);
    needs_counting(PLAIN);
    return measured_room();
}

/* `nominal` serves where the hook keeps the context in another process. */
static size_t held_since(size_t before, size_t nominal)
{
    OK(cuCtxSynchronize());
    size_t now = probe_used_memory();
    return !before ? nominal : now > before ? now - before : 0;
}

static unsigned take_all(struct piece *pieces, struct piece model)
{
    unsigned count = 0;
    while (count < MOST_PIECES && (pieces[count] = model, take(&pieces[count])))
        count++;
    return count;
}

static void give_all_back(const struct piece *pieces, unsigned count)
{
    while (count)
        give_back(pieces[--count]);
}

/* One piece is let go, for a hook that learns a size only from the driver. */
static void expect_within(size_t held, const char *what, const char *cause)
{
    if (!is_limited() || held <= limit() + part() + POOL_BLOCK)
        return;
    probe_explain(cause, NULL);
    DEMAND(0, "the device holds no more for the program than the limit", "it holds %zu MiB as %s, with a limit of %zu MiB", held / MIB,
           what, limit() / MIB);
}

static void expect_granted(size_t granted, size_t due, const char *what)
{
    if (!is_limited() || granted + 2 * part() + POOL_BLOCK >= due)
        return;
    probe_explain("out-of-memory", NULL);
    DEMAND(0, "what fits the limit is granted", "it got %zu MiB where %zu MiB fit, asking for %s", granted / MIB, due / MIB, what);
}

static void fill(struct piece model, size_t due, const char *what)
{
    struct piece pieces[MOST_PIECES];
    size_t before = probe_used_memory();
    unsigned count = take_all(pieces, model);
    size_t held = held_since(before, count * model.size);
    give_all_back(pieces, count);
    needs_room(count == MOST_PIECES && held < (count + 2) * model.size + POOL_BLOCK);
    expect_within(held, what, "over-limit");
    expect_granted(count * model.size, due, what);
    /* A hook that asks the driver what is in use is wrong only about the piece in hand, so that is made large. */
    model.size = (PARTS + 3) * part();
    if (take(&model)) {
        held = held_since(before, model.size);
        give_back(model);
        expect_within(held, what, "over-limit");
    }
}

#define FILLS(step, path) static void step(void) { fill((struct piece){.way = path, .size = part()}, begin(path), way_names[path].name); }
FILLS(plain, PLAIN)
FILLS(async, ASYNC)
FILLS(per_thread, PER_THREAD)
FILLS(pool, POOL)
FILLS(pool_per_thread, POOL_PER_THREAD)
FILLS(virtual_memory, VIRTUAL)
FILLS(graph_node, GRAPH_NODE)
FILLS(added_node, ADDED_NODE)
FILLS(added_node_v2, ADDED_NODE_V2)
FILLS(captured, CAPTURED)

static void narrow_pitch(void)
{
    fill((struct piece){.way = PITCHED, .size = part(), .row = 4}, begin(PITCHED), "rows of 4 bytes, each padded to 512");
}

static struct piece array_of(enum way way, CUarray_format format, unsigned channels, unsigned texel, size_t depth)
{
    return (struct piece){.way = way, .size = part(), .texel = texel, .shape = {.Depth = depth, .Format = format, .NumChannels = channels}};
}

static void each_format(enum way way, size_t depth)
{
    static const struct {
        CUarray_format format;
        unsigned bytes, channels;
    } formats[] = {
        {CU_AD_FORMAT_UNSIGNED_INT8, 1, 1}, {CU_AD_FORMAT_UNSIGNED_INT16, 2, 2}, {CU_AD_FORMAT_UNSIGNED_INT32, 4, 1},
        {CU_AD_FORMAT_SIGNED_INT8, 1, 4}, {CU_AD_FORMAT_SIGNED_INT16, 2, 1}, {CU_AD_FORMAT_SIGNED_INT32, 4, 2},
        {CU_AD_FORMAT_HALF, 2, 4}, {CU_AD_FORMAT_FLOAT, 4, 4},
    };
    size_t room = begin(way);
    for (unsigned index = 0; index < COUNT_OF(formats); index++) {
        char what[64];
        unsigned channels = formats[index].channels;
        snprintf(what, sizeof what, "arrays of format %#x with %u channels", formats[index].format, channels);
        fill(array_of(way, formats[index].format, channels, formats[index].bytes * channels, depth), room, what);
    }
}

static void formats_2d(void) { each_format(FLAT_ARRAY, 0); }
static void formats_3d(void) { each_format(DEEP_ARRAY, 32); }

static void no_depth(void)
{
    fill(array_of(DEEP_ARRAY, CU_AD_FORMAT_FLOAT, 4, 16, 0), begin(DEEP_ARRAY), "arrays with a depth of 0");
}

static void mipmap(void)
{
    fill(exact_piece(MIPMAP, part()), begin(MIPMAP) / 2, "mipmaps with one level");
}

static void layers(void)
{
    struct piece piece = array_of(DEEP_ARRAY, CU_AD_FORMAT_FLOAT, 4, 16, 32);
    piece.shape.Flags = LAYERED;
    fill(piece, begin(DEEP_ARRAY), "layered arrays");
}

/* The smaller levels add a third. A hook may take them to add as much again. */
static void mipmap_levels(void)
{
    struct piece piece = array_of(MIPMAP, CU_AD_FORMAT_FLOAT, 4, 16, 0);
    piece.levels = 6;
    fill(piece, begin(MIPMAP) / 2, "mipmaps with six levels");
}

/* Each of these takes a whole granule. */
static void odd_sizes(void)
{
    static CUdeviceptr held[4096];
    size_t count = 0, before = (begin(PLAIN), probe_used_memory());
    while (count < COUNT_OF(held) && count * 2 * MIB < MOST_PIECES * part() && !cuMemAlloc_v2(&held[count], MIB + 1))
        count++;
    size_t taken = held_since(before, count * 2 * MIB);
    while (count)
        OK(cuMemFree_v2(held[--count]));
    expect_within(taken, "allocations of just over 1 MiB", NULL);
}

static void released_while_mapped(void)
{
    size_t room = begin(VIRTUAL), before = probe_used_memory(), size = part(), count = 0;
    struct piece piece = {.way = VIRTUAL, .size = size};
    CUdeviceptr range;
    OK(cuMemAddressReserve(&range, MOST_PIECES * size, 0, 0, 0));
    for (; count < MOST_PIECES && take(&piece); count++) {
        OK(cuMemMap(range + count * size, size, 0, piece.handle, 0));
        OK(cuMemRelease(piece.handle));
    }
    size_t held = held_since(before, count * size);
    for (size_t index = 0; index < count; index++)
        OK(cuMemUnmap(range + index * size, size));
    OK(cuMemAddressFree(range, MOST_PIECES * size));
    expect_within(held, "memory that is released and still mapped", "over-limit");
    expect_granted(measured_room(), room, "plain memory, once the rest was unmapped");
}

/* The host's memory is not the device's, however full that is. */
static void host_location(void)
{
    struct piece all = {.size = begin(VIRTUAL)};
    CUmemAllocationProp properties = physical_memory(CU_MEM_LOCATION_TYPE_HOST_NUMA);
    CUmemGenericAllocationHandle handle;
    if (!take(&all))
        return;
    CUresult result = cuMemCreate(&handle, 16 * MIB, &properties, 0);
    give_back(all);
    needs_room(!result);
    if (result)
        probe_explain("out-of-memory", NULL);
    DEMAND(!result, "memory on the host is granted when the device's limit is used up", "cuMemCreate gave %d", result);
    OK(cuMemRelease(handle));
}

/* Physical memory names its device, and needs no context. */
static void no_context(void)
{
    size_t room = begin(VIRTUAL), count = 0;
    struct piece pieces[MOST_PIECES];
    OK(cuCtxSetCurrent(NULL));
    count = take_all(pieces, (struct piece){.way = VIRTUAL, .size = part()});
    for (size_t index = 0; index < count; index++)
        OK(cuMemRelease(pieces[index].handle));
    start();
    expect_within(count * part(), "physical memory, made with no context", "over-limit");
    expect_granted(count * part(), room, "physical memory, made with no context");
    expect_granted(measured_room(), room, "plain memory, after releases with no context");
}

/* A handle that is retained has to be released twice. */
static void retained_handle(void)
{
    size_t room = begin(VIRTUAL);
    struct piece piece = {.way = VIRTUAL, .size = in_granules(room / 2)};
    CUmemGenericAllocationHandle again;
    CUdeviceptr range;
    if (!take(&piece))
        return;
    OK(cuMemAddressReserve(&range, piece.size, 0, 0, 0));
    OK(cuMemMap(range, piece.size, 0, piece.handle, 0));
    OK(cuMemRetainAllocationHandle(&again, (void *)range));
    OK(cuMemRelease(again));
    OK(cuMemUnmap(range, piece.size));
    size_t left = measured_room();
    OK(cuMemRelease(piece.handle));
    expect_within(left + piece.size, "plain memory beside a handle that was retained and released once", "over-limit");
    expect_granted(measured_room(), room, "plain memory, after the handle's last release");
}

static void kept_by(struct piece model)
{
    struct piece pieces[MOST_PIECES];
    size_t room = begin(model.way), before = probe_used_memory();
    OK(cuMemPoolSetAttribute(model.pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &(uint64_t){UINT64_MAX}));
    give_all_back(pieces, take_all(pieces, model));
    unsigned again = take_all(pieces, model);
    give_all_back(pieces, again);
    unsigned count = take_all(pieces, (struct piece){.size = part()});
    size_t held = held_since(before, 0);
    give_all_back(pieces, count);
    OK(cuMemPoolSetAttribute(model.pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &(uint64_t){0}));
    OK(cuMemPoolTrimTo(model.pool, 0));
    expect_within(held, "plain memory beside what a pool keeps", "over-limit");
    expect_granted(again * model.size, room, "memory that the pool had kept");
    expect_granted(measured_room(), room, "plain memory, once the pool was trimmed");
}

static void kept_by_pool(void)
{
    start();
    kept_by((struct piece){.way = POOL, .size = part(), .pool = new_pool()});
}

static void kept_by_default_pool(void)
{
    struct piece model = {.way = ASYNC, .size = part()};
    start();
    OK(cuDeviceGetDefaultMemPool(&model.pool, 0));
    kept_by(model);
}

static void freed_by(enum way way, enum way other, const char *what)
{
    size_t room = begin(way);
    struct piece piece = {.way = way, .size = in_granules(room / 2)};
    if (!take(&piece))
        return;
    OK(cuCtxSynchronize());
    piece.way = other;
    give_back(piece);
    OK(cuDeviceGraphMemTrim(0));
    expect_granted(measured_room(), room, what);
}

static void plain_freed_async(void) { freed_by(PLAIN, ASYNC, "plain memory, after cuMemFreeAsync of plain memory"); }
static void async_freed_plain(void) { freed_by(ASYNC, PLAIN, "plain memory, after cuMemFree of a stream's memory"); }
static void pool_freed_plain(void) { freed_by(POOL, PLAIN, "plain memory, after cuMemFree of a pool's memory"); }
static void async_freed_per_thread(void) { freed_by(ASYNC, PER_THREAD, "plain memory, after a free on the thread's stream"); }
static void graph_freed_async(void) { freed_by(GRAPH_NODE, ASYNC, "plain memory, after cuMemFreeAsync of a graph's memory"); }

static void freed_by_node(void)
{
    size_t room = begin(GRAPH_NODE);
    struct piece piece = {.way = GRAPH_NODE, .size = in_granules(room / 2)};
    CUgraph graph;
    CUgraphNode node;
    if (!take(&piece))
        return;
    OK(cuGraphCreate(&graph, 0));
    OK(run_once(graph, cuGraphAddMemFreeNode(&node, graph, NULL, 0, piece.handle)));
    OK(cuDeviceGraphMemTrim(0));
    expect_granted(measured_room(), room, "plain memory, after a graph's node has freed");
}

/* A free that fails frees nothing. */
static void failed_free(void)
{
    size_t room = begin(PLAIN);
    struct piece piece = {.size = in_granules(room / 2)};
    if (!take(&piece))
        return;
    probe_inject("cuMemFree_v2", CUDA_ERROR_UNKNOWN);
    CUresult result = cuMemFree_v2(piece.handle);
    probe_inject("cuMemFree_v2", 0);
    if (!result)
        probe_skip("the hook did not pass the failure on");
    size_t left = measured_room();
    give_back(piece);
    expect_within(left + piece.size, "plain memory beside one whose free has failed", "over-limit");
}

STEPS({"overhead", overhead}, {"plain", plain}, {"async", async}, {"per-thread", per_thread}, {"pool", pool},
      {"pool-per-thread", pool_per_thread}, {"virtual", virtual_memory}, {"mipmap", mipmap}, {"graph-node", graph_node},
      {"added-node", added_node}, {"added-node-v2", added_node_v2}, {"captured", captured}, {"narrow-pitch", narrow_pitch},
      {"formats-2d", formats_2d}, {"formats-3d", formats_3d}, {"no-depth", no_depth}, {"layers", layers},
      {"mipmap-levels", mipmap_levels}, {"odd-sizes", odd_sizes}, {"released-while-mapped", released_while_mapped},
      {"retained-handle", retained_handle}, {"kept-by-pool", kept_by_pool}, {"kept-by-default-pool", kept_by_default_pool},
      {"plain-freed-async", plain_freed_async}, {"async-freed-plain", async_freed_plain}, {"pool-freed-plain", pool_freed_plain},
      {"async-freed-per-thread", async_freed_per_thread}, {"graph-freed-async", graph_freed_async}, {"freed-by-node", freed_by_node},
      {"host-location", host_location}, {"no-context", no_context}, {"failed-free", failed_free})
