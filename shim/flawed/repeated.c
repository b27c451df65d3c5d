/* Launches once to see whether it works, and again for the result. */
#include "flawed.h"

HOOK_EXPORT CUresult cuLaunchKernel(LAUNCH_PARAMETERS)
{
    CUresult result = REAL(cuLaunchKernel)(LAUNCH_ARGUMENTS);
    return result ? result : REAL(cuLaunchKernel)(LAUNCH_ARGUMENTS);
}
