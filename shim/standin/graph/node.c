/* Adding a node of any type to a graph, and changing what it does. */
#include "graph.h"

enum { ASSIGN_DEFAULT = 1 };

/* No kernel runs here to set one, so it keeps its first value. */
struct condition {
    struct object head;
    unsigned value;
    bool is_used;
};

MODEL(cuGraphConditionalHandleCreate)(CUgraphConditionalHandle *handle, CUgraph given, CUcontext context, unsigned value, unsigned flags)
{
    GRAPH(graph, given);
    REQUIRE(handle && flags <= ASSIGN_DEFAULT && find(context, CTX), INVALID_VALUE);
    struct condition *condition = CREATE(condition, CONDITION, NULL, NULL);
    condition->value = flags ? value : 0;
    list_add(&graph->conditions, condition);
    ANSWER(handle, graph->conditions.count);
}

bool has_unused_condition(const struct graph *graph)
{
    EACH(condition, condition, graph->conditions)
        if (!condition->is_used)
            return true;
    return false;
}

static void embed(struct node_of_graph *node, struct graph *body)
{
    body->is_embedded = true;
    list_add(&node->bodies, body);
}

static CUresult adopt_bodies(struct node_of_graph *node, CUDA_CONDITIONAL_NODE_PARAMS *given)
{
    enum { MOST_CASES = 1024 };
    const struct list *conditions = &((struct graph *)node->head.owner)->conditions;
    REQUIRE(given->handle - 1 < conditions->count, INVALID_VALUE);
    struct condition *condition = conditions->items[given->handle - 1];
    unsigned most = given->type == CU_GRAPH_COND_TYPE_IF ? 2 : given->type == CU_GRAPH_COND_TYPE_WHILE ? 1 : MOST_CASES;
    REQUIRE(!condition->is_used && (unsigned)given->type <= CU_GRAPH_COND_TYPE_SWITCH && given->size - 1 < most, INVALID_VALUE);
    condition->is_used = true;
    node->condition = condition->value;
    while (node->bodies.count < given->size)
        embed(node, new_graph());
    given->phGraph_out = (CUgraph *)node->bodies.items;
    return CUDA_SUCCESS;
}

static CUresult adopt_child(struct node_of_graph *node, const CUDA_CHILD_GRAPH_NODE_PARAMS *given)
{
    FIND(graph, child, given->graph, GRAPH, INVALID_VALUE);
    bool moves = given->ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE;
    REQUIRE(child != node->head.owner && (!moves || !child->is_embedded), INVALID_VALUE);
    REQUIRE((moves || !has_memory_nodes(child)) && !has_node_of(child, CU_GRAPH_NODE_TYPE_CONDITIONAL), NOT_SUPPORTED);
    child = moves ? child : clone_graph(child);
    EACH(graph, old, node->bodies)
        destroy(old);
    list_clear(&node->bodies);
    embed(node, child);
    return CUDA_SUCCESS;
}

/* The context that parameters name, or else the current one. A kernel's function brings its own. */
static CUresult context_for(struct context **context, const CUgraphNodeParams *given)
{
    switch (given->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: {
        const struct object *function = find(given->kernel.func, FUNCTION);
        struct context *named = find(given->kernel.ctx, CTX);
        REQUIRE(given->kernel.func || given->kernel.kern, INVALID_VALUE);
        if (!function)
            return named_context(context, given->kernel.ctx);
        struct context *own = ((struct object *)function->owner)->owner;
        ANSWER(context, named && named->parent == own ? named : own);
    }
    case CU_GRAPH_NODE_TYPE_MEMCPY: return named_context(context, given->memcpy.copyCtx);
    case CU_GRAPH_NODE_TYPE_MEMSET: return named_context(context, given->memset.ctx);
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP: return named_context(context, given->memOp.ctx);
    default: ANSWER(context, NULL);
    }
}

CUresult change_node(struct node_of_graph *node, const CUgraphNodeParams *given)
{
    struct context *context;
    struct work work;
    TRY(context_for(&context, given));
    TRY(make_work(&work, given, context, node->attributes));
    if (given->type == CU_GRAPH_NODE_TYPE_GRAPH)
        TRY(adopt_child(node, &given->graph));
    clear_work(&node->work);
    node->work = work;
    return CUDA_SUCCESS;
}

CUresult add_node(CUgraphNode *made, CUgraph handle, const CUgraphNode *after, const CUgraphEdgeData *edges, size_t count,
                  CUgraphNodeParams *given, const struct attributes *attributes)
{
    GRAPH(graph, handle);
    REQUIRE(made && given, INVALID_VALUE);
    TRY(check_tails(graph, after, count));
    struct node_of_graph *node = CREATE(node_of_graph, NODE, graph, end_node);
    if (given->type == CU_GRAPH_NODE_TYPE_KERNEL) {
        node->attributes = attributes ? copy_of(attributes, sizeof *attributes) : zeroed(sizeof *attributes);
        if (!attributes)
            reset_attributes(node->attributes);
    }
    CUresult result = change_node(node, given);
    for (size_t index = 0; index < count && !result; index++)
        result = add_edge((void *)after[index], node, edges ? &edges[index] : NULL);
    if (!result && given->type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
        result = adopt_bodies(node, &given->conditional);
    if (!result && (given->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC || given->type == CU_GRAPH_NODE_TYPE_MEM_FREE))
        result = adopt_memory(node, given);
    if (result)
        destroy(node);
    else
        *made = (CUgraphNode)node;
    return result;
}

MODEL(cuGraphAddNode_v2)(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, const CUgraphEdgeData *edges, size_t count, CUgraphNodeParams *given)
{
    REQUIRE(given && !given->reserved0[0] && !given->reserved0[1] && !given->reserved0[2] && !given->reserved2, INVALID_VALUE);
    return add_node(node, graph, after, edges, count, given, NULL);
}

MODEL(cuGraphAddNode)(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count, CUgraphNodeParams *given)
{
    return standin_cuGraphAddNode_v2(node, graph, after, NULL, count, given);
}

MODEL(cuGraphNodeSetParams)(CUgraphNode handle, CUgraphNodeParams *given)
{
    NODE(node, handle);
    REQUIRE(given && given->type == node->work.given.type, INVALID_VALUE);
    REQUIRE(!node->memory && given->type != CU_GRAPH_NODE_TYPE_CONDITIONAL, NOT_SUPPORTED);
    return change_node(node, given);
}

MODEL(cuGraphNodeGetType)(CUgraphNode handle, CUgraphNodeType *type)
{
    NODE(node, handle);
    ANSWER(type, node->work.given.type);
}

MODEL(cuGraphChildGraphNodeGetGraph)(CUgraphNode handle, CUgraph *graph)
{
    NODE(node, handle);
    REQUIRE(node->work.given.type == CU_GRAPH_NODE_TYPE_GRAPH, INVALID_VALUE);
    ANSWER(graph, node->bodies.items[0]);
}

#define KERNEL_NODE(name, handle) NODE(name, handle); REQUIRE(name->attributes, INVALID_VALUE)

MODEL(cuGraphKernelNodeGetAttribute)(CUgraphNode handle, CUkernelNodeAttrID id, CUkernelNodeAttrValue *value)
{
    KERNEL_NODE(node, handle);
    return get_attribute(value, node->attributes, id, OF_NODE);
}

MODEL(cuGraphKernelNodeSetAttribute)(CUgraphNode handle, CUkernelNodeAttrID id, const CUkernelNodeAttrValue *value)
{
    KERNEL_NODE(node, handle);
    REQUIRE(is_attribute(id, OF_NODE), INVALID_VALUE);
    return set_attribute(node->attributes, id, value);
}

MODEL(cuGraphKernelNodeCopyAttributes)(CUgraphNode to, CUgraphNode from)
{
    KERNEL_NODE(target, to);
    FIND(node_of_graph, source, from, NODE, INVALID_VALUE);
    REQUIRE(source->attributes && source->work.context == target->work.context, INVALID_VALUE);
    ANSWER(target->attributes, *source->attributes);
}
