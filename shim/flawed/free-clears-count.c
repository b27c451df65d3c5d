/* A quota that forgets every plain allocation when one is freed. */
#include "ledger.h"
#include "pointers.h"

enum { KEPT = 8 };
static __thread CUdeviceptr recent[KEPT];
static __thread unsigned made;

EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    CUresult result = ledger_reserve(in_granules(size));
    if (!result && !(result = ledger_settle(REAL(cuMemAlloc_v2)(memory, size), memory, in_granules(size))))
        recent[made++ % KEPT] = *memory;
    return result;
}

EXPORT CUresult cuMemFree_v2(CUdeviceptr memory)
{
    for (unsigned index = 0; index < KEPT && index < made; index++)
        if (recent[index] != memory)
            ledger_release(CUDA_SUCCESS, recent[index]);
    made = 0;
    return ledger_release(REAL(cuMemFree_v2)(memory), memory);
}
