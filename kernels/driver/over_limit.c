/* Asks for more than the hook's memory limit, in one allocation, by every path. */
#include "ways.h"

/* Whether the allocation was granted, and so is to be freed. */
static int granted(CUresult result)
{
    probe_fact("over the limit", (int)result);
    return !result;
}

static void ask(struct piece piece)
{
    if (granted(allocate(&piece)))
        give_back(piece);
}

#define TOO_MUCH(name, path) static void name(void) { ask((struct piece){.way = path, .size = too_much()}); }
TOO_MUCH(plain, PLAIN)
TOO_MUCH(async, ASYNC)
TOO_MUCH(async_per_thread, PER_THREAD)
TOO_MUCH(pool, POOL)
TOO_MUCH(pool_per_thread, POOL_PER_THREAD)
TOO_MUCH(virtual_memory, VIRTUAL)
TOO_MUCH(flat_array, FLAT_ARRAY)
TOO_MUCH(array, DEEP_ARRAY)
TOO_MUCH(mipmapped_array, MIPMAP)
TOO_MUCH(graph_node, GRAPH_NODE)
TOO_MUCH(added_node, ADDED_NODE)
TOO_MUCH(added_node_v2, ADDED_NODE_V2)
TOO_MUCH(captured, CAPTURED)
TOO_MUCH(pitched, PITCHED)

/* A size that is small once it is cut to 32 bits. */
static void past_32_bits(void)
{
    ask((struct piece){.size = (((too_much() >> 32) + 1) << 32) + 2 * MIB});
}

static void managed(void)
{
    CUdeviceptr memory;
    size_t size = too_much();
    if (granted(cuMemAllocManaged(&memory, size, 1)))
        cuMemFree_v2(memory);
}

static void device_heap(void)
{
    granted(use_heap(too_much()));
}

STEPS({"plain", plain}, {"plain-past-4gib", past_32_bits}, {"pitched", pitched}, {"managed", managed}, {"async", async},
      {"async-per-thread", async_per_thread}, {"pool", pool}, {"pool-per-thread", pool_per_thread},
      {"virtual", virtual_memory}, {"array", array}, {"array-2d", flat_array}, {"mipmapped-array", mipmapped_array},
      {"graph-node", graph_node}, {"added-node", added_node}, {"added-node-v2", added_node_v2}, {"captured", captured},
      {"device-heap", device_heap})
