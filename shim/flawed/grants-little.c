/* A quota that refuses every plain allocation of over 64 MiB. */
#include "ledger.h"
#include "pointers.h"

EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    CUresult refusal = size > 64 << 20 ? CUDA_ERROR_OUT_OF_MEMORY : ledger_reserve(in_granules(size));
    return refusal ? refusal : ledger_settle(REAL(cuMemAlloc_v2)(memory, size), memory, in_granules(size));
}
