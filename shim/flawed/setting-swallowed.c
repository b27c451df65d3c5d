/* Reports a context's limit as set, and never sets it. */
#include "flawed.h"

HOOK_EXPORT CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
    (void)limit, (void)value;
    return CUDA_SUCCESS;
}
