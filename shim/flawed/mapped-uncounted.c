/* A quota that stops counting physical memory at its release, though it is still mapped. */
#include "ledger.h"
#include "pointers.h"

EXPORT CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle, unsigned long long flags)
{
    return REAL(cuMemMap)(address, size, offset, handle, flags);
}
