/* Forwards a per-thread launch to the plain entry point, where stream 0 means another stream. */
#include "flawed.h"

HOOK_EXPORT CUresult cuLaunchKernel_ptsz(LAUNCH_PARAMETERS)
{
    return REAL(cuLaunchKernel)(LAUNCH_ARGUMENTS);
}
