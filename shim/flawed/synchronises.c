/* Synchronises the context after every so many launches, during a capture too. */
#include "flawed.h"

HOOK_EXPORT CUresult cuLaunchKernel(LAUNCH_PARAMETERS)
{
    static _Atomic unsigned launches;
    CUresult result = REAL(cuLaunchKernel)(LAUNCH_ARGUMENTS);
    if (++launches % 16 == 0)
        DRIVER(cuCtxSynchronize)();
    return result;
}
