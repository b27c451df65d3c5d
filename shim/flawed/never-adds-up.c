/* A quota that holds each plain allocation to the limit, but not their sum. */
#include "ledger.h"
#include "pointers.h"

EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    if (size > ledger_limit())
        return CUDA_ERROR_OUT_OF_MEMORY;
    CUresult refusal = ledger_reserve(in_granules(size));
    CUresult result = REAL(cuMemAlloc_v2)(memory, size);
    return refusal ? result : ledger_settle(result, memory, in_granules(size));
}
