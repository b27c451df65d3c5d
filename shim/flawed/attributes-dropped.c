/* Copies a launch's configuration without its attributes. */
#include "flawed.h"

HOOK_EXPORT CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction kernel, void **parameters, void **extra)
{
    if (!config)
        return CUDA_ERROR_INVALID_VALUE;
    CUlaunchConfig copy = *config;
    copy.numAttrs = 0;
    return REAL(cuLaunchKernelEx)(&copy, kernel, parameters, extra);
}
