/* Executable graphs: each has a clone of its graph, which a launch turns into tasks. */
#include "graph.h"

enum { FREE_ON_LAUNCH = 1, UPLOAD = 2, FROM_DEVICE = 4, NODE_PRIORITY = 8 };

struct executable {
    struct object head;
    struct graph *graph, *source;
    uint64_t flags;
    struct task *last; /* its launches follow each other */
};

/* A launch that is under way keeps the graph's memory and user objects. */
static void end_executable(void *object)
{
    struct executable *executable = object;
    struct graph *source = find(executable->source, GRAPH);
    if (source && source->head.id == executable->graph->origin)
        source->executables--;
    if (executable->last && !executable->last->is_done)
        executable->last->then = destroy, executable->last->data = executable->graph;
    else
        destroy(executable->graph);
    drop_task(executable->last);
}

static bool has_cycle(const struct graph *graph)
{
    struct list sorted = sorted_nodes(graph);
    bool found = sorted.count < graph->head.owned.count;
    list_clear(&sorted);
    EACH_NODE(node, graph)
        EACH(graph, body, node->bodies)
            found |= has_cycle(body);
    return found;
}

static CUresult instantiate(CUgraphExec *handle, CUgraph given, uint64_t flags, CUgraphInstantiateResult *why)
{
    *why = CUDA_GRAPH_INSTANTIATE_ERROR;
    ENTER(CONTEXT);
    FIND(graph, graph, given, GRAPH, INVALID_VALUE);
    REQUIRE(handle && flags < 2 * NODE_PRIORITY && (~flags & (FREE_ON_LAUNCH | FROM_DEVICE)), INVALID_VALUE);
    REQUIRE(!graph->is_embedded, NOT_SUPPORTED);
    REQUIRE(!graph->executables || !(has_memory_nodes(graph) || has_node_of(graph, CU_GRAPH_NODE_TYPE_CONDITIONAL)), NOT_SUPPORTED);
    if (has_cycle(graph) || has_unused_condition(graph)) {
        *why = has_cycle(graph) ? CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE : CUDA_GRAPH_INSTANTIATE_CONDITIONAL_HANDLE_UNUSED;
        return CUDA_ERROR_INVALID_VALUE;
    }
    for (CUgraphNodeType type = CU_GRAPH_NODE_TYPE_HOST; flags & FROM_DEVICE && type <= CU_GRAPH_NODE_TYPE_BATCH_MEM_OP; type++) {
        *why = CUDA_GRAPH_INSTANTIATE_NODE_OPERATION_NOT_SUPPORTED;
        REQUIRE(type == CU_GRAPH_NODE_TYPE_GRAPH || !has_node_of(graph, type), INVALID_VALUE);
    }
    REQUIRE(graph->head.owned.count || !(flags & FROM_DEVICE), INVALID_VALUE);
    TRY(unsafe_during_capture());
    struct executable *executable = CREATE(executable, EXECUTABLE, NULL, end_executable);
    executable->graph = clone_graph(executable->source = graph);
    executable->flags = flags & ~(uint64_t)UPLOAD;
    graph->executables++;
    *why = CUDA_GRAPH_INSTANTIATE_SUCCESS;
    ANSWER(handle, (CUgraphExec)executable);
}

MODEL(cuGraphInstantiateWithFlags)(CUgraphExec *handle, CUgraph graph, unsigned long long flags)
{
    return instantiate(flags & UPLOAD ? NULL : handle, graph, flags, &(CUgraphInstantiateResult){0});
}

MODEL(cuGraphInstantiate_v2)(CUgraphExec *handle, CUgraph graph, CUgraphNode *failed, char *log, size_t size)
{
    GIVE(failed, NULL);
    GIVE(size ? log : NULL, 0);
    return standin_cuGraphInstantiateWithFlags(handle, graph, 0);
}
SAME_AS(cuGraphInstantiate, cuGraphInstantiate_v2);

MODEL(cuGraphInstantiateWithParams)(CUgraphExec *handle, CUgraph graph, CUDA_GRAPH_INSTANTIATE_PARAMS *given)
{
    REQUIRE(given, INVALID_VALUE);
    given->hErrNode_out = NULL;
    TRY(instantiate(handle, graph, given->flags, &given->result_out));
    return given->flags & UPLOAD ? standin_cuGraphUpload(*handle, given->hUploadStream) : CUDA_SUCCESS;
}

#define EXECUTABLE(name, handle) ENTER(INIT); FIND(executable, name, handle, EXECUTABLE, INVALID_VALUE)

MODEL(cuGraphExecDestroy)(CUgraphExec executable)
{
    ENTER(INIT);
    TRY(unsafe_during_capture());
    return destroy_handle(executable, EXECUTABLE, CUDA_ERROR_INVALID_VALUE);
}

MODEL(cuGraphExecGetFlags)(CUgraphExec handle, cuuint64_t *flags)
{
    EXECUTABLE(executable, handle);
    ANSWER(flags, executable->flags & ~(uint64_t)NODE_PRIORITY);
}

static struct graph *chosen_body(const struct node_of_graph *node)
{
    const CUgraphNodeParams *given = &node->work.given;
    size_t index = given->type != CU_GRAPH_NODE_TYPE_CONDITIONAL ? 0 : given->conditional.type == CU_GRAPH_COND_TYPE_SWITCH ? node->condition : !node->condition;
    return index < node->bodies.count ? node->bodies.items[index] : NULL;
}

/* Every node that a launch runs, each after those that it follows. */
static void add_nodes(struct list *nodes, const struct graph *graph)
{
    struct list sorted = sorted_nodes(graph);
    EACH(node_of_graph, node, sorted) {
        list_add(nodes, node);
        if (chosen_body(node))
            add_nodes(nodes, chosen_body(node));
    }
    list_clear(&sorted);
}

static CUresult take_memory_for(const struct executable *executable, bool is_launch)
{
    struct list nodes = {0};
    CUresult result = CUDA_SUCCESS;
    add_nodes(&nodes, executable->graph);
    EACH(node_of_graph, node, nodes)
        result = result ?: begin_work(&node->work);
    result = result ?: is_launch ? lease_memory(nodes, executable->flags & FREE_ON_LAUNCH) : reserve_memory(nodes);
    list_clear(&nodes);
    return result;
}

/* Starts a task for each node. `end` is made to follow them all. */
static void start_nodes(const struct graph *graph, struct task *start, struct task *end)
{
    struct list sorted = sorted_nodes(graph);
    follow(end, start);
    EACH(node_of_graph, node, sorted) {
        const CUgraphNodeParams *given = &node->work.given;
        struct task *task = new_task(start->work.context);
        struct event *event = find(given->eventWait.event, EVENT);
        follow(task, start);
        EACH(edge, edge, node->inward)
            follow(task, edge->from->task);
        if (chosen_body(node)) {
            struct task *before = start_task(task);
            start_nodes(chosen_body(node), before, task = new_task(start->work.context));
            drop_task(before);
        } else if (given->type == CU_GRAPH_NODE_TYPE_EVENT_RECORD && event) {
            record_in(event, task);
        } else if (given->type == CU_GRAPH_NODE_TYPE_WAIT_EVENT && event) {
            follow_event(task, event);
        } else if (!node->is_disabled) {
            task->work = copy_work(&node->work);
            task->work.context = task->work.context ?: start->work.context;
        }
        node->task = start_task(task);
        follow(end, node->outward.count ? NULL : task);
    }
    EACH(node_of_graph, node, sorted)
        drop_task(node->task);
    list_clear(&sorted);
}

MODEL(cuGraphLaunch)(CUgraphExec handle, CUstream given)
{
    struct stream *stream;
    EXECUTABLE(executable, handle);
    TRY(open_stream(&stream, given));
    TRY(refuse_capture(stream));
    TRY(take_memory_for(executable, true));
    struct task *start = next_task(stream), *end = new_task(stream->context);
    follow(start, executable->last);
    start_nodes(executable->graph, start_task(start), end);
    drop_task(start);
    keep_task(&executable->last, end);
    return queue_task(stream, end);
}

MODEL(cuGraphUpload)(CUgraphExec handle, CUstream given)
{
    struct stream *stream;
    EXECUTABLE(executable, handle);
    TRY(open_stream(&stream, given));
    TRY(refuse_capture(stream));
    return take_memory_for(executable, false);
}

static struct node_of_graph *copy_in(const struct graph *graph, const struct node_of_graph *original)
{
    EACH_NODE(node, graph) {
        if (node->origin == original->head.id)
            return node;
        EACH(graph, body, node->bodies)
            if (copy_in(body, original))
                return copy_in(body, original);
    }
    return NULL;
}

#define COPY_OF_NODE(name, executable_handle, node_handle)             \
    EXECUTABLE(executable, executable_handle);                         \
    FIND(node_of_graph, original, node_handle, NODE, INVALID_VALUE);   \
    struct node_of_graph *name = copy_in(executable->graph, original); \
    REQUIRE(name, INVALID_VALUE)

static bool is_flat(const CUDA_MEMCPY3D *copy)
{
    return copy->Height == 1 && copy->Depth == 1;
}

/* An update cannot change a context, a copy's kind of memory, or the shape of a fill or a copy that has more than one row. */
static CUgraphExecUpdateResult compare_work(const CUgraphNodeParams *old, const CUgraphNodeParams *new)
{
    if (old->type != new->type)
        return CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED;
    const CUDA_MEMCPY3D *first = &old->memcpy.copyParams, *second = &new->memcpy.copyParams;
    bool is_same = old->type != CU_GRAPH_NODE_TYPE_BATCH_MEM_OP || old->memOp.count == new->memOp.count;
    if (old->type == CU_GRAPH_NODE_TYPE_MEMCPY)
        is_same = (is_flat(first) && is_flat(second)) || (first->WidthInBytes == second->WidthInBytes && first->Height == second->Height && first->Depth == second->Depth);
    if (old->type == CU_GRAPH_NODE_TYPE_MEMCPY)
        is_same &= first->srcMemoryType == second->srcMemoryType && first->dstMemoryType == second->dstMemoryType;
    if (old->type == CU_GRAPH_NODE_TYPE_MEMSET)
        is_same = old->memset.height == new->memset.height &&
                  (old->memset.height == 1 || (old->memset.width == new->memset.width && old->memset.pitch == new->memset.pitch && old->memset.elementSize == new->memset.elementSize));
    return is_same ? CU_GRAPH_EXEC_UPDATE_SUCCESS : CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED;
}

static size_t place_of(const struct node_of_graph *node)
{
    return list_index(((struct object *)node->head.owner)->owned, node);
}

/* Nodes are paired in the order in which they were made. */
static CUgraphExecUpdateResultInfo compare_graphs(const struct graph *old, const struct graph *new)
{
    CUgraphExecUpdateResultInfo found = {CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, NULL, NULL};
    if (old->head.owned.count != new->head.owned.count)
        return found;
    for (size_t index = 0; index < new->head.owned.count; index++) {
        const struct node_of_graph *was = old->head.owned.items[index], *is = new->head.owned.items[index];
        found.errorNode = (CUgraphNode)is;
        if (was->inward.count != is->inward.count)
            return found;
        for (size_t edge = 0; edge < is->inward.count; edge++) {
            found.errorFromNode = (CUgraphNode)((struct edge *)is->inward.items[edge])->from;
            if (place_of(((struct edge *)was->inward.items[edge])->from) != place_of((void *)found.errorFromNode))
                return found;
        }
        found.errorFromNode = NULL;
        CUgraphExecUpdateResult result = compare_work(&was->work.given, &is->work.given);
        if (!result && is->work.context != was->work.context)
            result = is->attributes ? CU_GRAPH_EXEC_UPDATE_ERROR_FUNCTION_CHANGED : CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED;
        if (!result && is->attributes && is->attributes->of[CU_LAUNCH_ATTRIBUTE_COOPERATIVE].cooperative != was->attributes->of[CU_LAUNCH_ATTRIBUTE_COOPERATIVE].cooperative)
            result = CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED;
        if (result || was->bodies.count != is->bodies.count)
            return (CUgraphExecUpdateResultInfo){result ?: CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED, (CUgraphNode)is, NULL};
        for (size_t body = 0; body < is->bodies.count; body++) {
            CUgraphExecUpdateResultInfo inner = compare_graphs(was->bodies.items[body], is->bodies.items[body]);
            if (inner.result)
                return inner;
        }
    }
    return (CUgraphExecUpdateResultInfo){CU_GRAPH_EXEC_UPDATE_SUCCESS, NULL, NULL};
}

/* The nodes keep their origins, and whether they are enabled. */
static void take_work_from(struct graph *old, const struct graph *new)
{
    for (size_t index = 0; index < new->head.owned.count; index++) {
        struct node_of_graph *was = old->head.owned.items[index], *is = new->head.owned.items[index];
        clear_work(&was->work);
        was->work = copy_work(&is->work);
        was->condition = is->condition;
        if (is->memory) {
            is->memory->references++;
            drop_graph_memory(was->memory);
            was->memory = is->memory;
        }
        for (size_t body = 0; body < is->bodies.count; body++)
            take_work_from(was->bodies.items[body], is->bodies.items[body]);
    }
}

MODEL(cuGraphExecUpdate_v2)(CUgraphExec handle, CUgraph given, CUgraphExecUpdateResultInfo *found)
{
    EXECUTABLE(executable, handle);
    FIND(graph, graph, given, GRAPH, INVALID_VALUE);
    REQUIRE(found, INVALID_VALUE);
    *found = compare_graphs(executable->graph, graph);
    REQUIRE(!found->result, GRAPH_EXEC_UPDATE_FAILURE);
    take_work_from(executable->graph, graph);
    return CUDA_SUCCESS;
}

MODEL(cuGraphExecUpdate)(CUgraphExec executable, CUgraph graph, CUgraphNode *failed, CUgraphExecUpdateResult *why)
{
    CUgraphExecUpdateResultInfo found = {CU_GRAPH_EXEC_UPDATE_ERROR, NULL, NULL};
    CUresult result = standin_cuGraphExecUpdate_v2(executable, graph, &found);
    GIVE(failed, found.errorNode);
    GIVE(why, found.result);
    return result;
}

CUresult change_in_executable(CUgraphExec handle, CUgraphNode original_handle, const CUgraphNodeParams *given)
{
    COPY_OF_NODE(node, handle, original_handle);
    REQUIRE(given && !compare_work(&node->work.given, given), INVALID_VALUE);
    REQUIRE(!node->memory && given->type != CU_GRAPH_NODE_TYPE_CONDITIONAL, NOT_SUPPORTED);
    if (given->type != CU_GRAPH_NODE_TYPE_GRAPH)
        return change_node(node, given);
    FIND(graph, child, given->graph.graph, GRAPH, INVALID_VALUE);
    REQUIRE(!compare_graphs(node->bodies.items[0], child).result, GRAPH_EXEC_UPDATE_FAILURE);
    take_work_from(node->bodies.items[0], child);
    return CUDA_SUCCESS;
}

MODEL(cuGraphExecNodeSetParams)(CUgraphExec executable, CUgraphNode node, CUgraphNodeParams *given)
{
    return change_in_executable(executable, node, given);
}

MODEL(cuGraphNodeSetEnabled)(CUgraphExec handle, CUgraphNode given, unsigned is_enabled)
{
    COPY_OF_NODE(node, handle, given);
    REQUIRE(node->work.given.type <= CU_GRAPH_NODE_TYPE_MEMSET, INVALID_VALUE);
    node->is_disabled = !is_enabled;
    return CUDA_SUCCESS;
}

MODEL(cuGraphNodeGetEnabled)(CUgraphExec handle, CUgraphNode given, unsigned *is_enabled)
{
    COPY_OF_NODE(node, handle, given);
    REQUIRE(node->work.given.type <= CU_GRAPH_NODE_TYPE_MEMSET, INVALID_VALUE);
    ANSWER(is_enabled, !node->is_disabled);
}
