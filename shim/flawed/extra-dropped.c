/* Knows only of kernelParams. */
#include "flawed.h"

HOOK_EXPORT CUresult cuLaunchKernel(LAUNCH_PARAMETERS)
{
    extra = NULL;
    return REAL(cuLaunchKernel)(LAUNCH_ARGUMENTS);
}
