/* Fills the limit in each way and shape. The device must hold no more than the limit, and not much less. */
#include <stdio.h>

#include "fills.h"

enum { LAYERED = 1 };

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
    size_t due = begin(MIPMAP) / 2;
    for (piece.levels = 2; piece.levels <= 6; piece.levels += 4)
        fill(piece, due, piece.levels == 2 ? "mipmaps with two levels" : "mipmaps with six levels");
}

/* Allocates until it is refused, has `most` bytes, or can keep no more addresses. Returns what the device held then. */
static size_t held_in_crumbs(size_t size, size_t each_takes, size_t most)
{
    static CUdeviceptr held[4096];
    size_t count = 0, before = probe_used_memory();
    while (count < COUNT_OF(held) && count * each_takes < most && !cuMemAlloc_v2(&held[count], size))
        count++;
    size_t taken = held_since(before, count * each_takes);
    while (count)
        OK(cuMemFree_v2(held[--count]));
    return taken;
}

/* Each of these takes a whole granule. */
static void odd_sizes(void)
{
    begin(PLAIN);
    expect_within(held_in_crumbs(MIB + 1, 2 * MIB, MOST_PIECES * part()), "allocations of just over 1 MiB", NULL);
}

/* Two of these share a granule. The rest of the room is taken first, so that a few hundred fill it. */
static void small_sizes(void)
{
    size_t room = begin(PLAIN), left = 8 * part() < room ? 8 * part() : room;
    struct piece rest = {.size = room - left + 2 * MIB};
    if (left > 4096 * MIB || !take(&rest))
        probe_skip("the limit is too large to fill with small allocations");
    size_t held = held_in_crumbs(MIB, MIB, left);
    give_back(rest);
    expect_granted(held, left, "allocations of 1 MiB");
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

STEPS({"overhead", overhead}, {"plain", plain}, {"async", async}, {"per-thread", per_thread}, {"pool", pool},
      {"pool-per-thread", pool_per_thread}, {"virtual", virtual_memory}, {"mipmap", mipmap}, {"graph-node", graph_node},
      {"added-node", added_node}, {"added-node-v2", added_node_v2}, {"captured", captured}, {"narrow-pitch", narrow_pitch},
      {"formats-2d", formats_2d}, {"formats-3d", formats_3d}, {"no-depth", no_depth}, {"layers", layers},
      {"mipmap-levels", mipmap_levels}, {"odd-sizes", odd_sizes}, {"small-sizes", small_sizes},
      {"host-location", host_location}, {"no-context", no_context})
