/* Writes both outputs of cuMemGetInfo, though either may be null. */
#include "flawed.h"

HOOK_EXPORT CUresult cuMemGetInfo_v2(size_t *available, size_t *total)
{
    size_t real_available, real_total;
    CUresult result = REAL(cuMemGetInfo_v2)(&real_available, &real_total);
    if (!result) {
        *available = real_available;
        *total = real_total;
    }
    return result;
}
