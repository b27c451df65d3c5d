/* Aborts in every pitched allocation. */
#include <stdlib.h>

#include "flawed.h"

HOOK_EXPORT CUresult cuMemAllocPitch_v2(CUdeviceptr *memory, size_t *pitch, size_t width, size_t height, unsigned element)
{
    (void)memory, (void)pitch, (void)width, (void)height, (void)element;
    abort();
}
