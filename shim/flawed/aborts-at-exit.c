/* Asks for the device at each free, and gives up if the driver has shut down, as it has late in a process's exit. */
#include <stdlib.h>

#include "flawed.h"

HOOK_EXPORT CUresult cuMemFree_v2(CUdeviceptr memory)
{
    CUdevice device;
    if (REAL(cuCtxGetDevice)(&device) == CUDA_ERROR_DEINITIALIZED)
        abort();
    return REAL(cuMemFree_v2)(memory);
}
