/* A quota that never takes a destroyed array off its count. */
#include "ledger.h"
#include "pointers.h"

EXPORT CUresult cuArrayDestroy(CUarray array)
{
    return REAL(cuArrayDestroy)(array);
}
