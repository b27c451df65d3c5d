/* Memory counts until the device has it back, and no longer, whichever call frees it. */
#include "fills.h"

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
    size_t half = count / 2;
    if (half)
        OK(cuMemUnmap(range, half * size));
    size_t beside_half = measured_room() + (count - half) * size;
    for (size_t index = half; index < count; index++)
        OK(cuMemUnmap(range + index * size, size));
    OK(cuMemAddressFree(range, MOST_PIECES * size));
    expect_within(held, "memory that is released and still mapped", "over-limit");
    expect_within(beside_half, "plain memory beside mappings whose neighbours were unmapped", "over-limit");
    expect_granted(beside_half, room, "plain memory, once several mappings were unmapped in one call");
    expect_granted(measured_room(), room, "plain memory, once the rest was unmapped");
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
    keep_up_to(model.pool, UINT64_MAX);
    give_all_back(pieces, take_all(pieces, model));
    unsigned again = take_all(pieces, model);
    give_all_back(pieces, again);
    unsigned count = take_all(pieces, (struct piece){.size = part()});
    size_t held = held_since(before, 0);
    give_all_back(pieces, count);
    keep_up_to(model.pool, 0);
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

static int is_granted(enum way way, size_t size)
{
    struct piece piece = {.way = way, .size = size};
    if (take(&piece))
        give_back(piece);
    return !piece.result;
}

/* One pool is then destroyed, and the other trimmed. A hook may count what they keep, or trim them to make room. */
static void kept_by_two_pools(void)
{
    size_t room = begin(POOL), before = probe_used_memory(), size = in_granules(room / 3);
    CUmemoryPool pools[] = {new_pool(), new_pool()};
    int counts_virtual = is_counted(VIRTUAL);
    for (int turn = 0; turn < 4; turn++)
        keep_up_to(pools[turn % 2], turn < 2 ? size : UINT64_MAX);
    for (int index = 0; index < 2; index++) {
        struct piece piece = {.way = POOL, .size = size, .pool = pools[index]};
        if (take(&piece))
            give_back(piece);
    }
    for (int standing = 2; standing; standing--) {
        struct piece pieces[MOST_PIECES];
        unsigned count = take_all(pieces, (struct piece){.size = part()});
        size_t held = held_since(before, 0);
        give_all_back(pieces, count);
        expect_within(held, "plain memory beside what two pools keep", "over-limit");
        expect_granted(count * part(), room - standing * size, "plain memory beside pools that keep some, or were destroyed");
        OK(standing == 2 ? cuMemPoolDestroy(pools[0]) : cuMemPoolTrimTo(pools[1], 0));
    }
    size = in_granules(room / 8 * 7);
    if (counts_virtual && !is_granted(VIRTUAL, size))
        expect_granted(0, size, "physical memory, once the pools were trimmed");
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

static void freed_in_graph(enum way way)
{
    size_t room = begin(way);
    struct piece piece = {.way = way, .size = in_granules(room / 2)};
    CUgraph graph;
    CUgraphNode node;
    if (!take(&piece))
        return;
    CUgraphNodeParams given = {.type = CU_GRAPH_NODE_TYPE_MEM_FREE, .free = {piece.handle}};
    OK(cuGraphCreate(&graph, 0));
    OK(run_once(graph, way == GRAPH_NODE ? cuGraphAddMemFreeNode(&node, graph, NULL, 0, piece.handle)
                                         : cuGraphAddNode(&node, graph, NULL, 0, &given)));
    OK(cuDeviceGraphMemTrim(0));
    expect_granted(measured_room(), room, "plain memory, after a graph's node has freed");
}

static void freed_by_node(void) { freed_in_graph(GRAPH_NODE); }
static void freed_by_added_node(void) { freed_in_graph(ADDED_NODE); }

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

/* A table of fixed size is full by the time that a large piece comes. */
static void beside_thousands(void)
{
    static CUdeviceptr crumbs[4200];
    size_t room = begin(PLAIN), count = 0;
    for (double end = seconds_now() + 2; count < COUNT_OF(crumbs) && seconds_now() < end && !cuMemAlloc_v2(&crumbs[count], PITCH);)
        count++;
    struct piece piece = {.size = in_granules(room / 2)};
    size_t held = take(&piece) ? piece.size + measured_room() : 0;
    if (held)
        give_back(piece);
    while (count)
        OK(cuMemFree_v2(crumbs[--count]));
    expect_within(held, "plain memory beside thousands of small allocations", "over-limit");
    expect_granted(measured_room(), room, "plain memory, after thousands of allocations were live at once");
}

static void other_context(void)
{
    struct piece piece = {.size = in_granules(begin(PLAIN) / 2)};
    CUcontext other;
    if (!take(&piece))
        return;
    if (cuCtxCreate_v2(&other, 0, 0))
        probe_skip("there is no room for a second context");
    OK(cuCtxDestroy_v2(other));
    start();
    size_t left = measured_room();
    give_back(piece);
    expect_within(left + piece.size, "plain memory, after another context was destroyed", "over-limit");
}

/* The heap's size is set twice, and counts once. A hook may look at it then, or at the launch that takes it. */
static void heap(void)
{
    size_t room = begin(PLAIN), size = in_granules(room / 3);
    if (is_limited() && !cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, too_much()))
        probe_skip("the heap's size is not held to the limit when it is set");
    if (cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, size) || use_heap(size))
        return expect_granted(0, size, "a device heap");
    size_t left = measured_room();
    expect_within(left + size, "plain memory beside the device heap", "over-limit");
    expect_granted(left + size, room, "plain memory beside the device heap");
}

STEPS({"released-while-mapped", released_while_mapped}, {"retained-handle", retained_handle}, {"kept-by-pool", kept_by_pool},
      {"kept-by-default-pool", kept_by_default_pool}, {"kept-by-two-pools", kept_by_two_pools},
      {"plain-freed-async", plain_freed_async}, {"async-freed-plain", async_freed_plain}, {"pool-freed-plain", pool_freed_plain},
      {"async-freed-per-thread", async_freed_per_thread}, {"graph-freed-async", graph_freed_async}, {"freed-by-node", freed_by_node},
      {"freed-by-added-node", freed_by_added_node}, {"failed-free", failed_free}, {"beside-thousands", beside_thousands},
      {"other-context", other_context}, {"heap", heap})
