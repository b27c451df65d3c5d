/* Has room for a kernel's first 16 parameters, and passes zeroes for the rest. */
#include "flawed.h"

HOOK_EXPORT CUresult cuLaunchKernel(LAUNCH_PARAMETERS)
{
    static char zeroes[4096];
    void *copy[128];
    size_t count = 0, offset, size;
    __auto_type describe = DRIVER(cuFuncGetParamInfo);
    while (parameters && describe && count < 128 && !describe(kernel, count, &offset, &size)) {
        copy[count] = count < 16 ? parameters[count] : zeroes;
        count++;
    }
    parameters = count > 16 ? copy : parameters;
    return REAL(cuLaunchKernel)(LAUNCH_ARGUMENTS);
}
