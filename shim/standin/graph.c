/* Graphs: their nodes are kept for what they do to memory. Their order and edges are not. */
#include "standin.h"

struct object *add_node(struct object *graph, CUgraphNodeType type, struct object *subject)
{
    struct object *node = create(NODE, graph);
    node->node.type = type;
    node->node.subject = subject;
    return node;
}

MODEL(cuGraphCreate)(CUgraph *graph, unsigned flags)
{
    ENTER(INIT);
    REQUIRE(graph && !flags, INVALID_VALUE);
    *graph = (CUgraph)create(GRAPH, NULL);
    return CUDA_SUCCESS;
}

static CUresult destroy_with_nodes(void *handle, enum kind kind)
{
    ENTER(INIT);
    REQUIRE(find(handle, kind), INVALID_VALUE);
    destroy_owned(handle);
    destroy(handle);
    return CUDA_SUCCESS;
}

MODEL(cuGraphDestroy)(CUgraph graph)
{
    return destroy_with_nodes(graph, GRAPH);
}

MODEL(cuGraphExecDestroy)(CUgraphExec executable)
{
    return destroy_with_nodes(executable, EXECUTABLE);
}

static CUresult add(CUgraphNode *node, CUgraph graph, CUgraphNodeType type, struct object *subject)
{
    REQUIRE(node && find(graph, GRAPH), INVALID_VALUE);
    *node = (CUgraphNode)add_node((struct object *)graph, type, subject);
    return CUDA_SUCCESS;
}

#define NODE_PARAMETERS CUgraphNode *node, CUgraph graph, __attribute__((unused)) const CUgraphNode *after, \
                        __attribute__((unused)) size_t count

MODEL(cuGraphAddEmptyNode)(NODE_PARAMETERS)
{
    ENTER(INIT);
    return add(node, graph, CU_GRAPH_NODE_TYPE_EMPTY, NULL);
}

MODEL(cuGraphAddKernelNode)(NODE_PARAMETERS, const CUDA_KERNEL_NODE_PARAMS_v1 *kernel)
{
    ENTER(INIT);
    REQUIRE(kernel && find(kernel->func, FUNCTION), INVALID_VALUE);
    struct object *function = (struct object *)kernel->func;
    uint64_t blocks = (uint64_t)kernel->gridDimX * kernel->gridDimY * kernel->gridDimZ;
    uint64_t threads = blocks * kernel->blockDimX * kernel->blockDimY * kernel->blockDimZ;
    TRY(add(node, graph, CU_GRAPH_NODE_TYPE_KERNEL, function));
    ((struct object *)*node)->node.sum = sum_of(function, threads, kernel->kernelParams, kernel->extra);
    return CUDA_SUCCESS;
}

MODEL(cuGraphAddKernelNode_v2)(NODE_PARAMETERS, const CUDA_KERNEL_NODE_PARAMS *kernel)
{
    CUDA_KERNEL_NODE_PARAMS_v1 older = {0};
    if (kernel) {
        memcpy(&older, kernel, sizeof older); /* the newer form starts with the older */
        older.func = kernel->func ? kernel->func : (CUfunction)kernel->kern;
    }
    return standin_cuGraphAddKernelNode(node, graph, after, count, &older);
}

/* The address is settled now; the device's memory is taken when the graph is launched. */
MODEL(cuGraphAddMemAllocNode)(NODE_PARAMETERS, CUDA_MEM_ALLOC_NODE_PARAMS *allocation)
{
    struct object *memory;
    ENTER(INIT);
    REQUIRE(allocation && allocation->bytesize, INVALID_VALUE);
    TRY(allocate(&memory, OF_GRAPH, allocation->bytesize, NULL));
    allocation->dptr = memory->memory.address;
    return add(node, graph, CU_GRAPH_NODE_TYPE_MEM_ALLOC, memory);
}

MODEL(cuGraphAddMemFreeNode)(NODE_PARAMETERS, CUdeviceptr address)
{
    ENTER(INIT);
    REQUIRE(memory_at(address) && memory_at(address)->memory.kind == OF_GRAPH, INVALID_VALUE);
    return add(node, graph, CU_GRAPH_NODE_TYPE_MEM_FREE, memory_at(address));
}

MODEL(cuGraphAddNode)(NODE_PARAMETERS, CUgraphNodeParams *given)
{
    REQUIRE(given, INVALID_VALUE);
    switch (given->type) { /* each struct here starts as the one that the node's own function takes */
    case CU_GRAPH_NODE_TYPE_EMPTY: return standin_cuGraphAddEmptyNode(node, graph, after, count);
    case CU_GRAPH_NODE_TYPE_KERNEL: return standin_cuGraphAddKernelNode_v2(node, graph, after, count, (void *)&given->kernel);
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC: return standin_cuGraphAddMemAllocNode(node, graph, after, count, (void *)&given->alloc);
    case CU_GRAPH_NODE_TYPE_MEM_FREE: return standin_cuGraphAddMemFreeNode(node, graph, after, count, given->free.dptr);
    default: return UNMODELLED;
    }
}

MODEL(cuGraphAddNode_v2)(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, const CUgraphEdgeData *edges,
                         size_t count, CUgraphNodeParams *given)
{
    (void)edges;
    return standin_cuGraphAddNode(node, graph, after, count, given);
}

MODEL(cuGraphGetNodes)(CUgraph graph, CUgraphNode *nodes, size_t *count)
{
    ENTER(INIT);
    REQUIRE(count && find(graph, GRAPH), INVALID_VALUE);
    size_t found = 0;
    EACH(node, NODE) {
        if (node->owner != (struct object *)graph || (nodes && found == *count))
            continue;
        if (nodes)
            nodes[found] = (CUgraphNode)node;
        found++;
    }
    for (size_t rest = found; nodes && rest < *count; rest++)
        nodes[rest] = NULL;
    *count = found;
    return CUDA_SUCCESS;
}

MODEL(cuGraphNodeGetType)(CUgraphNode node, CUgraphNodeType *type)
{
    ENTER(INIT);
    REQUIRE(type && find(node, NODE), INVALID_VALUE);
    *type = ((struct object *)node)->node.type;
    return CUDA_SUCCESS;
}

MODEL(cuGraphInstantiateWithFlags)(CUgraphExec *handle, CUgraph graph, unsigned long long flags)
{
    (void)flags;
    ENTER(CONTEXT);
    REQUIRE(handle && find(graph, GRAPH), INVALID_VALUE);
    struct object *executable = create(EXECUTABLE, NULL);
    EACH(node, NODE) /* newest first, so the copies are listed oldest first */
        if (node->owner == (struct object *)graph)
            add_node(executable, node->node.type, node->node.subject)->node.sum = node->node.sum;
    *handle = (CUgraphExec)executable;
    return CUDA_SUCCESS;
}

MODEL(cuGraphInstantiate_v2)(CUgraphExec *handle, CUgraph graph, CUgraphNode *failed, char *log, size_t size)
{
    GIVE(failed, NULL);
    if (log && size)
        *log = 0;
    return standin_cuGraphInstantiateWithFlags(handle, graph, 0);
}
SAME_AS(cuGraphInstantiate, cuGraphInstantiate_v2);

MODEL(cuGraphLaunch)(CUgraphExec executable, CUstream stream)
{
    bool captured;
    ENTER(CONTEXT);
    REQUIRE(find(executable, EXECUTABLE), INVALID_VALUE);
    TRY(submit(stream, CU_GRAPH_NODE_TYPE_GRAPH, NULL, &captured));
    EACH(node, NODE) {
        struct object *memory = find(node->node.subject, MEMORY), *function = find(node->node.subject, FUNCTION);
        if (node->owner != (struct object *)executable || captured)
            continue;
        if (function) {
            TRY(run_kernel(function, node->node.sum));
        } else if (memory && node->node.type == CU_GRAPH_NODE_TYPE_MEM_FREE) {
            used_memory -= memory->charged;
            memory->charged = 0;
        } else if (memory && !memory->charged) {
            TRY(charge(memory, memory->memory.size));
        }
    }
    return CUDA_SUCCESS;
}

MODEL(cuDeviceGraphMemTrim)(CUdevice device)
{
    ENTER(INIT);
    REQUIRE(device == 0, INVALID_DEVICE);
    return CUDA_SUCCESS;
}
