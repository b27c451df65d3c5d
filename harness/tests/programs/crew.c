/* A user's program that is hard to replay. Its argument names the way, and it fails unless it reads back what it should. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cuda_api.h"

#define OK(call) do { int code = (call); if (code) printf("%s gave %d\n", #call, code), exit(1); } while (0)

static const char PTX[] = ".version 7.0 .target sm_75 .address_size 64\n"
                          ".entry cuconform_add(.param .u64 total, .param .u8 small, .param .u64 wide) { ret; }\n"
                          ".entry cuconform_spin(.param .u64 time) { ret; }\n";
static CUcontext context;
static CUdeviceptr total;
static CUstream stream;
static CUfunction add, spin;
static unsigned char small = 1;
static uint64_t wide = 10;
static void *addition[] = {&total, &small, &wide};

static void start(void)
{
    CUmodule module;
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuCtxSetCurrent(context));
    OK(cuMemAlloc_v2(&total, 2 << 20));
    OK(cuMemsetD8_v2(total, 0, 64));
    OK(cuCtxSynchronize());
    OK(cuStreamCreate(&stream, 1));
    OK(cuModuleLoadData(&module, PTX));
    OK(cuModuleGetFunction(&add, module, "cuconform_add"));
    OK(cuModuleGetFunction(&spin, module, "cuconform_spin"));
}

static void expect(uint64_t wanted)
{
    uint64_t found;
    OK(cuStreamSynchronize(stream));
    OK(cuMemcpyDtoH_v2(&found, total, sizeof found));
    OK(found != wanted);
}

static void *release(void *unused)
{
    CUcontext current;
    CUstream own;
    usleep(50000);
    OK(cuCtxGetCurrent(&current));
    OK(cuMemAlloc_v2(&(CUdeviceptr){0}, 64) != CUDA_ERROR_INVALID_CONTEXT);
    OK(cuCtxSetCurrent(context));
    OK(cuStreamCreate(&own, 1));
    OK(cuStreamWriteValue32_v2(own, total, 7, 0));
    return unused;
}

/* The first thread's wait begins before the call that ends it. */
static void threads(void)
{
    pthread_t other;
    start();
    OK(cuStreamWaitValue32_v2(stream, total, 7, 0));
    pthread_create(&other, NULL, release, NULL);
    expect(7);
    pthread_join(other, NULL);
}

static void await(pid_t child)
{
    int status;
    OK(waitpid(child, &status, 0) != child || status);
}

static void import(int from)
{
    CUipcMemHandle handle;
    OK(read(from, &handle, sizeof handle) != sizeof handle);
    start();
    OK(cuIpcOpenMemHandle_v2(&total, handle, 1));
    OK(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, stream, addition, NULL));
    OK(cuStreamSynchronize(stream));
    OK(cuIpcCloseMemHandle(total));
    exit(0);
}

/* One child is forked before the driver starts, and calls it after. One is forked too late, and one starts afresh. */
static void processes(void)
{
    CUipcMemHandle handle;
    int ends[2];
    OK(pipe(ends) || cuDriverGetVersion(&(int){0}));
    pid_t child = fork();
    if (!child)
        import(ends[0]);
    start();
    OK(cuIpcGetMemHandle(&handle, total));
    OK(write(ends[1], &handle, sizeof handle) != sizeof handle);
    await(child);
    if (!(child = fork()))
        _exit(cuMemAlloc_v2(&total, 64) != CUDA_ERROR_NOT_INITIALIZED);
    await(child);
    OK(write(ends[1], &handle, sizeof handle) != sizeof handle);
    if (!(child = fork()))
        exit(dup2(ends[0], 0) < 0 || execl("/proc/self/exe", "crew", "importer", (char *)NULL));
    await(child);
    expect(22);
}

/* The graph's copy reads pinned memory, which changes between its launches. */
static void pinned(int is_registered)
{
    uint64_t *source = aligned_alloc(4096, 4096);
    CUgraph graph;
    CUgraphExec executable;
    start();
    OK(is_registered ? cuMemHostRegister_v2(source, 4096, 0) : cuMemHostAlloc((void **)&source, 4096, 0));
    source[3] = 1;
    OK(cuStreamBeginCapture_v2(stream, 0));
    OK(cuMemcpyHtoDAsync_v2(total, source + 3, 8, stream));
    OK(cuMemcpyDtoHAsync_v2(source + 9, total, 8, stream));
    OK(cuStreamEndCapture(stream, &graph));
    OK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    for (source[3] = 5; source[3] < 8; source[3]++) {
        OK(cuGraphLaunch(executable, stream));
        expect(source[3]);
    }
}

/* As from an export table, its function comes from no call that names it. */
static void unnamed(void)
{
    CUmodule module;
    CUfunction kernel;
    start();
    OK(cuModuleLoadData(&module, ".version 7.0 .target sm_75 .address_size 64\n"
                                 ".entry cuconform_add(.param .u64 total, .param .u8 small, .param .u64 wide) { ret; }\n"));
    OK(cuModuleEnumerateFunctions(&kernel, 1, module));
    OK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, addition, NULL));
    expect(11);
}

static void fields(void)
{
    CUlibrary library;
    CUgraph graph;
    CUgraphExec executable;
    start();
    CUlaunchAttribute priority = {.id = CU_LAUNCH_ATTRIBUTE_PRIORITY};
    CUDA_KERNEL_NODE_PARAMS_v2 node = {add, 1, 1, 1, 1, 1, 1, 0, .kernelParams = addition};
    OK(cuLaunchKernelEx(&(CUlaunchConfig){1, 1, 1, 1, 1, 1, 0, stream, &priority, 1}, add, addition, NULL));
    OK(cuGraphCreate(&graph, 0));
    OK(cuGraphAddKernelNode_v2(&(CUgraphNode){0}, graph, NULL, 0, &node));
    OK(cuLibraryLoadData(&library, PTX, NULL, NULL, 0, NULL, NULL, 0));
    OK(cuLibraryGetKernel(&node.kern, library, "cuconform_add"));
    node.func = NULL, node.ctx = context, wide = 100;
    OK(cuGraphAddKernelNode_v2(&(CUgraphNode){0}, graph, NULL, 0, &node));
    OK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    OK(cuGraphLaunch(executable, stream));
    expect(123);
}

/* It sleeps where a replay does not. */
static void polls(void)
{
    uint64_t nanoseconds = 30000000, found;
    start();
    OK(cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&nanoseconds}, NULL));
    OK(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, stream, addition, NULL));
    while (cuStreamQuery(stream))
        usleep(50000);
    OK(cuMemcpyDtoH_v2(&found, total, sizeof found));
    OK(found != 11);
}

static void unplayable(void)
{
    start();
    OK(cuMemAllocManaged(&total, 4096, 1));
}

int main(int argc, char **argv)
{
#define WAY(name, call) if (argc > 1 && !strcmp(argv[1], name)) return call, 0;
    WAY("threads", threads())
    WAY("processes", processes())
    WAY("importer", import(0))
    WAY("pinned", pinned(0))
    WAY("registered", pinned(1))
    WAY("fields", fields())
    WAY("unnamed", unnamed())
    WAY("polls", polls())
    WAY("unplayable", unplayable())
    return 2;
}
