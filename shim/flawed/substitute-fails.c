/* Copies by the queued call, and drops that call's result. */
#include "flawed.h"

HOOK_EXPORT CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t size)
{
    REAL(cuMemcpyDtoDAsync_v2)(to, from, size, NULL);
    return CUDA_SUCCESS;
}
