/* Reports the width as the pitch. */
#include "flawed.h"

HOOK_EXPORT CUresult cuMemAllocPitch_v2(CUdeviceptr *memory, size_t *pitch, size_t width, size_t height, unsigned element)
{
    CUresult result = REAL(cuMemAllocPitch_v2)(memory, pitch, width, height, element);
    if (!result)
        *pitch = width;
    return result;
}
