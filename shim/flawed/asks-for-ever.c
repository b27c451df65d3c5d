/* Asks for the device until it gets an answer. */
#include <unistd.h>

#include "flawed.h"

HOOK_EXPORT CUresult cuMemFree_v2(CUdeviceptr memory)
{
    while (DRIVER(cuCtxGetDevice)(&(CUdevice){0}) == CUDA_ERROR_UNKNOWN)
        usleep(1000);
    return REAL(cuMemFree_v2)(memory);
}
