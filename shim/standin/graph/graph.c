/* A graph's shape: its nodes and edges. */
#include "graph.h"

static void remove_edge(struct edge *edge)
{
    list_remove(&edge->from->outward, edge);
    list_remove(&edge->to->inward, edge);
    free(edge);
}

void end_node(void *object)
{
    struct node_of_graph *node = object;
    for (struct list **edges = (struct list *[]){&node->inward, &node->outward, NULL}; *edges; list_clear(*edges++))
        while ((*edges)->count)
            remove_edge((*edges)->items[(*edges)->count - 1]);
    EACH(graph, body, node->bodies)
        destroy(body);
    list_clear(&node->bodies);
    clear_work(&node->work);
    free(node->attributes);
    if (node->memory)
        drop_graph_memory(node->memory);
}

static void end_graph(void *object)
{
    struct graph *graph = object;
    destroy_owned(graph);
    EACH(object, condition, graph->conditions)
        destroy(condition);
    EACH(object, user_object, graph->user_objects)
        release_user_object(user_object);
    list_clear(&graph->conditions);
    list_clear(&graph->user_objects);
}

struct graph *new_graph(void)
{
    return CREATE(graph, GRAPH, NULL, end_graph);
}

CUresult add_edge(struct node_of_graph *from, struct node_of_graph *to, const CUgraphEdgeData *data)
{
    bool is_plain = !data || !(data->from_port | data->to_port | data->type);
    REQUIRE(is_plain || (from->attributes && (!data->type || to->attributes) && !data->to_port), INVALID_VALUE); /* of kernels only */
    struct edge *edge = copy_of(&(struct edge){from, to, data ? *data : (CUgraphEdgeData){0}}, sizeof *edge);
    list_add(&from->outward, edge);
    list_add(&to->inward, edge);
    return CUDA_SUCCESS;
}

struct graph *clone_graph(const struct graph *graph)
{
    struct graph *clone = new_graph();
    clone->origin = graph->head.id;
    EACH_NODE(node, graph) {
        struct node_of_graph *copy = CREATE(node_of_graph, NODE, clone, end_node);
        *copy = (struct node_of_graph){.head = copy->head, .work = copy_work(&node->work), .memory = node->memory, .origin = node->head.id,
                                       .attributes = copy_of(node->attributes, sizeof *node->attributes), .condition = node->condition};
        if (copy->memory)
            copy->memory->references++;
        EACH(graph, body, node->bodies) {
            list_add(&copy->bodies, clone_graph(body));
            ((struct graph *)copy->bodies.items[copy->bodies.count - 1])->is_embedded = true;
        }
        node->waits = clone->head.owned.count - 1;
    }
    EACH_NODE(node, graph)
        EACH(edge, edge, node->inward)
            add_edge(clone->head.owned.items[edge->from->waits], clone->head.owned.items[edge->to->waits], &edge->data);
    EACH(object, user_object, graph->user_objects) {
        retain_user_object(user_object);
        list_add(&clone->user_objects, user_object);
    }
    return clone;
}

bool has_node_of(const struct graph *graph, CUgraphNodeType type)
{
    EACH_NODE(node, graph) {
        if (node->work.given.type == type)
            return true;
        EACH(graph, body, node->bodies)
            if (has_node_of(body, type))
                return true;
    }
    return false;
}

bool has_memory_nodes(const struct graph *graph)
{
    return has_node_of(graph, CU_GRAPH_NODE_TYPE_MEM_ALLOC) || has_node_of(graph, CU_GRAPH_NODE_TYPE_MEM_FREE);
}

struct list sorted_nodes(const struct graph *graph)
{
    struct list sorted = {0};
    EACH_NODE(node, graph)
        if (!(node->waits = node->inward.count))
            list_add(&sorted, node);
    for (size_t index = 0; index < sorted.count; index++)
        EACH(edge, edge, ((struct node_of_graph *)sorted.items[index])->outward)
            if (!--edge->to->waits)
                list_add(&sorted, edge->to);
    return sorted;
}

/* They are distinct nodes of this graph. */
CUresult check_tails(const struct graph *graph, const CUgraphNode *nodes, size_t count)
{
    REQUIRE(nodes || !count, INVALID_VALUE);
    for (size_t index = 0; index < count; index++) {
        FIND(object, node, nodes[index], NODE, INVALID_VALUE);
        REQUIRE(node->owner == graph && list_index((struct list){(void **)nodes, index}, node) == index, INVALID_VALUE);
    }
    return CUDA_SUCCESS;
}

MODEL(cuGraphCreate)(CUgraph *graph, unsigned flags)
{
    ENTER(INIT);
    REQUIRE(graph && !flags, INVALID_VALUE);
    ANSWER(graph, (CUgraph)new_graph());
}

MODEL(cuGraphDestroy)(CUgraph handle)
{
    GRAPH(graph, handle);
    REQUIRE(!graph->is_embedded, INVALID_VALUE);
    REQUIRE(!graph->is_captured, ILLEGAL_STATE);
    destroy(graph);
    return CUDA_SUCCESS;
}

MODEL(cuGraphClone)(CUgraph *clone, CUgraph handle)
{
    GRAPH(graph, handle);
    REQUIRE(clone, INVALID_VALUE);
    REQUIRE(!has_memory_nodes(graph) && !has_node_of(graph, CU_GRAPH_NODE_TYPE_CONDITIONAL), NOT_SUPPORTED);
    ANSWER(clone, (CUgraph)clone_graph(graph));
}

MODEL(cuGraphNodeFindInClone)(CUgraphNode *found, CUgraphNode handle, CUgraph given)
{
    NODE(original, handle);
    FIND(graph, clone, given, GRAPH, INVALID_VALUE);
    EACH_NODE(node, clone)
        if (node->origin == original->head.id)
            ANSWER(found, (CUgraphNode)node);
    return CUDA_ERROR_INVALID_VALUE;
}

MODEL(cuGraphDestroyNode)(CUgraphNode handle)
{
    NODE(node, handle);
    REQUIRE(!has_memory_nodes(node->head.owner), NOT_SUPPORTED);
    REQUIRE(!((struct graph *)node->head.owner)->is_captured, ILLEGAL_STATE);
    destroy(node);
    return CUDA_SUCCESS;
}

static struct edge *edge_between(const struct node_of_graph *from, const void *to, const CUgraphEdgeData *data)
{
    EACH(edge, edge, from->outward)
        if (edge->to == to && (!data || !memcmp(&edge->data, data, sizeof *data)))
            return edge;
    return NULL;
}

static CUresult change_edges(CUgraph handle, const CUgraphNode *from, const CUgraphNode *to, const CUgraphEdgeData *data, size_t count, bool adding)
{
    GRAPH(graph, handle);
    REQUIRE((from && to) || !count, INVALID_VALUE);
    REQUIRE(adding || !count || !has_memory_nodes(graph), NOT_SUPPORTED);
    for (size_t index = 0; index < count; index++) {
        TRY(check_tails(graph, (CUgraphNode[]){from[index], to[index]}, 2));
        struct node_of_graph *source = (void *)from[index];
        struct edge *edge = edge_between(source, to[index], adding || !data ? NULL : &data[index]);
        REQUIRE(adding == !edge, INVALID_VALUE);
        if (adding)
            TRY(add_edge(source, (void *)to[index], data ? &data[index] : NULL));
        else
            remove_edge(edge);
    }
    return CUDA_SUCCESS;
}

#define CHANGE(name, adding)                                                                                                      \
    MODEL(name##_v2)(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, const CUgraphEdgeData *data, size_t count)    \
    {                                                                                                                             \
        return change_edges(graph, from, to, data, count, adding);                                                                \
    }                                                                                                                             \
    MODEL(name)(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t count)                                      \
    {                                                                                                                             \
        return change_edges(graph, from, to, NULL, count, adding);                                                                \
    }
CHANGE(cuGraphAddDependencies, true)
CHANGE(cuGraphRemoveDependencies, false)

/* With no room it counts. Otherwise it fills the room, with nulls if there are too few. */
static CUresult list_nodes(struct list nodes, CUgraphNode *room, size_t *count)
{
    REQUIRE(count && (!room || *count), INVALID_VALUE);
    for (size_t index = 0; room && index < *count; index++)
        room[index] = index < nodes.count ? nodes.items[index] : NULL;
    ANSWER(count, room ? MIN(*count, nodes.count) : nodes.count);
}

MODEL(cuGraphGetNodes)(CUgraph handle, CUgraphNode *nodes, size_t *count)
{
    GRAPH(graph, handle);
    return list_nodes(graph->head.owned, nodes, count);
}

MODEL(cuGraphGetRootNodes)(CUgraph handle, CUgraphNode *nodes, size_t *count)
{
    GRAPH(graph, handle);
    struct list roots = {0};
    EACH_NODE(node, graph)
        if (!node->inward.count)
            list_insert(&roots, 0, node);
    CUresult result = list_nodes(roots, nodes, count);
    list_clear(&roots);
    return result;
}

static CUresult list_edges(struct list edges, CUgraphNode *from, CUgraphNode *to, CUgraphEdgeData *data, size_t *count)
{
    static const struct edge none;
    REQUIRE(count && (from || to || !data), INVALID_VALUE);
    for (size_t index = 0; (from || to) && index < *count; index++) {
        const struct edge *edge = index < edges.count ? edges.items[index] : &none;
        REQUIRE(data || !memcmp(&edge->data, &none.data, sizeof none.data), LOSSY_QUERY);
        GIVE(from ? from + index : NULL, (CUgraphNode)edge->from);
        GIVE(to ? to + index : NULL, (CUgraphNode)edge->to);
        GIVE(data ? data + index : NULL, edge->data);
    }
    ANSWER(count, from || to ? MIN(*count, edges.count) : edges.count);
}

MODEL(cuGraphGetEdges_v2)(CUgraph handle, CUgraphNode *from, CUgraphNode *to, CUgraphEdgeData *data, size_t *count)
{
    GRAPH(graph, handle);
    REQUIRE(!from == !to, INVALID_VALUE);
    struct list edges = {0};
    EACH_NODE(node, graph)
        EACH(edge, edge, node->outward)
            list_add(&edges, edge);
    CUresult result = list_edges(edges, from, to, data, count);
    list_clear(&edges);
    return result;
}

MODEL(cuGraphGetEdges)(CUgraph graph, CUgraphNode *from, CUgraphNode *to, size_t *count)
{
    return standin_cuGraphGetEdges_v2(graph, from, to, NULL, count);
}

#define NEIGHBOURS(name, edges, from, to)                                                            \
    MODEL(name##_v2)(CUgraphNode handle, CUgraphNode *nodes, CUgraphEdgeData *data, size_t *count)   \
    {                                                                                                \
        NODE(node, handle);                                                                          \
        return list_edges(node->edges, from, to, data, count);                                       \
    }                                                                                                \
    MODEL(name)(CUgraphNode node, CUgraphNode *nodes, size_t *count)                                 \
    {                                                                                                \
        return standin_##name##_v2(node, nodes, NULL, count);                                        \
    }
NEIGHBOURS(cuGraphNodeGetDependencies, inward, nodes, NULL)
NEIGHBOURS(cuGraphNodeGetDependentNodes, outward, NULL, nodes)
