/* A quota that checks before the driver's call and adds after it, with no lock between. */
#include "ledger.h"
#include "pointers.h"

EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    if (size > ledger_limit() - ledger_used())
        return CUDA_ERROR_OUT_OF_MEMORY;
    CUresult result = REAL(cuMemAlloc_v2)(memory, size);
    ledger_adjust(ledger_device(), (int64_t)size);
    return ledger_settle(result, memory, size);
}
