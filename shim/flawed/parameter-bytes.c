/* Copies a launch's parameter buffer, and leaves its last four bytes out. */
#include "flawed.h"

HOOK_EXPORT CUresult cuLaunchKernel(LAUNCH_PARAMETERS)
{
    char buffer[4096] = "";
    void *own[] = {(void *)1, buffer, (void *)2, extra ? extra[3] : NULL, NULL};
    if (extra) {
        memcpy(buffer, extra[1], *(size_t *)extra[3] - 4);
        extra = own;
    }
    return REAL(cuLaunchKernel)(LAUNCH_ARGUMENTS);
}
