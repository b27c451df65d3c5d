/* Sends a blocking copy to the host as a queued one, and does not wait for it. */
#include "flawed.h"

HOOK_EXPORT CUresult cuMemcpyDtoH_v2(void *host, CUdeviceptr device, size_t size)
{
    return REAL(cuMemcpyDtoHAsync_v2)(host, device, size, NULL);
}
