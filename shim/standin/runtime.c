/* The runtime's start, its linear memory, and the few other functions that a hook at runtime level calls for itself. */
#include "standin.h"

#define RUNTIME_MODEL(name) EXPORT __typeof__(name) standin_##name; cudaError_t standin_##name
/* The codes that these calls can give have the same numbers in the driver and in the runtime. */
#define DRIVER(name, ...) ({ extern __typeof__(name) standin_##name; (cudaError_t)standin_##name(__VA_ARGS__); })

/* The witness calls this before every runtime function, since a real runtime starts the driver on its first call. */
RUNTIME_MODEL(cudaInitDevice)(int device, unsigned device_flags, unsigned flags)
{
    (void)device_flags, (void)flags;
    CUcontext context = NULL;
    cudaError_t error = DRIVER(cuInit, 0) ?: DRIVER(cuCtxGetCurrent, &context);
    if (error || (context && !device))
        return error;
    return DRIVER(cuDevicePrimaryCtxRetain, &context, device) ?: DRIVER(cuCtxSetCurrent, context);
}

RUNTIME_MODEL(cudaSetDevice)(int device)
{
    return standin_cudaInitDevice(device, 0, 0);
}

RUNTIME_MODEL(cudaGetDevice)(int *device)
{
    return DRIVER(cuCtxGetDevice, device);
}

RUNTIME_MODEL(cudaGetDeviceCount)(int *count)
{
    return DRIVER(cuDeviceGetCount, count);
}

RUNTIME_MODEL(cudaMemGetInfo)(size_t *available, size_t *total)
{
    return DRIVER(cuMemGetInfo_v2, available, total);
}

RUNTIME_MODEL(cudaMalloc)(void **memory, size_t size)
{
    if (memory && !size)
        *memory = NULL;
    return memory && !size ? cudaSuccess : DRIVER(cuMemAlloc_v2, (CUdeviceptr *)memory, size);
}

RUNTIME_MODEL(cudaFree)(void *memory)
{
    return DRIVER(cuMemFree_v2, (CUdeviceptr)memory);
}

RUNTIME_MODEL(cudaDeviceSynchronize)(void)
{
    return DRIVER(cuCtxSynchronize);
}

RUNTIME_MODEL(cudaGetLastError)(void)
{
    return cudaSuccess;
}
SAME_AS(cudaPeekAtLastError, cudaGetLastError);

EXPORT const char *standin_cudaGetErrorString(cudaError_t code)
{
    return code ? "runtime error" : "no error";
}
SAME_AS(cudaGetErrorName, cudaGetErrorString);
