/* A library that is linked to the driver. It calls it in its constructor, and when it is asked to. */
#include "cuda_api.h"

__attribute__((constructor)) static void start(void)
{
    CUcontext context;
    if (!cuInit(0) && !cuDevicePrimaryCtxRetain(&context, 0))
        cuCtxSetCurrent(context);
}

int allocate(void)
{
    CUdeviceptr memory;
    return cuMemAlloc_v2(&memory, 4096) || cuMemFree_v2(memory);
}
