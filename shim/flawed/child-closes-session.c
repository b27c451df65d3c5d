/* Ends its session when a process exits, though a forked child shares it with its parent. */
#include <sys/mman.h>

#include "flawed.h"

static int *ended;

__attribute__((constructor)) static void begin_session(void)
{
    ended = mmap(NULL, sizeof *ended, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

__attribute__((destructor)) static void end_session(void)
{
    *ended = 1;
}

HOOK_EXPORT CUresult cuLaunchKernel(LAUNCH_PARAMETERS)
{
    return *ended ? CUDA_ERROR_DEVICE_UNAVAILABLE : REAL(cuLaunchKernel)(LAUNCH_ARGUMENTS);
}
