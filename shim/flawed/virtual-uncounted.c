/* A quota that does not count cuMemCreate. */
#include "ledger.h"
#include "pointers.h"

EXPORT CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size, const CUmemAllocationProp *place,
                            unsigned long long flags)
{
    return REAL(cuMemCreate)(handle, size, place, flags);
}
