/* The total memory that a program under a limit is shown, by CUDA and by NVML. */
#include <dlfcn.h>

#include "limit.h"

static nvmlDevice_t the_device(void)
{
    nvmlDevice_t device;
    start();
    OK(nvmlInit_v2());
    OK(nvmlDeviceGetHandleByIndex_v2(0, &device));
    return device;
}

static void compare(const char *function, size_t by_nvml, size_t free_by_nvml)
{
    size_t available, by_cuda;
    OK(cuMemGetInfo_v2(&available, &by_cuda));
    /* With no hook, too, NVML counts a reserve that CUDA does not. */
    int agree = by_nvml >= by_cuda && by_nvml <= limit() + limit() / 16;
    DEMAND(!is_limited() || (agree && by_cuda <= limit()), "CUDA and NVML both give the limit as the total",
           "cuMemGetInfo_v2 gives %zu MiB and %s %zu MiB, with a limit of %zu MiB", by_cuda / MIB, function, by_nvml / MIB,
           limit() / MIB);
    DEMAND(free_by_nvml <= by_nvml, "NVML's free memory is no more than its total", "%s gives %zu MiB free of %zu MiB",
           function, free_by_nvml / MIB, by_nvml / MIB);
}

static void *looked_up(const char *name)
{
    void *found = dlsym(dlopen("libnvidia-ml.so.1", RTLD_NOW), name);
    if (!found && !is_limited())
        probe_skip("this driver's NVML has no such function");
    DEMAND(found, "dlsym finds NVML's functions", "it does not find %s", name);
    return found;
}

static void first_version(__typeof__(&nvmlDeviceGetMemoryInfo) get_memory)
{
    nvmlMemory_t memory;
    OK(get_memory(the_device(), &memory));
    compare("nvmlDeviceGetMemoryInfo", memory.total, memory.free);
}

static void linked(void)
{
    first_version(nvmlDeviceGetMemoryInfo);
}

static void by_dlsym(void)
{
    first_version(looked_up("nvmlDeviceGetMemoryInfo"));
}

static void second_version(void)
{
    __typeof__(&nvmlDeviceGetMemoryInfo_v2) get_memory = looked_up("nvmlDeviceGetMemoryInfo_v2");
    nvmlMemory_v2_t memory = {.version = sizeof memory | 2 << 24};
    OK(get_memory(the_device(), &memory));
    compare("nvmlDeviceGetMemoryInfo_v2", memory.total, memory.free);
}

static void watch(void *unused)
{
    nvmlDevice_t device;
    nvmlMemory_t memory;
    (void)unused;
    OK(nvmlInit_v2());
    OK(nvmlDeviceGetHandleByIndex_v2(0, &device));
    OK(nvmlDeviceGetMemoryInfo(device, &memory));
    DEMAND(!is_limited() || (memory.total + margin(limit()) >= limit() && memory.total <= limit() + limit() / 16),
           "a process that uses only NVML is shown the limit", "nvmlDeviceGetMemoryInfo gives %zu MiB, with a limit of %zu MiB",
           (size_t)memory.total / MIB, limit() / MIB);
}

/* As nvidia-smi does, beside a program that is at work. */
static void without_cuda(void)
{
    start();
    struct probe_actor *watcher = probe_actor(PROBE_AFRESH);
    ON(watcher, watch, (int){0});
}

static void device_total(void)
{
    size_t total;
    start();
    OK(cuDeviceTotalMem_v2(&total, 0));
    DEMAND(!is_limited() || total <= limit(), "the device's total memory is the limit",
           "cuDeviceTotalMem_v2 gives %zu MiB, with a limit of %zu MiB", total / MIB, limit() / MIB);
}

STEPS({"device-total", device_total}, {"nvml-linked", linked}, {"nvml-dlsym", by_dlsym}, {"nvml-v2-dlsym", second_version},
      {"nvml-alone", without_cuda})
