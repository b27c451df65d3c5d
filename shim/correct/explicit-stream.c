/* Sends per-thread launches on to the plain entry point, and names the thread's own stream in place of 0. */
#include "pointers.h"
#include "signatures.h"

#define CU_STREAM_PER_THREAD ((CUstream)2)

WRAPS(cuLaunchKernel)
CUresult cuLaunchKernel(LAUNCH_PARAMETERS)
{
    return REAL(cuLaunchKernel)(LAUNCH_ARGUMENTS);
}

WRAPS(cuLaunchKernel_ptsz)
CUresult cuLaunchKernel_ptsz(LAUNCH_PARAMETERS)
{
    stream = stream ? stream : CU_STREAM_PER_THREAD;
    return cuLaunchKernel(LAUNCH_ARGUMENTS);
}
