/* Copies a launch's configuration without its attributes. */
#include "flawed.h"

HOOK_EXPORT CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction kernel, void **parameters, void **extra)
{
    CUlaunchConfig copy = *config;
    copy.numAttrs = 0;
    return REAL(cuLaunchKernelEx)(&copy, kernel, parameters, extra);
}
