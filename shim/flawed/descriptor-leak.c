/* Loses a descriptor whenever it is asked for the free memory. */
#include <fcntl.h>

#include "flawed.h"

HOOK_EXPORT CUresult cuMemGetInfo_v2(size_t *available, size_t *total)
{
    open("/dev/null", O_RDONLY);
    return REAL(cuMemGetInfo_v2)(available, total);
}
