/* Clears the 32-bit outputs of the legacy cuMemAllocPitch as if they had 64 bits. */
#include "flawed.h"

HOOK_EXPORT CUresult cuMemAllocPitch(CUdeviceptr_v1 *memory, unsigned *pitch, unsigned width, unsigned height, unsigned element)
{
    memset(pitch, 0, sizeof(size_t));
    return REAL(cuMemAllocPitch)(memory, pitch, width, height, element);
}
