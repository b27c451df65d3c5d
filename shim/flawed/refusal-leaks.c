/* A quota that allocates first, and forgets to free what it then refuses. */
#include "ledger.h"
#include "pointers.h"

EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    CUresult result = REAL(cuMemAlloc_v2)(memory, size);
    result = result ? result : ledger_reserve(in_granules(size));
    return result ? result : ledger_settle(result, memory, in_granules(size));
}
