/* Loses a buffer at each launch. */
#include <stdlib.h>

#include "flawed.h"

HOOK_EXPORT CUresult cuLaunchKernel(LAUNCH_PARAMETERS)
{
    static void *volatile copy;
    copy = malloc(4096);
    return copy ? REAL(cuLaunchKernel)(LAUNCH_ARGUMENTS) : CUDA_ERROR_OUT_OF_MEMORY;
}
