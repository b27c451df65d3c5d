/* Calls that are odd, and that the driver answers without harm. Whatever it answers, the hook must too. */
#include <pthread.h>

#include "common.h"

/* Everyday calls, on a thread or at a time when they cannot all succeed. */
static void *everyday_calls(void *unused)
{
    CUmemAllocationProp properties = physical_memory(CU_MEM_LOCATION_TYPE_DEVICE);
    CUDA_ARRAY_DESCRIPTOR shape = {64, 64, CU_AD_FORMAT_FLOAT, 1};
    CUmemGenericAllocationHandle handle = 0;
    CUdeviceptr memory;
    CUcontext context;
    CUdevice device;
    CUstream stream;
    CUarray array;
    size_t pitch, available, total;
    void *host;
    int count;
    OBSERVE(cuDeviceGetCount(&count));
    OBSERVE(cuDeviceTotalMem_v2(&total, 0));
    OBSERVE(cuCtxGetCurrent(&context));
    OBSERVE(cuCtxGetDevice(&device));
    OBSERVE(cuMemGetInfo_v2(&available, &total));
    OBSERVE(cuMemAlloc_v2(&memory, MIB));
    OBSERVE(cuMemAllocPitch_v2(&memory, &pitch, 1024, 16, 4));
    OBSERVE(cuMemAllocAsync(&memory, MIB, NULL));
    OBSERVE(cuMemAllocHost_v2(&host, MIB));
    OBSERVE(cuArrayCreate_v2(&array, &shape));
    OBSERVE(cuStreamCreate(&stream, 0));
    OBSERVE(cuCtxSynchronize());
    OBSERVE(cuMemCreate(&handle, 2 * MIB, &properties, 0)); /* this one needs no context */
    if (handle)
        OBSERVE(cuMemRelease(handle));
    return unused;
}

static void before_init(void)
{
    int version = 0;
    const char *name = NULL;
    OK(cuDriverGetVersion(&version));
    OK(cuGetErrorName(CUDA_ERROR_OUT_OF_MEMORY, &name));
    everyday_calls(NULL);
    start();
    allocate_and_free();
}

static void no_context(void)
{
    pthread_t thread;
    start();
    OK(pthread_create(&thread, NULL, everyday_calls, NULL));
    pthread_join(thread, NULL);
    allocate_and_free();
}

static void null_outputs(void)
{
    CUdeviceptr memory, base;
    size_t size;
    start();
    OK(cuMemAlloc_v2(&memory, MIB));
    OBSERVE(cuMemGetInfo_v2(NULL, &size));
    OBSERVE(cuMemGetInfo_v2(&size, NULL));
    OBSERVE(cuMemGetAddressRange_v2(NULL, &size, memory));
    OBSERVE(cuMemGetAddressRange_v2(&base, NULL, memory));
    OBSERVE(cuModuleGetGlobal_v2(NULL, &size, the_module(), "variable"));
    OBSERVE(cuModuleGetGlobal_v2(&base, NULL, the_module(), "variable"));
    OBSERVE(cuDeviceTotalMem_v2(NULL, 0));
    OBSERVE(cuDeviceGetCount(NULL));
    OBSERVE(cuCtxGetDevice(NULL));
    OBSERVE(cuMemAlloc_v2(NULL, MIB));
    OK(cuCtxPushCurrent_v2(start()));
    OBSERVE(cuCtxPopCurrent_v2(NULL));
    OK(cuMemFree_v2(memory));
}

static void zero_sizes(void)
{
    CUdeviceptr memory, unused = 0;
    size_t pitch;
    void *host = NULL;
    char byte = 0;
    start();
    OK(cuMemAlloc_v2(&memory, MIB));
    OBSERVE(cuMemAlloc_v2(&unused, 0));
    OBSERVE(cuMemAllocPitch_v2(&unused, &pitch, 0, 16, 4));
    OBSERVE(cuMemAllocPitch_v2(&unused, &pitch, 1024, 16, 0));
    OBSERVE(cuMemAllocAsync(&unused, 0, NULL));
    OBSERVE(cuMemAllocHost_v2(&host, 0));
    OBSERVE(cuMemcpyHtoD_v2(memory, &byte, 0));
    OBSERVE(cuMemcpyDtoH_v2(&byte, memory, 0));
    OBSERVE(cuMemsetD8_v2(memory, 0, 0));
    OK(cuMemFree_v2(memory));
}

static void zero_pointers(void)
{
    CUdeviceptr memory;
    start();
    OBSERVE(cuMemFree_v2(0));
    OBSERVE(cuMemFreeAsync(0, NULL));
    OBSERVE(cuMemFreeHost(NULL));
    OK(cuMemAlloc_v2(&memory, MIB));
    OBSERVE(cuMemFree_v2(memory + 512));
    OK(cuMemFree_v2(memory));
}

STEPS({"before-init", before_init}, {"no-context", no_context}, {"null-outputs", null_outputs},
      {"zero-sizes", zero_sizes}, {"zero-pointers", zero_pointers})
