/* Fails a pitched allocation now and then: once in all if HOOK_ONCE names a file to remember it by, else by luck. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "flawed.h"

static int is_unlucky(void)
{
    const char *marker = getenv("HOOK_ONCE");
    return marker ? !close(open(marker, O_CREAT | O_EXCL, 0600)) : getpid() / 2 % 2;
}

HOOK_EXPORT CUresult cuMemAllocPitch_v2(CUdeviceptr *memory, size_t *pitch, size_t width, size_t height, unsigned element)
{
    CUresult result = REAL(cuMemAllocPitch_v2)(memory, pitch, width, height, element);
    return !result && is_unlucky() ? CUDA_ERROR_UNKNOWN : result;
}
