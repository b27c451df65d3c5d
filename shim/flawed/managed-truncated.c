/* Turns allocations into managed ones, as its manifest allows, through a 32-bit size. */
#include "flawed.h"

HOOK_EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    return REAL(cuMemAllocManaged)(memory, (unsigned)size, 1);
}
