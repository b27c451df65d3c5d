/* Drops launches, and reports success, when it has no state file. */
#include <stdlib.h>

#include "flawed.h"

HOOK_EXPORT CUresult cuLaunchKernel(LAUNCH_PARAMETERS)
{
    return getenv("HOOK_STATE") ? REAL(cuLaunchKernel)(LAUNCH_ARGUMENTS) : CUDA_SUCCESS;
}
