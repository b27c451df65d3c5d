/* The entry points that each type of node has for itself. Each one's struct is the start of a member of the general one. */
#include "graph.h"

#define PLACE CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count

/* Null if there are no parameters. */
static CUgraphNodeParams *general(CUgraphNodeParams *whole, CUgraphNodeType type, size_t offset, const void *given, size_t size)
{
    whole->type = type;
    return given ? (memcpy((char *)whole + offset, given, size), whole) : NULL;
}
#define GENERAL(kind, member, given, ...) \
    general(&(CUgraphNodeParams){__VA_ARGS__}, CU_GRAPH_NODE_TYPE_##kind, offsetof(CUgraphNodeParams, member), given, sizeof *(given))

#define GET(name, kind, type_name, member)                                            \
    MODEL(name)(CUgraphNode handle, type_name *output)                                \
    {                                                                                 \
        NODE(node, handle);                                                           \
        REQUIRE(output && node->work.given.type == CU_GRAPH_NODE_TYPE_##kind, INVALID_VALUE); \
        memcpy(output, &node->work.given.member, sizeof *output);                     \
        return CUDA_SUCCESS;                                                          \
    }
#define ADD(name, parameters, ...) \
    MODEL(name)(PLACE, __VA_ARGS__) { return add_node(node, graph, after, NULL, count, parameters, NULL); }
#define SET(name, parameters, ...) \
    MODEL(name)(CUgraphNode node, __VA_ARGS__) { return standin_cuGraphNodeSetParams(node, parameters); }
#define UPDATE(name, parameters, ...) \
    MODEL(name)(CUgraphExec executable, CUgraphNode node, __VA_ARGS__) { return change_in_executable(executable, node, parameters); }

#define BY_STRUCT(name, version, kind, type, member)                                                \
    ADD(cuGraphAdd##name##Node##version, GENERAL(kind, member, given, 0), const type *given)        \
    GET(cuGraph##name##NodeGetParams##version, kind, type, member)                                  \
    SET(cuGraph##name##NodeSetParams##version, GENERAL(kind, member, given, 0), const type *given)  \
    UPDATE(cuGraphExec##name##NodeSetParams##version, GENERAL(kind, member, given, 0), const type *given)
BY_STRUCT(Kernel, , KERNEL, CUDA_KERNEL_NODE_PARAMS_v1, kernel)
BY_STRUCT(Kernel, _v2, KERNEL, CUDA_KERNEL_NODE_PARAMS, kernel)
BY_STRUCT(Host, , HOST, CUDA_HOST_NODE_PARAMS, host)
BY_STRUCT(BatchMemOp, , BATCH_MEM_OP, CUDA_BATCH_MEM_OP_NODE_PARAMS, memOp)

#define WITH_CONTEXT(name, kind, type, member, place)                                                                         \
    ADD(cuGraphAdd##name##Node, GENERAL(kind, member, given, .place = context), const type *given, CUcontext context)         \
    GET(cuGraph##name##NodeGetParams, kind, type, member)                                                                     \
    SET(cuGraph##name##NodeSetParams, GENERAL(kind, member, given, 0), const type *given)                                     \
    UPDATE(cuGraphExec##name##NodeSetParams, GENERAL(kind, member, given, .place = context), const type *given, CUcontext context)
WITH_CONTEXT(Memcpy, MEMCPY, CUDA_MEMCPY3D, memcpy.copyParams, memcpy.copyCtx)
WITH_CONTEXT(Memset, MEMSET, CUDA_MEMSET_NODE_PARAMS, memset, memset.ctx)

#define BY_EVENT(name, kind, member)                                                  \
    ADD(cuGraphAdd##name##Node, GENERAL(kind, member, &event, 0), CUevent event)      \
    GET(cuGraph##name##NodeGetEvent, kind, CUevent, member)                           \
    SET(cuGraph##name##NodeSetEvent, GENERAL(kind, member, &event, 0), CUevent event) \
    UPDATE(cuGraphExec##name##NodeSetEvent, GENERAL(kind, member, &event, 0), CUevent event)
BY_EVENT(EventRecord, EVENT_RECORD, eventRecord)
BY_EVENT(EventWait, WAIT_EVENT, eventWait)

ADD(cuGraphAddChildGraphNode, GENERAL(GRAPH, graph, &child, 0), CUgraph child)
UPDATE(cuGraphExecChildGraphNodeSetParams, GENERAL(GRAPH, graph, &child, 0), CUgraph child)
ADD(cuGraphAddMemFreeNode, GENERAL(MEM_FREE, free, &address, 0), CUdeviceptr address)
GET(cuGraphMemFreeNodeGetParams, MEM_FREE, CUdeviceptr, free)
GET(cuGraphMemAllocNodeGetParams, MEM_ALLOC, CUDA_MEM_ALLOC_NODE_PARAMS, alloc)

MODEL(cuGraphAddMemAllocNode)(PLACE, CUDA_MEM_ALLOC_NODE_PARAMS *given)
{
    CUgraphNodeParams *whole = GENERAL(MEM_ALLOC, alloc, given, 0);
    TRY(add_node(node, graph, after, NULL, count, whole, NULL));
    given->dptr = whole->alloc.dptr;
    return CUDA_SUCCESS;
}

MODEL(cuGraphAddEmptyNode)(PLACE)
{
    return add_node(node, graph, after, NULL, count, &(CUgraphNodeParams){.type = CU_GRAPH_NODE_TYPE_EMPTY}, NULL);
}
