/* Reports every copy to the device as a success. */
#include "flawed.h"

HOOK_EXPORT CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size)
{
    REAL(cuMemcpyHtoD_v2)(to, from, size);
    return CUDA_SUCCESS;
}
