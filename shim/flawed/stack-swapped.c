/* Swaps a launch's block depth and shared memory, which are passed on the stack. */
#include "flawed.h"

HOOK_EXPORT CUresult cuLaunchKernel(LAUNCH_PARAMETERS)
{
    return REAL(cuLaunchKernel)(kernel, gridX, gridY, gridZ, blockX, blockY, shared, blockZ, stream, parameters, extra);
}
