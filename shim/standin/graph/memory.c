/* The memory of graphs. An address is settled when its node is made. A launch leases whole chunks for all of its
 * allocations, which another graph can have once each is freed. The device gets them back only when it is told to trim. */
#include "graph.h"

struct lease {
    uint64_t bytes[MAX_CARDS];
    unsigned holders;
};
static struct {
    uint64_t leased, reserved, high[2];
} accounts[MAX_CARDS];

void drop_graph_memory(void *object)
{
    struct memory *memory = object;
    if (!--memory->references)
        destroy(memory);
}

static bool follows(const struct node_of_graph *node, const struct node_of_graph *earlier, struct list *seen)
{
    EACH(edge, edge, node->inward) {
        if (list_index(*seen, edge->from) < seen->count)
            continue;
        list_add(seen, edge->from);
        if (edge->from == earlier || follows(edge->from, earlier, seen))
            return true;
    }
    return false;
}

/* A graph frees an allocation once, and only after it has made it. */
static bool may_free(const struct node_of_graph *node, const struct memory *memory)
{
    bool may = true;
    EACH_NODE(other, (struct graph *)node->head.owner) {
        struct list seen = {0};
        may &= other->memory != memory || (other->work.given.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC && follows(node, other, &seen));
        list_clear(&seen);
    }
    return may;
}

CUresult adopt_memory(struct node_of_graph *node, CUgraphNodeParams *given)
{
    struct memory *memory = memory_at(given->free.dptr);
    int device;
    REQUIRE(!((struct graph *)node->head.owner)->is_embedded, NOT_SUPPORTED);
    if (given->type == CU_GRAPH_NODE_TYPE_MEM_FREE) {
        REQUIRE(memory && memory->kind == OF_GRAPH && memory->address == given->free.dptr && may_free(node, memory), INVALID_VALUE);
    } else {
        TRY(check_pool_properties(&device, &given->alloc.poolProps));
        REQUIRE(given->alloc.bytesize, INVALID_VALUE);
        REQUIRE(device != NO_DEVICE && !given->alloc.poolProps.handleTypes, NOT_SUPPORTED);
        TRY(allocate(&memory, OF_GRAPH, device, given->alloc.bytesize, NULL));
        node->work.given.alloc.dptr = given->alloc.dptr = memory->address;
    }
    (node->memory = memory)->references++;
    return CUDA_SUCCESS;
}

static void end_lease(struct lease *lease)
{
    if (--lease->holders)
        return;
    for (int device = 0; device < device_count; device++)
        accounts[device].leased -= lease->bytes[device];
    free(lease);
}

/* An allocation that is live has a reference of its own. */
CUresult free_graph_memory(struct memory *memory)
{
    REQUIRE(memory->lease, INVALID_VALUE);
    end_lease(memory->lease);
    memory->lease = NULL;
    drop_graph_memory(memory);
    return CUDA_SUCCESS;
}

CUresult free_graph_memory_after(struct memory *memory, struct stream *stream)
{
    REQUIRE(memory->lease, INVALID_VALUE);
    memory->references++;
    free_graph_memory(memory);
    return after_stream(stream, drop_graph_memory, memory);
}

static bool allocates(const struct node_of_graph *node)
{
    return node->work.given.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC;
}

/* Has the devices keep the most that these nodes hold at once, and says how much that is. */
static CUresult make_room(uint64_t bytes[MAX_CARDS], struct list nodes)
{
    int64_t held[MAX_CARDS] = {0};
    EACH(node_of_graph, node, nodes) {
        int device = node->memory ? node->memory->store->device : 0;
        held[device] += node->memory ? (allocates(node) ? 1 : -1) * (int64_t)round_up(node->memory->size, ALIGNMENT) : 0;
        bytes[device] = MAX(bytes[device], round_up((uint64_t)MAX(held[device], 0), CHUNK));
    }
    for (int device = 0; device < device_count; device++) {
        __typeof__(*accounts) *account = &accounts[device];
        uint64_t wanted = MAX(account->reserved, account->leased + bytes[device]);
        TRY(take_memory(device, wanted - account->reserved));
        account->reserved = wanted;
        for (unsigned mark = 0; mark < 2; mark++)
            account->high[mark] = MAX(account->high[mark], wanted);
    }
    return CUDA_SUCCESS;
}

CUresult reserve_memory(struct list nodes)
{
    return make_room((uint64_t[MAX_CARDS]){0}, nodes);
}

CUresult lease_memory(struct list nodes, bool frees_first)
{
    struct lease own = {.holders = 1};
    EACH(node_of_graph, node, nodes) {
        if (allocates(node) && node->memory->lease && frees_first)
            free_graph_memory(node->memory);
        REQUIRE(!allocates(node) || !node->memory->lease, INVALID_VALUE);
    }
    TRY(make_room(own.bytes, nodes));
    struct lease *lease = copy_of(&own, sizeof own);
    CUresult result = CUDA_SUCCESS;
    for (int device = 0; device < device_count; device++)
        accounts[device].leased += lease->bytes[device];
    EACH(node_of_graph, node, nodes) {
        if (allocates(node))
            node->memory->references++, (node->memory->lease = lease)->holders++;
        else if (node->memory)
            result = result ?: free_graph_memory(node->memory);
    }
    end_lease(lease);
    return result;
}

MODEL(cuDeviceGraphMemTrim)(CUdevice device)
{
    ENTER(INIT);
    REQUIRE_DEVICE(device);
    give_memory(device, accounts[device].reserved - accounts[device].leased);
    accounts[device].reserved = accounts[device].leased;
    return CUDA_SUCCESS;
}

/* A chunk counts as used until it is trimmed. The odd attributes are the high marks. */
MODEL(cuDeviceGetGraphMemAttribute)(CUdevice device, CUgraphMem_attribute attribute, void *value)
{
    ENTER(INIT);
    REQUIRE_DEVICE(device);
    REQUIRE((unsigned)attribute <= CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH, INVALID_VALUE);
    ANSWER((uint64_t *)value, attribute % 2 ? accounts[device].high[attribute / 2] : accounts[device].reserved);
}

MODEL(cuDeviceSetGraphMemAttribute)(CUdevice device, CUgraphMem_attribute attribute, void *value)
{
    ENTER(INIT);
    REQUIRE_DEVICE(device);
    REQUIRE((unsigned)attribute <= CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH && attribute % 2 && value && !*(uint64_t *)value, INVALID_VALUE);
    accounts[device].high[attribute / 2] = accounts[device].reserved;
    return CUDA_SUCCESS;
}
