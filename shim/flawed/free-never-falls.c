/* A quota that always shows the whole limit as free. */
#include "ledger.h"
#include "pointers.h"

EXPORT CUresult cuMemGetInfo_v2(size_t *available, size_t *total)
{
    CUresult result = REAL(cuMemGetInfo_v2)(available, total);
    if (!result && available)
        *available = ledger_limit();
    if (!result && total)
        *total = ledger_limit();
    return result;
}
