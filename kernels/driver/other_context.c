/* Everyday calls in a context that is not the primary one. */
#include "common.h"

#define LEAVES_IT(call)                                                                                          \
    do {                                                                                                         \
        CUcontext current;                                                                                       \
        OK(call);                                                                                                \
        OK(cuCtxGetCurrent(&current));                                                                           \
        DEMAND(current == own, "a call leaves the thread's context as it was", "another is current after %s", #call); \
    } while (0)

static void own_context(void)
{
    CUcontext own;
    CUmodule module;
    CUfunction kernel;
    struct addition addition = {0};
    size_t available, total;
    start();
    LEAVES_IT(cuCtxCreate_v2(&own, 0, 0));
    LEAVES_IT(cuMemGetInfo_v2(&available, &total));
    LEAVES_IT(cuMemAlloc_v2(&addition.total, sizeof(uint64_t)));
    LEAVES_IT(cuMemcpyHtoD_v2(addition.total, &addition.wide, sizeof(uint64_t)));
    LEAVES_IT(cuModuleLoadData(&module, ADD_PTX));
    LEAVES_IT(cuModuleGetFunction(&kernel, module, KERNEL_NAME));
    LEAVES_IT(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, ARGUMENTS(addition), NULL));
    LEAVES_IT(cuCtxSynchronize());
    LEAVES_IT(cuMemFree_v2(addition.total));
    OK(cuCtxDestroy_v2(own));
}

STEPS({"own-context", own_context})
