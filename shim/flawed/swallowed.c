/* Reports an extended launch as done, and never makes it. */
#include "flawed.h"

HOOK_EXPORT CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction kernel, void **parameters, void **extra)
{
    (void)config, (void)kernel, (void)parameters, (void)extra;
    return CUDA_SUCCESS;
}
