/* Asks for free memory in the primary context, and leaves that one current. */
#include "flawed.h"

HOOK_EXPORT CUresult cuMemGetInfo_v2(size_t *available, size_t *total)
{
    CUcontext current = NULL, primary;
    if (!DRIVER(cuCtxGetCurrent)(&current) && current && !DRIVER(cuDevicePrimaryCtxRetain)(&primary, 0))
        DRIVER(cuCtxSetCurrent)(primary);
    return REAL(cuMemGetInfo_v2)(available, total);
}
