/* Both resolvers, for a hook that chooses its answer itself once the driver has found something. */
#pragma once
#include "flawed.h"

static void *answer(const char *name, void *found);

HOOK_EXPORT CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags)
{
    CUresult result = REAL(cuGetProcAddress)(name, function, version, flags);
    if (!result && *function)
        *function = answer(name, *function);
    return result;
}

HOOK_EXPORT CUresult cuGetProcAddress_v2(const char *name, void **function, int version, cuuint64_t flags,
                                         CUdriverProcAddressQueryResult *status)
{
    CUresult result = REAL(cuGetProcAddress_v2)(name, function, version, flags, status);
    if (!result && *function)
        *function = answer(name, *function);
    return result;
}
