/* A quota that only forwards the per-thread stream's allocations. */
#include "ledger.h"
#include "pointers.h"

EXPORT CUresult cuMemAllocAsync_ptsz(CUdeviceptr *memory, size_t size, CUstream stream)
{
    return REAL(cuMemAllocAsync_ptsz)(memory, size, stream);
}
