/* A quota that goes on counting a destroyed context's memory. */
#include "ledger.h"
#include "pointers.h"

EXPORT CUresult cuCtxDestroy_v2(CUcontext context)
{
    return REAL(cuCtxDestroy_v2)(context);
}
