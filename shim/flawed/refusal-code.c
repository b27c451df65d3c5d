/* A quota that refuses stream-ordered allocations with -1. */
#include "ledger.h"
#include "pointers.h"

EXPORT CUresult cuMemAllocAsync(CUdeviceptr *memory, size_t size, CUstream stream)
{
    if (ledger_reserve(size))
        return (CUresult)-1;
    return ledger_settle(REAL(cuMemAllocAsync)(memory, size, stream), memory, size);
}
