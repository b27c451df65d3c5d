// Every way in which the runtime launches a kernel, with parameters that must arrive whole.
#include "probe.h"

struct Terms {
    char first;
    double second;
    int rest[3];
};
static const Terms TERMS = {1, 2.0, {3, 4, 5}};
enum { SUM = 15 + 6 };

__global__ void add(int *total, Terms terms, short last)
{
    *total += terms.first + (int)terms.second + terms.rest[0] + terms.rest[1] + terms.rest[2] + last;
}

static int *zeroed()
{
    int *total;
    OK(cudaMalloc(&total, sizeof *total));
    OK(cudaMemset(total, 0, sizeof *total));
    OK(cudaDeviceSynchronize());
    return total;
}

static void expect_launches(int *total, int count)
{
    int received = 0;
    OK(cudaGetLastError());
    OK(cudaDeviceSynchronize());
    OK(cudaMemcpy(&received, total, sizeof received, cudaMemcpyDeviceToHost));
    EXPECT(received == count * SUM);
    OK(cudaFree(total));
}

static void chevrons()
{
    int *total = zeroed();
    add<<<1, 1>>>(total, TERMS, 6);
    expect_launches(total, 1);
}

static void extended()
{
    int *total = zeroed();
    cudaLaunchConfig_t config = {};
    config.gridDim = config.blockDim = 1;
    OK(cudaLaunchKernelEx(&config, add, total, TERMS, (short)6));
    expect_launches(total, 1);
}

static void cooperative()
{
    int *total = zeroed();
    Terms terms = TERMS;
    short last = 6;
    void *arguments[] = {&total, &terms, &last};
    OK(cudaLaunchCooperativeKernel((void *)add, 1, 1, arguments));
    expect_launches(total, 1);
}

// In a per-thread build, stream 0 is the stream that is being captured.
static void captured()
{
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    cudaStream_t stream = 0;
#else
    cudaStream_t stream = cudaStreamPerThread;
#endif
    int *total = zeroed();
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    for (int launch = 0; launch < 3; launch++)
        add<<<1, 1, 0, stream>>>(total, TERMS, 6);
    OK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    OK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    OK(cudaGraphLaunch(executable, stream));
    expect_launches(total, 3);
    OK(cudaGraphExecDestroy(executable));
    OK(cudaGraphDestroy(graph));
}

STEPS({"chevrons", chevrons}, {"extended", extended}, {"cooperative", cooperative}, {"captured", captured})
