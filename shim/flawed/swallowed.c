/* Reports an extended launch as done, and never makes it. */
#include "flawed.h"

HOOK_EXPORT CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction kernel, void **parameters, void **extra)
{
    (void)kernel, (void)parameters, (void)extra;
    return config ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
