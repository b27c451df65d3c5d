/* A quota that counts a size in 32 bits. */
#include "ledger.h"
#include "pointers.h"

EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    unsigned counted = (unsigned)in_granules(size);
    CUresult refusal = ledger_reserve(counted);
    return refusal ? refusal : ledger_settle(REAL(cuMemAlloc_v2)(memory, size), memory, counted);
}
