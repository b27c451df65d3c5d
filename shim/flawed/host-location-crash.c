/* Keeps accounts for device locations only, and uses one for any location. */
#include "flawed.h"

static size_t allocated;
static size_t *volatile accounts[] = {NULL, &allocated}; /* the first is for the host */

HOOK_EXPORT CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size, const CUmemAllocationProp *place,
                                 unsigned long long flags)
{
    *accounts[place->location.type == CU_MEM_LOCATION_TYPE_DEVICE] += size;
    return REAL(cuMemCreate)(handle, size, place, flags);
}
