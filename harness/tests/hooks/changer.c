/* The generated hook with the changes that $MOOD lists. Some leave the program's results intact, and some do not. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hook.h"

#define EXPORT __attribute__((visibility("default")))
#define IS(mood) (getenv("MOOD") && strstr(getenv("MOOD"), mood))

__attribute__((constructor)) static void start(void)
{
    if (IS("slow-start"))
        usleep(600000);
}

static CUresult allocate_managed(CUdeviceptr *memory, size_t size)
{
    CUresult result = REAL(cuMemAllocManaged)(memory, IS("halves") ? size / 2 : size, 1);
    if (!result && IS("advises"))
        REAL(cuMemAdvise)(*memory, size, CU_MEM_ADVISE_SET_ACCESSED_BY, 0);
    return result && IS("other-code") ? CUDA_ERROR_INVALID_VALUE : result;
}

EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    if (IS("fixed-path") && !dlopen("/opt/vendor/lib/libcuda.so.1", RTLD_NOW) && !IS("falls-back"))
        return CUDA_ERROR_NOT_INITIALIZED;
    if (IS("other-version") && !dlopen("libcuda.so.470.57.02", RTLD_NOW))
        return CUDA_ERROR_NOT_INITIALIZED;
    if (IS("managed"))
        return allocate_managed(memory, size);
    return REAL(cuMemAlloc_v2)(memory, IS("halves") ? size / 2 : IS("pads") ? size + 256 : size);
}

EXPORT CUresult cuMemAllocPitch_v2(CUdeviceptr *memory, size_t *pitch, size_t width, size_t height, unsigned element)
{
    CUresult result = REAL(cuMemAllocPitch_v2)(memory, pitch, width, height, element);
    if (!result && IS("narrow-pitch"))
        *pitch = width;
    return result;
}

EXPORT CUresult cuCtxGetCurrent(CUcontext *context)
{
    CUresult result = REAL(cuCtxGetCurrent)(context);
    if (!result && IS("garbage-context"))
        *context = (CUcontext)0x5a5a5a5a5a50;
    return result;
}

EXPORT CUresult cuLaunchKernelEx(const CUlaunchConfig *c, CUfunction kernel, void **given, void **extra)
{
    if (c && IS("plain-launch"))
        return REAL(cuLaunchKernel)(kernel, c->gridDimX, c->gridDimY, c->gridDimZ, c->blockDimX, c->blockDimY, c->blockDimZ,
                                    c->sharedMemBytes, c->hStream, given, extra);
    if (given && IS("cut-parameter"))
        return REAL(cuLaunchKernelEx)(c, kernel, (void *[]){given[0], given[1], &(uint64_t){*(uint32_t *)given[2]}}, extra);
    return REAL(cuLaunchKernelEx)(c, kernel, given, extra);
}

EXPORT CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority)
{
    return REAL(cuStreamCreateWithPriority)(stream, flags, IS("low-priority") ? 0 : priority);
}

EXPORT CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    if (!IS("with-priority"))
        return REAL(cuStreamCreate)(stream, flags);
    CUresult result = REAL(cuStreamCreateWithPriority)(stream, flags, 0);
    return IS("drops-error") ? CUDA_SUCCESS : result;
}

static void *retain(void *unused)
{
    REAL(cuDevicePrimaryCtxRetain)(&(CUcontext){NULL}, 0);
    return unused;
}

/* A thread of the hook's takes a reference of its own while the program's call is open. */
EXPORT CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    pthread_t thread;
    if (IS("monitor") && !pthread_create(&thread, NULL, retain, NULL))
        pthread_join(thread, NULL);
    return REAL(cuDevicePrimaryCtxRetain)(context, device);
}
