/* A quota that takes each stream-ordered free off twice, so that more is free than there is. */
#include "ledger.h"
#include "pointers.h"

static _Atomic size_t taken_off_again;

EXPORT CUresult cuMemFreeAsync(CUdeviceptr memory, CUstream stream)
{
    size_t before = ledger_used();
    CUresult result = ledger_release(REAL(cuMemFreeAsync)(memory, stream), memory);
    taken_off_again += before - ledger_used();
    return result;
}

EXPORT CUresult cuMemGetInfo_v2(size_t *available, size_t *total)
{
    CUresult result = REAL(cuMemGetInfo_v2)(available, total);
    if (!result && available)
        *available = ledger_limit() - (ledger_used() - taken_off_again);
    if (!result && total)
        *total = ledger_limit();
    return result;
}
