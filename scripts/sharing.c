/* What a hook lets a process have of a device. Run it with `cuconform exec`, or on a GPU.
 *
 *     sharing memory [SECONDS]       takes 16 MiB at a time until it is refused, says how much it got, and holds that
 *     sharing time BLOCKS [graph]    launches kernels of 1 ms for 8 s, and gives each second's share of the device's time
 *
 * It needs the CUDA toolkit's header and stub library: cc sharing.c -lcuda */
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define OK(call) do { CUresult result = (call); if (result) return fprintf(stderr, "%s: %d\n", #call, result), 1; } while (0)

static const char PTX[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                          ".visible .entry cuconform_spin(.param .u64 nanoseconds) {\n"
                          "  .reg .u64 %r<3>;\n  .reg .pred %p;\n"
                          "  ld.param.u64 %r0, [nanoseconds];\n  mov.u64 %r1, %globaltimer;\n  add.u64 %r0, %r0, %r1;\n"
                          "again:\n  mov.u64 %r2, %globaltimer;\n  setp.lt.u64 %p, %r2, %r0;\n  @%p bra again;\n  ret;\n}\n";

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int take_memory(unsigned seconds)
{
    unsigned granted = 0;
    for (CUdeviceptr memory; !cuMemAlloc(&memory, 16 << 20);)
        granted += 16;
    printf("granted %u MiB\n", granted);
    fflush(stdout);
    return (int)sleep(seconds);
}

static int take_time(unsigned blocks, int as_graph)
{
    enum { THREADS = 32, BATCH = 10, SECONDS = 8 };
    CUmodule module;
    CUfunction kernel;
    CUstream stream;
    CUgraph graph;
    CUgraphExec executable;
    int each, multiprocessors;
    OK(cuModuleLoadData(&module, PTX));
    OK(cuModuleGetFunction(&kernel, module, "cuconform_spin"));
    OK(cuStreamCreate(&stream, 0));
    OK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, THREADS, 0));
    OK(cuDeviceGetAttribute(&multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0));
    unsigned long long nanoseconds = 1000000 / ((blocks - 1) / (unsigned)(each * multiprocessors) + 1);
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(cuLaunchKernel(kernel, blocks, 1, 1, THREADS, 1, 1, 0, stream, (void *[]){&nanoseconds}, NULL));
    OK(cuStreamEndCapture(stream, &graph));
    OK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    for (int second = 0; second < SECONDS; second++) {
        double start = now(), launches = 0;
        for (; now() - start < 1; launches += BATCH) {
            for (int launch = 0; launch < BATCH; launch++)
                OK(as_graph ? cuGraphLaunch(executable, stream)
                            : cuLaunchKernel(kernel, blocks, 1, 1, THREADS, 1, 1, 0, stream, (void *[]){&nanoseconds}, NULL));
            OK(cuStreamSynchronize(stream));
        }
        printf("%.0f%%%c", launches / 10 / (now() - start), second + 1 < SECONDS ? ' ' : '\n');
    }
    return 0;
}

int main(int argc, char **argv)
{
    CUcontext context;
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuCtxSetCurrent(context));
    if (argc > 1 && !strcmp(argv[1], "memory"))
        return take_memory(argc > 2 ? (unsigned)atoi(argv[2]) : 0);
    return argc > 2 && atoi(argv[2]) > 0 ? take_time((unsigned)atoi(argv[2]), argc > 3) : 2;
}
