/* A quota that never takes a stream-ordered free off its count. */
#include "ledger.h"
#include "pointers.h"

EXPORT CUresult cuMemFreeAsync(CUdeviceptr memory, CUstream stream)
{
    return REAL(cuMemFreeAsync)(memory, stream);
}
