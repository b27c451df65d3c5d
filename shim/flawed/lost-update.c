/* A quota that loses a free which overlaps another thread's. It dawdles in the first few, so that some do. */
#include <unistd.h>

#include "ledger.h"
#include "pointers.h"

static _Atomic int freeing, frees;

EXPORT CUresult cuMemFree_v2(CUdeviceptr memory)
{
    int is_lost = freeing++ && frees < 16;
    if (frees++ < 16)
        usleep(5000);
    CUresult result = REAL(cuMemFree_v2)(memory);
    freeing--;
    return is_lost ? result : ledger_release(result, memory);
}
