/* A quota that counts the width of a row, and not its pitch. */
#include "ledger.h"
#include "pointers.h"

EXPORT CUresult cuMemAllocPitch_v2(CUdeviceptr *memory, size_t *pitch, size_t width, size_t height, unsigned element)
{
    CUresult refusal = ledger_reserve(width * height);
    return refusal ? refusal : ledger_settle(REAL(cuMemAllocPitch_v2)(memory, pitch, width, height, element), memory, width * height);
}
