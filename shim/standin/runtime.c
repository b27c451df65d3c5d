/* The few runtime functions that a hook at runtime level is likely to call for itself. */
#include "standin.h"

#define RUNTIME_MODEL(name) EXPORT __typeof__(name) standin_##name; cudaError_t standin_##name

RUNTIME_MODEL(cudaGetDevice)(int *device)
{
    *device = 0;
    return 0;
}

RUNTIME_MODEL(cudaGetDeviceCount)(int *count)
{
    *count = 1;
    return 0;
}

RUNTIME_MODEL(cudaMemGetInfo)(size_t *available, size_t *total)
{
    GIVE(available, device_facts()->total_memory - used_memory);
    GIVE(total, device_facts()->total_memory);
    return 0;
}

RUNTIME_MODEL(cudaDeviceSynchronize)(void)
{
    return 0;
}
SAME_AS(cudaGetLastError, cudaDeviceSynchronize);
SAME_AS(cudaPeekAtLastError, cudaDeviceSynchronize);

EXPORT const char *standin_cudaGetErrorString(cudaError_t code)
{
    return code ? "runtime error" : "no error";
}
SAME_AS(cudaGetErrorName, cudaGetErrorString);
