/* Every way to launch a kernel, and stream capture in each mode. */
#include <stdio.h>

#include "common.h"

enum { CAPTURED_LAUNCHES = 40 }; /* hooks that synchronise do so every so many launches */

static void with_extra(void)
{
    struct addition addition = new_addition();
    size_t size = sizeof addition;
    void *extra[] = {(void *)1, &addition, (void *)2, &size, NULL};
    OK(cuLaunchKernel(the_kernel(), 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra));
    expect_launches(addition, 1);
}

static void per_thread(void)
{
    struct addition addition = new_addition();
    OK(cuLaunchKernel_ptsz(the_kernel(), 1, 1, 1, 1, 1, 1, 0, NULL, ARGUMENTS(addition), NULL));
    expect_launches(addition, 1);
}

static void extended(void)
{
    struct addition addition = new_addition();
    CUlaunchConfig config = {.gridDimX = 2, .gridDimY = 1, .gridDimZ = 1, .blockDimX = 1, .blockDimY = 3, .blockDimZ = 1};
    OK(cuLaunchKernelEx(&config, the_kernel(), ARGUMENTS(addition), NULL));
    expect_launches(addition, 6);
}

static void with_attribute(void)
{
    struct addition addition = new_addition();
    CUlaunchAttribute attribute = {.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    CUlaunchConfig config = {1, 1, 1, 1, 1, 1, .attrs = &attribute, .numAttrs = 1};
    OK(cuLaunchKernelEx(&config, the_kernel(), ARGUMENTS(addition), NULL));
    expect_launches(addition, 1);
}

/* The attribute with the largest value. */
static void with_window(void)
{
    struct addition addition = new_addition();
    CUlaunchAttribute attribute = {.id = CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW};
    CUlaunchConfig config = {1, 1, 1, 1, 1, 1, .attrs = &attribute, .numAttrs = 1};
    int largest = 0;
    OK(cuDeviceGetAttribute(&largest, CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE, 0));
    if (!largest)
        probe_skip("the device has no access policy windows");
    attribute.value.accessPolicyWindow = (CUaccessPolicyWindow){(void *)addition.total, sizeof(uint64_t), 0.5f,
                                                                CU_ACCESS_PROPERTY_STREAMING, CU_ACCESS_PROPERTY_STREAMING};
    OK(cuLaunchKernelEx(&config, the_kernel(), ARGUMENTS(addition), NULL));
    expect_launches(addition, 1);
}

static void large_grid(void)
{
    struct addition addition = new_addition();
    OK(cuLaunchKernel(the_kernel(), LARGE_GRID, 2, 3, 1, 1, 1, 64, NULL, ARGUMENTS(addition), NULL));
    expect_launches(addition, LARGE_GRID * 6);
}

/* As for one pass over a tensor of some billions of elements. */
static void huge_grid(void)
{
    enum { BLOCKS = 1 << 23 };
    struct addition addition = new_addition();
    OK(cuLaunchKernel(the_kernel(), BLOCKS, 1, 1, 1, 1, 1, 0, NULL, ARGUMENTS(addition), NULL));
    expect_launches(addition, BLOCKS);
}

/* More parameters, and more bytes of them, than a hook's fixed buffer may hold. */
static void many_parameters(void)
{
    enum { COUNT = 70 };
    char ptx[COUNT * 32 + 256] = ".version 6.3\n.target sm_52\n.address_size 64\n.visible .entry wide(";
    uint64_t values[COUNT];
    void *parameters[COUNT];
    for (int index = 0; index < COUNT; index++) {
        sprintf(ptx + strlen(ptx), ".param .u64 p%d%s", index, index + 1 < COUNT ? ", " : ") { ret; }\n");
        values[index] = 0x0101010101010101 * (uint64_t)(index + 1);
        parameters[index] = &values[index];
    }
    CUmodule module;
    CUfunction kernel;
    start();
    OK(cuModuleLoadData(&module, ptx));
    OK(cuModuleGetFunction(&kernel, module, "wide"));
    OK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, parameters, NULL));
    OK(cuCtxSynchronize());
}

static void cooperative(void)
{
    struct addition addition = new_addition();
    OK(cuLaunchCooperativeKernel(the_kernel(), 1, 2, 1, 1, 1, 2, 0, NULL, ARGUMENTS(addition)));
    expect_launches(addition, 4);
}

static void from_library(void)
{
    struct addition addition = new_addition();
    CUlibrary library;
    CUkernel kernel;
    CUdeviceptr variable;
    size_t size = 0;
    OK(cuLibraryLoadData(&library, ADD_PTX, NULL, NULL, 0, NULL, NULL, 0));
    OK(cuLibraryGetKernel(&kernel, library, KERNEL_NAME));
    OK(cuLibraryGetGlobal(&variable, &size, library, "variable"));
    EXPECT(size == 64);
    OK(cuLaunchKernel((CUfunction)kernel, 1, 1, 1, 1, 1, 1, 0, NULL, ARGUMENTS(addition), NULL));
    expect_launches(addition, 1);
    OK(cuLibraryUnload(library));
}

static void run_graph(CUgraph graph, struct addition addition, unsigned launches)
{
    CUgraphExec executable;
    size_t nodes = 0;
    OK(cuGraphGetNodes(graph, NULL, &nodes));
    EXPECT(nodes >= launches);
    OK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    OK(cuGraphLaunch(executable, NULL));
    expect_launches(addition, launches);
    OK(cuGraphExecDestroy(executable));
    OK(cuGraphDestroy(graph));
}

static void graph_node(void)
{
    struct addition addition = new_addition();
    CUDA_KERNEL_NODE_PARAMS_v1 launch = {the_kernel(), 1, 1, 1, 1, 1, 1, 0, ARGUMENTS(addition), NULL};
    CUgraph graph;
    CUgraphNode node;
    OK(cuGraphCreate(&graph, 0));
    OK(cuGraphAddKernelNode(&node, graph, NULL, 0, &launch));
    run_graph(graph, addition, 1);
}

/* With no stream, it is the thread's own, which the per-thread entry point calls stream 0. */
static void capture(CUstreamCaptureMode mode, int on_own_stream)
{
    struct addition addition = new_addition();
    CUfunction kernel = the_kernel();
    CUstream stream = PER_THREAD_STREAM;
    CUgraph graph = NULL;
    CUresult launched = CUDA_SUCCESS;
    if (on_own_stream)
        OK(cuStreamCreate(&stream, 0));
    OK(cuStreamBeginCapture_v2(stream, mode));
    for (unsigned count = 0; count < CAPTURED_LAUNCHES && !launched; count++)
        launched = on_own_stream ? cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, ARGUMENTS(addition), NULL)
                                 : cuLaunchKernel_ptsz(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, ARGUMENTS(addition), NULL);
    CUresult ended = cuStreamEndCapture(stream, &graph);
    OK(launched);
    OK(ended);
    run_graph(graph, addition, CAPTURED_LAUNCHES);
}

/* What else a program captures: an allocation, a fill and a copy, partly on a second stream. */
static void capture_memory(void)
{
    struct addition addition = new_addition();
    CUfunction kernel = the_kernel();
    CUstream first, second;
    CUevent forked, joined;
    CUdeviceptr memory = 0;
    CUgraph graph = NULL;
    OK(cuStreamCreate(&first, 0));
    OK(cuStreamCreate(&second, 0));
    OK(cuEventCreate(&forked, 0));
    OK(cuEventCreate(&joined, 0));
    OK(cuStreamBeginCapture_v2(first, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CUresult result = cuMemAllocAsync(&memory, MIB, first);
    result = result ? result : cuEventRecord(forked, first);
    result = result ? result : cuStreamWaitEvent(second, forked, 0);
    result = result ? result : cuMemsetD8Async(memory, 0, sizeof(uint64_t), second);
    result = result ? result : cuMemcpyDtoDAsync_v2(addition.total, memory, sizeof(uint64_t), second);
    result = result ? result : cuEventRecord(joined, second);
    result = result ? result : cuStreamWaitEvent(first, joined, 0);
    result = result ? result : cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, first, ARGUMENTS(addition), NULL);
    result = result ? result : cuMemFreeAsync(memory, first);
    CUresult ended = cuStreamEndCapture(first, &graph);
    OK(result);
    OK(ended);
    run_graph(graph, addition, 1);
}

static void global(void) { capture(CU_STREAM_CAPTURE_MODE_GLOBAL, 1); }
static void thread_local(void) { capture(CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, 1); }
static void relaxed(void) { capture(CU_STREAM_CAPTURE_MODE_RELAXED, 1); }
static void default_stream(void) { capture(CU_STREAM_CAPTURE_MODE_GLOBAL, 0); }

STEPS({"extra", with_extra}, {"per-thread", per_thread}, {"extended", extended}, {"cooperative", cooperative},
      {"attribute", with_attribute}, {"window", with_window}, {"large-grid", large_grid}, {"many-parameters", many_parameters},
      {"library", from_library}, {"graph", graph_node}, {"global", global}, {"thread-local", thread_local},
      {"relaxed", relaxed}, {"per-thread-stream", default_stream}, {"memory", capture_memory}, {"huge-grid", huge_grid})
