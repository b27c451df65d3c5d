/* Looks at the primary context before the program has it, and leaves out a switch to the current context. */
#include "pointers.h"

WRAPS(cuDevicePrimaryCtxRetain)
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    CUcontext own;
    if (REAL(cuDevicePrimaryCtxRetain)(&own, device))
        return REAL(cuDevicePrimaryCtxRetain)(context, device);
    CUresult result = REAL(cuDevicePrimaryCtxRetain)(context, device);
    REAL(cuDevicePrimaryCtxRelease_v2)(device);
    return result;
}

WRAPS(cuCtxSetCurrent)
CUresult cuCtxSetCurrent(CUcontext context)
{
    CUcontext current;
    int is_current = context && !REAL(cuCtxGetCurrent)(&current) && current == context;
    return is_current ? CUDA_SUCCESS : REAL(cuCtxSetCurrent)(context);
}
