/* Calls that come again, or while earlier ones are still queued: each must still do its own work, in its turn. */
#include "common.h"

enum { NON_BLOCKING = 1 };

static CUstream new_stream(void)
{
    CUstream stream;
    start();
    OK(cuStreamCreate(&stream, NON_BLOCKING));
    return stream;
}

static uint64_t read_and_free(CUdeviceptr memory)
{
    uint64_t found = 0;
    OK(cuCtxSynchronize());
    OK(cuMemcpyDtoH_v2(&found, memory, sizeof found));
    OK(cuMemFree_v2(memory));
    return found;
}

static void record_again(void)
{
    CUstream stream = new_stream();
    CUfunction spinner = new_spinner();
    CUevent event;
    OK(cuEventCreate(&event, 0));
    for (int round = 0; round < 2; round++) {
        launch_spinner(spinner, stream);
        OK(cuEventRecord(event, stream));
    }
    OK(cuEventSynchronize(event));
    DEMAND(!cuStreamQuery(stream), "an event stands for the work before its latest record", "that work goes on after the event is waited for");
}

/* The event is seen to be complete, and is then recorded again in each way that there is. */
static void query_again(void)
{
    CUstream stream = new_stream();
    CUfunction spinner = new_spinner();
    CUevent event;
    OK(cuEventCreate(&event, 0));
    for (int way = 0; way < 4; way++) {
        launch_spinner(spinner, stream);
        OK(way == 0 ? cuEventRecord(event, stream) : way == 1 ? cuEventRecordWithFlags(event, stream, 0)
           : way == 2 ? cuEventRecord_ptsz(event, stream) : cuEventRecordWithFlags_ptsz(event, stream, 0));
        DEMAND(cuEventQuery(event) || !cuStreamQuery(stream), "an event stands for the work before its latest record, by any function",
               "cuEventQuery says that it is complete, while that work goes on");
        OK(cuEventSynchronize(event));
        OK(cuEventQuery(event));
    }
}

static void wait_again(void)
{
    CUstream working = new_stream(), waiting = new_stream();
    CUdeviceptr memory = new_addition().total;
    CUfunction spinner = new_spinner();
    CUevent event;
    OK(cuEventCreate(&event, 0));
    for (int round = 0; round < 2; round++) {
        launch_spinner(spinner, working);
        OK(cuEventRecord(event, working));
        OK(cuStreamWaitEvent(waiting, event, 0));
        OK(cuMemsetD8Async(memory, 0, 1, waiting));
        OK(cuStreamSynchronize(waiting));
        DEMAND(!cuEventQuery(event), "a stream waits for an event each time that it is told to", "it went on before the event's latest record");
    }
    OK(cuMemFree_v2(memory));
}

static void copy_again(void)
{
    struct addition addition = new_addition();
    uint64_t sent;
    for (sent = 1; sent < 3; sent++)
        OK(cuMemcpyHtoD_v2(addition.total, &sent, sizeof sent));
    uint64_t found = read_and_free(addition.total);
    DEMAND(found == 2, "a copy sends what its buffer holds now", "1 and then 2 were sent from one buffer, and %" PRIu64 " arrived", found);
}

/* The structure and its pointers stay the same, and only the values behind them change. */
static void update_again(void)
{
    struct addition addition = new_addition();
    CUDA_KERNEL_NODE_PARAMS launch = {the_kernel(), 1, 1, 1, 1, 1, 1, 0, ARGUMENTS(addition), NULL, NULL, NULL};
    CUgraph graph;
    CUgraphNode node;
    CUgraphExec executable;
    OK(cuGraphCreate(&graph, 0));
    OK(cuGraphAddKernelNode_v2(&node, graph, NULL, 0, &launch));
    OK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    for (addition.small = 0, addition.wide = 1; addition.wide <= 3; addition.wide++) {
        OK(cuGraphExecKernelNodeSetParams_v2(executable, node, &launch));
        OK(cuGraphLaunch(executable, NULL));
    }
    uint64_t found = read_and_free(addition.total);
    DEMAND(found == 6, "each launch of a graph has its latest parameters", "1, 2 and 3 add up to %" PRIu64, found);
    OK(cuGraphExecDestroy(executable));
    OK(cuGraphDestroy(graph));
}

static void per_thread_order(void)
{
    struct addition addition = new_addition();
    CUfunction spinner = new_spinner(), kernel = the_kernel();
    for (int way = 0; way < 3; way++) {
        uint64_t found = 1;
        OK(cuLaunchKernel_ptsz(spinner, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&(uint64_t){BUSY_MS * 1000000}}, NULL));
        OK(cuLaunchKernel_ptsz(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, ARGUMENTS(addition), NULL));
        OK(way == 0   ? cuMemsetD8_v2_ptds(addition.total, 0, sizeof found)
           : way == 1 ? cuMemsetD8Async_ptsz(addition.total, 0, sizeof found, NULL)
                      : cuMemcpyHtoD_v2_ptds(addition.total, &(uint64_t){0}, sizeof found));
        OK(cuCtxSynchronize());
        OK(cuMemcpyDtoH_v2(&found, addition.total, sizeof found));
        DEMAND(!found, "work on a thread's own stream is done in its order", "a %s overtook the kernel before it", way == 2 ? "copy" : "fill");
    }
    OK(cuMemFree_v2(addition.total));
}

static _Atomic long digits; /* each callback's data, in the order of their running */

static void note(void *digit)
{
    digits = digits * 10 + (long)digit;
}

static void note_for_stream(CUstream stream, CUresult status, void *digit)
{
    (void)stream, (void)status;
    note(digit);
}

static void queued_callbacks(void)
{
    CUstream stream = new_stream();
    digits = 0;
    launch_spinner(new_spinner(), stream);
    for (long digit = 1; digit <= 4; digit++)
        OK(digit <= 2 ? cuLaunchHostFunc(stream, (CUhostFn)note, (void *)digit)
                      : cuStreamAddCallback(stream, (CUstreamCallback)note_for_stream, (void *)digit, 0));
    OK(cuStreamSynchronize(stream));
    DEMAND(digits == 1234, "each callback runs once, in its turn, with its own data", "those of 1, 2, 3 and 4 ran as %ld", (long)digits);
}

static void captured_callback(void)
{
    CUstream stream = new_stream();
    CUgraph graph;
    CUgraphExec executable;
    digits = 0;
    OK(cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CUresult queued = cuLaunchHostFunc(stream, (CUhostFn)note, (void *)7), ended = cuStreamEndCapture(stream, &graph);
    OK(queued);
    OK(ended);
    OK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    for (int round = 0; round < 3; round++)
        OK(cuGraphLaunch(executable, stream));
    OK(cuStreamSynchronize(stream));
    DEMAND(digits == 777, "a captured callback runs at each launch of its graph", "three launches of one with the data 7 ran as %ld", (long)digits);
    OK(cuGraphExecDestroy(executable));
    OK(cuGraphDestroy(graph));
}

STEPS({"record-again", record_again}, {"query-again", query_again}, {"wait-again", wait_again}, {"copy-again", copy_again},
      {"update-again", update_again}, {"per-thread-order", per_thread_order}, {"queued-callbacks", queued_callbacks}, {"captured-callback", captured_callback})
