/* Launches with no dynamic shared memory, whatever was asked for. */
#include "flawed.h"

HOOK_EXPORT CUresult cuLaunchKernel(LAUNCH_PARAMETERS)
{
    shared = 0;
    return REAL(cuLaunchKernel)(LAUNCH_ARGUMENTS);
}
