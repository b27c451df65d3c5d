// The runtime map: each kind of graph node, changed before and after it is instantiated, and captures.
#include "map.h"

// CUDA 13 added the edges' data to these functions' arguments.
#if CUDART_VERSION >= 13000
#define EDGE_DATA nullptr,
#else
#define EDGE_DATA
#endif

__device__ char stored[BYTES];
static const cudaMemcpyKind WITHIN = cudaMemcpyDeviceToDevice;

// A failed step leaves by longjmp, so nothing here has a destructor.
struct Graph {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    cudaGraphNode_t node = nullptr, other = nullptr;

    Graph() { OK(cudaGraphCreate(&graph, 0)); }
    explicit Graph(cudaGraph_t made) : graph(made) {}

    void run()
    {
        if (!executable)
            OK(cudaGraphInstantiate(&executable, graph, 0));
        OK(cudaGraphLaunch(executable, 0));
        OK(cudaStreamSynchronize(0));
    }

    void destroy()
    {
        if (executable)
            OK(cudaGraphExecDestroy(executable));
        OK(cudaGraphDestroy(graph));
    }
};

struct Adding {
    char *memory = filled(0);
    int amount = 1;
    void *arguments[2] = {&memory, &amount};
    cudaKernelNodeParams kernel = {(void *)add, BYTES / 256, 256, 0, arguments, nullptr};
};

static cudaMemsetParams fill_of(void *memory, unsigned value)
{
    return {memory, 0, value, 1, BYTES, 1};
}

static void kernel_node()
{
    start();
    Adding work;
    Graph made;
    cudaKernelNodeParams read;
    OK(cudaGraphAddKernelNode(&made.node, made.graph, nullptr, 0, &work.kernel));
    work.amount = 2;
    OK(cudaGraphKernelNodeSetParams(made.node, &work.kernel));
    OK(cudaGraphKernelNodeGetParams(made.node, &read));
    EXPECT(read.blockDim.x == 256 && *(int *)read.kernelParams[1] == 2);
    made.run();
    work.amount = 4;
    OK(cudaGraphExecKernelNodeSetParams(made.executable, made.node, &work.kernel));
    made.run();
    made.destroy();
    expect_and_free(work.memory, 6);
}

static void node_attributes()
{
    Adding work;
    Graph made;
    cudaKernelNodeAttrValue given = {}, read = {};
    given.priority = -1;
    OK(cudaGraphAddKernelNode(&made.node, made.graph, nullptr, 0, &work.kernel));
    OK(cudaGraphAddKernelNode(&made.other, made.graph, &made.node, 1, &work.kernel));
    OK(cudaGraphKernelNodeSetAttribute(made.node, cudaKernelNodeAttributePriority, &given));
    OK(cudaGraphKernelNodeGetAttribute(made.node, cudaKernelNodeAttributePriority, &read));
    OK(cudaGraphKernelNodeCopyAttributes(made.other, made.node));
    EXPECT(read.priority == -1);
    made.run();
    made.destroy();
    expect_and_free(work.memory, 2);
}

static void fill_node()
{
    char *memory = filled(0);
    Graph made;
    cudaMemsetParams fill = fill_of(memory, 1), read;
    unsigned is_enabled = 1;
    OK(cudaGraphAddMemsetNode(&made.node, made.graph, nullptr, 0, &fill));
    fill.value = 2;
    OK(cudaGraphMemsetNodeSetParams(made.node, &fill));
    OK(cudaGraphMemsetNodeGetParams(made.node, &read));
    made.run();
    EXPECT(read.value == 2 && holds(memory, 2));
    fill.value = 3;
    OK(cudaGraphExecMemsetNodeSetParams(made.executable, made.node, &fill));
    OK(cudaGraphNodeSetEnabled(made.executable, made.node, 0));
    OK(cudaGraphNodeGetEnabled(made.executable, made.node, &is_enabled));
    made.run();
    EXPECT(!is_enabled && holds(memory, 2));
    OK(cudaGraphNodeSetEnabled(made.executable, made.node, 1));
    made.run();
    made.destroy();
    expect_and_free(memory, 3);
}

static void copy_node()
{
    char *one = filled(1), *two = filled(2), *to = filled(0);
    Graph made;
    cudaMemcpy3DParms copy = {}, read;
    copy.srcPtr = make_cudaPitchedPtr(one, BYTES, BYTES, 1), copy.dstPtr = make_cudaPitchedPtr(to, BYTES, BYTES, 1);
    copy.extent = {BYTES, 1, 1}, copy.kind = WITHIN;
    OK(cudaGraphAddMemcpyNode(&made.node, made.graph, nullptr, 0, &copy));
    copy.srcPtr.ptr = two;
    OK(cudaGraphMemcpyNodeSetParams(made.node, &copy));
    OK(cudaGraphMemcpyNodeGetParams(made.node, &read));
    made.run();
    EXPECT(read.srcPtr.ptr == two && holds(to, 2));
    copy.srcPtr.ptr = one;
    OK(cudaGraphExecMemcpyNodeSetParams(made.executable, made.node, &copy));
    made.run();
    made.destroy();
    expect_and_free(to, 1);
    OK(cudaFree(one));
    OK(cudaFree(two));
}

static void line_node()
{
    char *one = filled(1), *two = filled(2), *to = filled(0);
    Graph made;
    OK(cudaGraphAddMemcpyNode1D(&made.node, made.graph, nullptr, 0, to, one, BYTES, WITHIN));
    OK(cudaGraphMemcpyNodeSetParams1D(made.node, to, two, BYTES, WITHIN));
    made.run();
    EXPECT(holds(to, 2));
    OK(cudaGraphExecMemcpyNodeSetParams1D(made.executable, made.node, to, one, BYTES, WITHIN));
    made.run();
    made.destroy();
    expect_and_free(to, 1);
    OK(cudaFree(one));
    OK(cudaFree(two));
}

static void symbol_nodes()
{
    char *one = filled(1), *two = filled(2), *first = filled(0), *second = filled(0);
    Graph made;
    OK(cudaGraphAddMemcpyNodeToSymbol(&made.node, made.graph, nullptr, 0, stored, one, BYTES, 0, WITHIN));
    OK(cudaGraphAddMemcpyNodeFromSymbol(&made.other, made.graph, &made.node, 1, first, stored, BYTES, 0, WITHIN));
    OK(cudaGraphMemcpyNodeSetParamsToSymbol(made.node, stored, two, BYTES, 0, WITHIN));
    OK(cudaGraphMemcpyNodeSetParamsFromSymbol(made.other, second, stored, BYTES, 0, WITHIN));
    made.run();
    OK(cudaGraphExecMemcpyNodeSetParamsToSymbol(made.executable, made.node, stored, one, BYTES, 0, WITHIN));
    OK(cudaGraphExecMemcpyNodeSetParamsFromSymbol(made.executable, made.other, first, stored, BYTES, 0, WITHIN));
    made.run();
    made.destroy();
    expect_and_free(first, 1);
    expect_and_free(second, 2);
    OK(cudaFree(one));
    OK(cudaFree(two));
}

static void host_node()
{
    static int counts[3];
    Graph made;
    cudaHostNodeParams call = {count_call, &counts[0]}, read;
    memset(counts, 0, sizeof counts);
    OK(cudaGraphAddHostNode(&made.node, made.graph, nullptr, 0, &call));
    call.userData = &counts[1];
    OK(cudaGraphHostNodeSetParams(made.node, &call));
    OK(cudaGraphHostNodeGetParams(made.node, &read));
    made.run();
    call.userData = &counts[2];
    OK(cudaGraphExecHostNodeSetParams(made.executable, made.node, &call));
    made.run();
    made.destroy();
    EXPECT(read.userData == &counts[1] && counts[0] == 0 && counts[1] == 1 && counts[2] == 1);
}

static void event_nodes()
{
    Graph made;
    cudaEvent_t events[2], recorded, awaited;
    for (cudaEvent_t &event : events)
        OK(cudaEventCreate(&event));
    OK(cudaGraphAddEventRecordNode(&made.node, made.graph, nullptr, 0, events[0]));
    OK(cudaGraphAddEventWaitNode(&made.other, made.graph, &made.node, 1, events[0]));
    OK(cudaGraphEventRecordNodeSetEvent(made.node, events[1]));
    OK(cudaGraphEventWaitNodeSetEvent(made.other, events[1]));
    OK(cudaGraphEventRecordNodeGetEvent(made.node, &recorded));
    OK(cudaGraphEventWaitNodeGetEvent(made.other, &awaited));
    EXPECT(recorded == events[1] && awaited == events[1]);
    made.run();
    OK(cudaGraphExecEventRecordNodeSetEvent(made.executable, made.node, events[0]));
    OK(cudaGraphExecEventWaitNodeSetEvent(made.executable, made.other, events[0]));
    made.run();
    made.destroy();
    for (cudaEvent_t event : events)
        OK(cudaEventDestroy(event));
}

static Graph filling(void *memory, unsigned value)
{
    Graph made;
    cudaMemsetParams fill = fill_of(memory, value);
    OK(cudaGraphAddMemsetNode(&made.node, made.graph, nullptr, 0, &fill));
    return made;
}

static void child_graphs()
{
    char *memory = filled(0);
    Graph one = filling(memory, 1), two = filling(memory, 2), made;
    cudaGraph_t inner;
    size_t count = 0;
    OK(cudaGraphAddChildGraphNode(&made.node, made.graph, nullptr, 0, one.graph));
    OK(cudaGraphChildGraphNodeGetGraph(made.node, &inner));
    OK(cudaGraphGetNodes(inner, nullptr, &count));
    made.run();
    EXPECT(count == 1 && holds(memory, 1));
    OK(cudaGraphExecChildGraphNodeSetParams(made.executable, made.node, two.graph));
    made.run();
    made.destroy(), one.destroy(), two.destroy();
    expect_and_free(memory, 2);
}

static void memory_nodes()
{
    char *to = filled(0);
    Graph made;
    cudaMemAllocNodeParams wanted = {}, read;
    cudaGraphNode_t copy, freeing;
    uint64_t zero = 0, most = 0;
    void *freed = nullptr;
    wanted.poolProps.allocType = cudaMemAllocationTypePinned, wanted.poolProps.location.type = cudaMemLocationTypeDevice;
    wanted.bytesize = BYTES;
    OK(cudaGraphAddMemAllocNode(&made.node, made.graph, nullptr, 0, &wanted));
    cudaMemsetParams fill = fill_of(wanted.dptr, 7);
    OK(cudaGraphAddMemsetNode(&made.other, made.graph, &made.node, 1, &fill));
    OK(cudaGraphAddMemcpyNode1D(&copy, made.graph, &made.other, 1, to, wanted.dptr, BYTES, WITHIN));
    OK(cudaGraphAddMemFreeNode(&freeing, made.graph, &copy, 1, wanted.dptr));
    OK(cudaGraphMemAllocNodeGetParams(made.node, &read));
    OK(cudaGraphMemFreeNodeGetParams(freeing, &freed));
    OK(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &zero));
    made.run();
    OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &most));
    EXPECT(read.bytesize == BYTES && freed == wanted.dptr && most >= BYTES);
    made.destroy();
    OK(cudaDeviceGraphMemTrim(0));
    expect_and_free(to, 7);
}

static void any_node()
{
    char *memory = filled(0);
    Graph made;
    cudaGraphNodeParams node = {};
    cudaGraphNodeType type;
    node.type = cudaGraphNodeTypeMemset;
    node.memset.dst = memory, node.memset.elementSize = node.memset.height = 1, node.memset.width = BYTES;
    OK(cudaGraphAddNode(&made.node, made.graph, nullptr, EDGE_DATA 0, &node));
    node.memset.value = 1;
    OK(cudaGraphNodeSetParams(made.node, &node));
    OK(cudaGraphNodeGetType(made.node, &type));
    made.run();
    EXPECT(type == cudaGraphNodeTypeMemset && holds(memory, 1));
    node.memset.value = 2;
    OK(cudaGraphExecNodeSetParams(made.executable, made.node, &node));
    made.run();
#if CUDART_VERSION >= 13020
    if (OFFERED(cudaGraphNodeGetParams(made.node, &node)))
        EXPECT(node.memset.value == 1);
#endif
    made.destroy();
    expect_and_free(memory, 2);
}

static void conditional()
{
    char *memory = filled(0);
    Graph made;
    cudaGraphNodeParams node = {};
    cudaMemsetParams fill = fill_of(memory, 4);
    node.type = cudaGraphNodeTypeConditional;
    node.conditional.type = cudaGraphCondTypeIf, node.conditional.size = 1;
    OK(cudaGraphConditionalHandleCreate(&node.conditional.handle, made.graph, 1, cudaGraphCondAssignDefault));
    OK(cudaGraphAddNode(&made.node, made.graph, nullptr, EDGE_DATA 0, &node));
    OK(cudaGraphAddMemsetNode(&made.other, node.conditional.phGraph_out[0], nullptr, 0, &fill));
    made.run();
    made.destroy();
    expect_and_free(memory, 4);
}

static void edges()
{
    Graph made;
    cudaGraphNode_t from, to, root, before, after;
    size_t counts[4] = {1, 1, 1, 1}, left = 9;
    OK(cudaGraphAddEmptyNode(&made.node, made.graph, nullptr, 0));
    OK(cudaGraphAddEmptyNode(&made.other, made.graph, nullptr, 0));
    OK(cudaGraphAddDependencies(made.graph, &made.node, &made.other, EDGE_DATA 1));
    OK(cudaGraphGetEdges(made.graph, &from, &to, EDGE_DATA &counts[0]));
    OK(cudaGraphGetRootNodes(made.graph, &root, &counts[1]));
    OK(cudaGraphNodeGetDependencies(made.other, &before, EDGE_DATA &counts[2]));
    OK(cudaGraphNodeGetDependentNodes(made.node, &after, EDGE_DATA &counts[3]));
    EXPECT(from == made.node && root == from && before == from && to == made.other && after == to);
    OK(cudaGraphRemoveDependencies(made.graph, &from, &to, EDGE_DATA 1));
    OK(cudaGraphDestroyNode(made.other));
    OK(cudaGraphGetNodes(made.graph, nullptr, &left));
    OK(cudaGraphDebugDotPrint(made.graph, "/dev/null", 0));
    EXPECT(left == 1);
    made.destroy();
}

static void clone_and_update()
{
    char *memory = filled(0);
    Graph made = filling(memory, 1), clone(nullptr);
    cudaMemsetParams fill = fill_of(memory, 2);
    cudaGraphInstantiateParams how = {cudaGraphInstantiateFlagAutoFreeOnLaunch};
    cudaGraphExecUpdateResultInfo updated;
    unsigned long long flags = 0;
    OK(cudaGraphClone(&clone.graph, made.graph));
    OK(cudaGraphNodeFindInClone(&clone.node, made.node, clone.graph));
    OK(cudaGraphMemsetNodeSetParams(clone.node, &fill));
    OK(cudaGraphInstantiateWithParams(&made.executable, made.graph, &how));
    OK(cudaGraphExecGetFlags(made.executable, &flags));
    OK(cudaGraphExecUpdate(made.executable, clone.graph, &updated));
    OK(cudaGraphUpload(made.executable, 0));
    EXPECT(flags == how.flags && updated.result == cudaGraphExecUpdateSuccess);
    made.run();
#if CUDART_VERSION >= 13010
    cudaGraph_t containing;
    unsigned id;
    OFFERED(cudaGraphGetId(made.graph, &id));
    OFFERED(cudaGraphExecGetId(made.executable, &id));
    OFFERED(cudaGraphNodeGetLocalId(made.node, &id));
    OFFERED(cudaGraphNodeGetToolsId(made.node, &flags));
    if (OFFERED(cudaGraphNodeGetContainingGraph(made.node, &containing)))
        EXPECT(containing == made.graph);
#endif
    made.destroy(), clone.destroy();
    expect_and_free(memory, 2);
}

static void user_objects()
{
    static int ended;
    Graph made;
    cudaUserObject_t object;
    ended = 0;
    OK(cudaUserObjectCreate(&object, &ended, count_call, 1, cudaUserObjectNoDestructorSync));
    OK(cudaUserObjectRetain(object, 1));
    OK(cudaGraphRetainUserObject(made.graph, object, 1, 0));
    OK(cudaUserObjectRelease(object, 1));
    OK(cudaGraphReleaseUserObject(made.graph, object, 1));
    made.destroy();
    EXPECT(!ended);
    OK(cudaUserObjectRelease(object, 1));
}

static void captures()
{
    char *memory = filled(0);
    Graph made = filling(memory, 1);
    cudaStream_t stream;
    cudaStreamCaptureStatus status, told;
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaGraph_t capturing, ended;
    OK(cudaStreamCreate(&stream));
    OK(cudaThreadExchangeStreamCaptureMode(&mode));
    OK(cudaStreamBeginCaptureToGraph(stream, made.graph, nullptr, nullptr, 0, cudaStreamCaptureModeThreadLocal));
    OK(cudaStreamUpdateCaptureDependencies(stream, &made.node, EDGE_DATA 1, cudaStreamSetCaptureDependencies));
    add<<<BYTES / 256, 256, 0, stream>>>(memory, 2);
    OK(cudaStreamIsCapturing(stream, &status));
    OK(cudaStreamGetCaptureInfo(stream, &told, nullptr, &capturing));
    OK(cudaStreamEndCapture(stream, &ended));
    OK(cudaThreadExchangeStreamCaptureMode(&mode));
    EXPECT(status == cudaStreamCaptureStatusActive && told == status && mode == cudaStreamCaptureModeRelaxed);
    EXPECT(capturing == made.graph && ended == made.graph);
    made.run();
    made.destroy();
    OK(cudaStreamDestroy(stream));
    expect_and_free(memory, 3);
}

STEPS({"kernel-node", kernel_node}, {"node-attributes", node_attributes}, {"fill-node", fill_node}, {"copy-node", copy_node},
      {"line-node", line_node}, {"symbol-nodes", symbol_nodes}, {"host-node", host_node}, {"event-nodes", event_nodes},
      {"child-graphs", child_graphs}, {"memory-nodes", memory_nodes}, {"any-node", any_node}, {"conditional", conditional},
      {"edges", edges}, {"clone-and-update", clone_and_update}, {"user-objects", user_objects}, {"captures", captures})
