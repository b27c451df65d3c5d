/* A user's program for `cuconform exec`. Its first argument says what it does, and it prints what it finds. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "cuda_api.h"

#define OK(call) do { int code = (call); if (code) printf("%s gave %d\n", #call, code), exit(1); } while (0)
enum { MIB = 1 << 20 };

static nvmlDevice_t card;

static void start(void)
{
    CUcontext context;
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuCtxSetCurrent(context));
}

static void devices(void)
{
    int count;
    char bus[32];
    OK(cuInit(0));
    OK(cuDeviceGetCount(&count));
    for (int device = 0; device < count; device++) {
        OK(cuDeviceGetPCIBusId(bus, sizeof bus, device));
        printf("%s ", bus + 5);
    }
}

static void hold(void)
{
    start();
    OK(cuMemAlloc_v2(&(CUdeviceptr){0}, 100 * MIB));
    printf("%d\n", getpid());
    fflush(stdout);
    getchar();
}

static void list(void)
{
    nvmlProcessInfo_t processes[4];
    unsigned count = 4;
    OK(nvmlDeviceGetComputeRunningProcesses_v3(card, &count, processes));
    for (unsigned index = 0; index < count; index++)
        printf("%u %llu\n", processes[index].pid, processes[index].usedGpuMemory / MIB);
}

/* Two processes launch 300 kernels of 1 ms each. */
static void spin(void)
{
    static const char ptx[] = ".version 7.0 .target sm_75 .entry cuconform_spin(.param .u64 time) { ret; }";
    CUmodule module;
    CUfunction kernel;
    struct timespec from, to;
    struct rusage usage;
    nvmlProcessUtilizationSample_t samples[72];
    unsigned count = 72, most = 0;
    clock_gettime(CLOCK_MONOTONIC, &from);
    pid_t child = fork();
    start();
    OK(cuModuleLoadData(&module, ptx));
    OK(cuModuleGetFunction(&kernel, module, "cuconform_spin"));
    for (int launch = 0; launch < 300; launch++)
        OK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&(uint64_t){1000000}}, NULL));
    OK(cuCtxSynchronize());
    if (!child)
        exit(0);
    waitpid(child, NULL, 0);
    clock_gettime(CLOCK_MONOTONIC, &to);
    getrusage(RUSAGE_SELF, &usage);
    usleep(400000);
    OK(nvmlDeviceGetProcessUtilization(card, samples, &count, 0));
    for (unsigned index = 0; index < count; index++)
        most = samples[index].pid == (unsigned)getpid() ? samples[index].smUtil : most;
    printf("%ld %ld %u\n", (to.tv_sec - from.tv_sec) * 1000 + (to.tv_nsec - from.tv_nsec) / 1000000, usage.ru_nvcsw, most);
}

/* The child maps what its parent exported, and writes to it. */
static void share(void)
{
    CUmemAllocationProp properties = {.type = 1, .requestedHandleTypes = 1, .location.type = CU_MEM_LOCATION_TYPE_DEVICE};
    CUmemGenericAllocationHandle handle;
    CUdeviceptr address;
    int descriptor = atoi(getenv("DESCRIPTOR") ?: "0"), value = 0;
    char command[80];
    start();
    OK(descriptor ? cuMemImportFromShareableHandle(&handle, (void *)(intptr_t)descriptor, 1) : cuMemCreate(&handle, 2 * MIB, &properties, 0));
    OK(cuMemAddressReserve(&address, 2 * MIB, 0, 0, 0));
    OK(cuMemMap(address, 2 * MIB, 0, handle, 0));
    OK(cuMemSetAccess(address, 2 * MIB, &(CUmemAccessDesc){properties.location, 3}, 1));
    OK(cuMemcpyDtoH_v2(&value, address, sizeof value));
    OK(cuMemcpyHtoD_v2(address, &(int){value + 21}, sizeof value));
    if (descriptor)
        return;
    OK(cuMemExportToShareableHandle(&descriptor, handle, 1, 0));
    snprintf(command, sizeof command, "DESCRIPTOR=%d /proc/%d/exe share", dup(descriptor), getpid());
    OK(system(command));
    OK(cuMemcpyDtoH_v2(&value, address, sizeof value));
    printf("%d\n", value);
}

static void managed(void)
{
    CUdeviceptr address;
    size_t before, after;
    int place, is_read_mostly;
    start();
    OK(cuMemGetInfo_v2(&before, NULL));
    OK(cuMemAllocManaged(&address, 64 * MIB, 1));
    OK(cuMemsetD8_v2(address, 7, 1));
    OK(cuMemAdvise(address, MIB, CU_MEM_ADVISE_SET_READ_MOSTLY, 0));
    OK(cuMemPrefetchAsync(address, 16 * MIB, 0, NULL));
    OK(cuMemGetInfo_v2(&after, NULL));
    OK(cuMemRangeGetAttribute(&place, 4, CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION, address, MIB));
    OK(cuMemRangeGetAttribute(&is_read_mostly, 4, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, address, 2 * MIB));
    printf("%d %zu %d %d\n", *(char *)address, (before - after) / MIB, place, is_read_mostly);
}

static void numa(void)
{
    CUmemLocation node = {.type = CU_MEM_LOCATION_TYPE_HOST_NUMA};
    CUdeviceptr address;
    int type, id;
    start();
    OK(cuMemAllocManaged(&address, MIB, 1));
    OK(cuMemAdvise_v2(address, MIB, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, node));
    OK(cuMemRangeGetAttribute(&type, 4, CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE, address, MIB));
    OK(cuMemRangeGetAttribute(&id, 4, CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID, address, MIB));
    printf("%d %d %d\n", type, id, cuMemAdvise_v2(address, MIB, CU_MEM_ADVISE_SET_ACCESSED_BY, node));
}

static void describe(void)
{
    CUmodule module;
    CUfunction kernel;
    CUdeviceptr seven;
    size_t offset, size;
    int shared, value;
    start();
    OK(cuModuleLoad(&module, getenv("IMAGE")));
    OK(cuModuleGetFunction(&kernel, module, "with_struct"));
    OK(cuFuncGetParamInfo(kernel, 2, &offset, &size));
    OK(cuModuleGetFunction(&kernel, module, "with_shared"));
    OK(cuFuncGetAttribute(&shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel));
    OK(cuModuleGetGlobal_v2(&seven, NULL, module, "seven"));
    OK(cuMemcpyDtoH_v2(&value, seven, sizeof value));
    printf("%zu %zu %d %d %d\n", offset, size, shared, value, cuModuleGetFunction(&kernel, module, "absent"));
}

/* As nvcc's code registers and launches a kernel. */
static void runtime(void)
{
    static const char ptx[] = ".version 7.0 .target sm_75 .entry cuconform_add(.param .u64 a, .param .u8 b, .param .u64 c) { ret; }";
    void *total;
    uint64_t value;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStream_t stream;
    __cudaRegisterFunction(__cudaRegisterFatBinary((void *)ptx), runtime, NULL, "cuconform_add", -1, NULL, NULL, NULL, NULL, NULL);
    OK(cudaMalloc(&total, 8));
    OK(cudaMemcpy(total, &(uint64_t){100}, 8, cudaMemcpyHostToDevice));
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaLaunchKernel(runtime, (dim3){2, 1, 1}, (dim3){3, 1, 1}, (void *[]){&total, &(char){1}, &(uint64_t){1}}, 0, stream));
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&executable, graph, 0));
    OK(cudaGraphLaunch(executable, stream) || cudaGraphLaunch(executable, stream));
    OK(cudaMemcpy(&value, total, 8, cudaMemcpyDeviceToHost));
    cudaFree((char *)total + 1);
    int error = cudaGetLastError();
    printf("%lu %d %d\n", value, error, cudaGetLastError());
}

static void tables(void)
{
    OK(cuGetExportTable(&(const void *){NULL}, &(CUuuid){{1}}));
}

static void unmodelled(void)
{
    printf("%d %d\n", cuGLInit(), cuGLInit());
}

int main(int argc, char **argv)
{
#define MODE(name) if (argc > 1 && !strcmp(argv[1], #name)) name();
    OK(nvmlInit_v2() || nvmlDeviceGetHandleByIndex_v2(0, &card));
    MODE(devices) MODE(hold) MODE(list) MODE(spin) MODE(share) MODE(managed) MODE(numa) MODE(describe) MODE(runtime) MODE(tables) MODE(unmodelled)
    return 0;
}
