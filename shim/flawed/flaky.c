/* Fails every other pitched allocation. The file in HOOK_TOGGLE keeps count across processes, or else luck does. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "flawed.h"

static int is_unlucky(void)
{
    const char *toggle = getenv("HOOK_TOGGLE");
    if (!toggle)
        return getpid() / 2 % 2;
    return unlink(toggle) && !close(creat(toggle, 0600));
}

HOOK_EXPORT CUresult cuMemAllocPitch_v2(CUdeviceptr *memory, size_t *pitch, size_t width, size_t height, unsigned element)
{
    CUresult result = REAL(cuMemAllocPitch_v2)(memory, pitch, width, height, element);
    return !result && is_unlucky() ? CUDA_ERROR_UNKNOWN : result;
}
