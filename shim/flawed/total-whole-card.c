/* A quota that cuMemGetInfo shows and cuDeviceTotalMem does not. */
#include "ledger.h"
#include "pointers.h"

EXPORT CUresult cuDeviceTotalMem_v2(size_t *total, CUdevice device)
{
    return REAL(cuDeviceTotalMem_v2)(total, device);
}
