/* Takes it for granted that an allocating thread has a context. */
#include "flawed.h"

static size_t allocated;
static size_t *volatile accounts[] = {NULL, &allocated}; /* the first is for no context */

HOOK_EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    CUcontext context = NULL;
    DRIVER(cuCtxGetCurrent)(&context);
    *accounts[context != NULL] += size;
    return REAL(cuMemAlloc_v2)(memory, size);
}
