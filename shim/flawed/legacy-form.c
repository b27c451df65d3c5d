/* Forwards cuMemAllocPitch_v2 to the 32-bit function that has the family's plain name. */
#include "flawed.h"

HOOK_EXPORT CUresult cuMemAllocPitch_v2(CUdeviceptr *memory, size_t *pitch, size_t width, size_t height, unsigned element)
{
    __typeof__(&cuMemAllocPitch_v2) real = hook_find(hook_named("cuMemAllocPitch"));
    return real(memory, pitch, width, height, element);
}
