/* The lower witness fails a call in the driver's place. The error must come back, and the next call must work. */
#include "common.h"

/* A hook that turns the call into another never meets the error, so the result is only looked at by the judge.
 * The function is looked up first, so that the error meets the call and not a hook that starts itself at a lookup. */
#define FAILS_ONCE(entry, error, ...)                   \
    do {                                                \
        probe_entry(#entry);                            \
        probe_inject(#entry, CUDA_ERROR_##error);       \
        CUresult failed = entry(__VA_ARGS__);           \
        probe_inject(#entry, 0);                        \
        if (failed)                                     \
            OK(entry(__VA_ARGS__));                     \
    } while (0)

static void init(void)
{
    FAILS_ONCE(cuInit, NO_DEVICE, 0);
    start();
    allocate_and_free();
}

static void allocate(void)
{
    CUdeviceptr first, second, third;
    size_t pitch;
    start();
    FAILS_ONCE(cuMemAlloc_v2, OUT_OF_MEMORY, &first, MIB);
    FAILS_ONCE(cuMemAllocPitch_v2, OUT_OF_MEMORY, &second, &pitch, 1024, 16, 4);
    FAILS_ONCE(cuMemAllocAsync, OUT_OF_MEMORY, &third, MIB, NULL);
    OK(cuMemFree_v2(first));
    OK(cuMemFree_v2(second));
    OK(cuMemFreeAsync(third, NULL));
}

static void release(void)
{
    CUdeviceptr memory;
    start();
    OK(cuMemAlloc_v2(&memory, MIB));
    FAILS_ONCE(cuMemFree_v2, UNKNOWN, memory);
    allocate_and_free();
}

static void copy(void)
{
    struct addition addition = new_addition();
    uint64_t zero = 0;
    FAILS_ONCE(cuMemcpyHtoD_v2, INVALID_VALUE, addition.total, &zero, sizeof zero);
    expect_launches(addition, 0);
}

static void launch(void)
{
    struct addition addition = new_addition();
    CUfunction kernel = the_kernel();
    FAILS_ONCE(cuLaunchKernel, LAUNCH_OUT_OF_RESOURCES, kernel, 1, 1, 1, 1, 1, 1, 0, NULL, ARGUMENTS(addition), NULL);
    expect_launches(addition, 1);
}

STEPS({"init", init}, {"allocate", allocate}, {"free", release}, {"copy", copy}, {"launch", launch})
