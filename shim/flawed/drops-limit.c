/* A quota that lets an allocation through if it cannot learn the device. */
#include "ledger.h"
#include "pointers.h"

EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    if (REAL(cuCtxGetDevice)(&(CUdevice){0}))
        return REAL(cuMemAlloc_v2)(memory, size);
    CUresult refusal = ledger_reserve(in_granules(size));
    return refusal ? refusal : ledger_settle(REAL(cuMemAlloc_v2)(memory, size), memory, in_granules(size));
}
