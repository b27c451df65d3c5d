/* Finds its own cuMemAlloc, and leaves a status that says that nothing was found. */
#include "flawed.h"

HOOK_EXPORT CUresult cuGetProcAddress_v2(const char *name, void **function, int version, cuuint64_t flags,
                                         CUdriverProcAddressQueryResult *status)
{
    CUresult result = REAL(cuGetProcAddress_v2)(name, function, version, flags, status);
    if (result || !*function)
        return result;
    *function = hook_swap(*function);
    if (status && !strcmp(name, "cuMemAlloc"))
        *status = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    return result;
}
