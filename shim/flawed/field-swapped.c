/* Swaps two fields in its copy of a launch's configuration. */
#include "flawed.h"

HOOK_EXPORT CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction kernel, void **parameters, void **extra)
{
    if (!config)
        return CUDA_ERROR_INVALID_VALUE;
    CUlaunchConfig copy = *config;
    copy.blockDimX = config->blockDimY;
    copy.blockDimY = config->blockDimX;
    return REAL(cuLaunchKernelEx)(&copy, kernel, parameters, extra);
}
