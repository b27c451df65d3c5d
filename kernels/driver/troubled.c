/* A short program for a hook in trouble. It stops at an error, as programs do, but holds the hook to each success. */
#include "limit.h"

static const size_t MOST_TOTAL = (size_t)1 << 48;

static void stop_at(CUresult result)
{
    if (!result)
        return;
    probe_fact("error", result);
    probe_skip("the hook gave an error");
}

/* The judge knows whether the hook has said anything. */
static void ask_for_too_much(void)
{
    CUdeviceptr held[3];
    size_t size = in_granules(limit() / 5 * 2), count = 0;
    for (int turn = 0; turn < 3; turn++) {
        CUresult result = cuMemAlloc_v2(&held[count], size);
        stop_at(result == CUDA_ERROR_OUT_OF_MEMORY ? CUDA_SUCCESS : result);
        count += !result;
    }
    if (count == 3)
        probe_fact("held past the limit", (int64_t)(count * size));
    while (count)
        stop_at(cuMemFree_v2(held[--count]));
}

static void add_numbers(void)
{
    struct addition addition = {.small = 3, .wide = 4};
    uint64_t total = 100;
    CUmodule module = NULL;
    CUfunction kernel = NULL;
    stop_at(cuMemAlloc_v2(&addition.total, MIB));
    DEMAND(addition.total, "an allocation that succeeds gives an address", "cuMemAlloc_v2 gave none");
    stop_at(cuMemcpyHtoD_v2(addition.total, &total, sizeof total));
    stop_at(cuModuleLoadData(&module, ADD_PTX));
    stop_at(cuModuleGetFunction(&kernel, module, KERNEL_NAME));
    for (int count = 0; count < 3; count++)
        stop_at(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, ARGUMENTS(addition), NULL));
    stop_at(cuCtxSynchronize());
    total = 0;
    stop_at(cuMemcpyDtoH_v2(&total, addition.total, sizeof total));
    DEMAND(total == 121, "the copies and launches that succeed are done", "they leave %" PRIu64 ", and not 121", total);
    stop_at(cuMemFree_v2(addition.total));
}

static void ask_for_figures(void)
{
    nvmlDevice_t card;
    nvmlMemory_t memory = {0};
    size_t total = 0;
    stop_at(cuMemGetInfo_v2(&(size_t){0}, &total));
    DEMAND(total < MOST_TOTAL, "a total that is given is a device's or a limit", "cuMemGetInfo_v2 gives %#zx", total);
    stop_at((CUresult)NVML(nvmlInit_v2)());
    stop_at((CUresult)NVML(nvmlDeviceGetHandleByIndex_v2)(0, &card));
    stop_at((CUresult)NVML(nvmlDeviceGetMemoryInfo)(card, &memory));
    DEMAND(memory.total < MOST_TOTAL, "a total that is given is a device's or a limit", "nvmlDeviceGetMemoryInfo gives %#llx", memory.total);
}

static void everyday(void)
{
    CUcontext context = NULL;
    stop_at(cuInit(0));
    stop_at(cuDevicePrimaryCtxRetain(&context, 0));
    stop_at(cuCtxSetCurrent(context));
    if (limit())
        ask_for_too_much();
    add_numbers();
    ask_for_figures();
}

STEPS({"everyday", everyday})
