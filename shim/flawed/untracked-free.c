/* Refuses to free, with cuMemFree, what came from a pool. */
#include "flawed.h"

static _Atomic CUdeviceptr pooled;

HOOK_EXPORT CUresult cuMemAllocFromPoolAsync(CUdeviceptr *memory, size_t size, CUmemoryPool pool, CUstream stream)
{
    CUresult result = REAL(cuMemAllocFromPoolAsync)(memory, size, pool, stream);
    pooled = result ? 0 : *memory;
    return result;
}

HOOK_EXPORT CUresult cuMemFreeAsync(CUdeviceptr memory, CUstream stream)
{
    pooled = memory == pooled ? 0 : pooled;
    return REAL(cuMemFreeAsync)(memory, stream);
}

HOOK_EXPORT CUresult cuMemFree_v2(CUdeviceptr memory)
{
    return memory && memory == pooled ? (CUresult)-1 : REAL(cuMemFree_v2)(memory);
}
