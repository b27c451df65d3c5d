/* Sets the relaxed capture mode for a call of its own, and leaves it so. */
#include "flawed.h"

HOOK_EXPORT CUresult cuMemFree_v2(CUdeviceptr memory)
{
    DRIVER(cuThreadExchangeStreamCaptureMode)(&(CUstreamCaptureMode){CU_STREAM_CAPTURE_MODE_RELAXED});
    return REAL(cuMemFree_v2)(memory);
}
