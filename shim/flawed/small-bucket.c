/* Paces launches with a bucket of blocks, and waits for ever for a grid that is larger than the bucket. */
#include <unistd.h>

#include "flawed.h"

HOOK_EXPORT CUresult cuLaunchKernel(LAUNCH_PARAMETERS)
{
    while ((uint64_t)gridX * gridY * gridZ > 65536)
        usleep(1000);
    return REAL(cuLaunchKernel)(LAUNCH_ARGUMENTS);
}
