/* Keeps an allocation's size in 32 bits. */
#include "flawed.h"

HOOK_EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    return REAL(cuMemAlloc_v2)(memory, (unsigned)size);
}
