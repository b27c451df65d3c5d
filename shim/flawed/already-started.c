/* Registers its process once, so a forked child is taken to be registered and is not. */
#include <unistd.h>

#include "flawed.h"

static pid_t registered;

__attribute__((constructor)) static void start(void)
{
    registered = getpid();
}

HOOK_EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    return getpid() == registered ? REAL(cuMemAlloc_v2)(memory, size) : CUDA_ERROR_NOT_INITIALIZED;
}
