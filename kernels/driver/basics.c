/* The calls that almost every program makes. */
#include "common.h"

static void begin(void)
{
    CUcontext current, primary = start();
    CUdevice device;
    OK(cuCtxGetCurrent(&current));
    OK(cuCtxGetDevice(&device));
    EXPECT(current == primary && device == 0);
}

static void copy(void)
{
    char sent[64] = "to the device and back", received[64] = "";
    CUdeviceptr memory;
    start();
    OK(cuMemAlloc_v2(&memory, sizeof sent));
    OK(cuMemcpyHtoD_v2(memory, sent, sizeof sent));
    OK(cuMemcpyDtoH_v2(received, memory, sizeof received));
    EXPECT(!strcmp(sent, received));
    OK(cuMemFree_v2(memory));
}

static void launch(void)
{
    struct addition addition = new_addition();
    OK(cuLaunchKernel(the_kernel(), 1, 1, 1, 1, 1, 1, 0, NULL, ARGUMENTS(addition), NULL));
    expect_launches(addition, 1);
}

STEPS({"begin", begin}, {"copy", copy}, {"launch", launch})
