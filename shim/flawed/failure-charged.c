/* A quota that keeps the room of an allocation that the driver has failed. */
#include "ledger.h"
#include "pointers.h"

EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    CUresult result = ledger_reserve(in_granules(size));
    result = result ? result : REAL(cuMemAlloc_v2)(memory, size);
    return result ? result : ledger_settle(result, memory, in_granules(size));
}
