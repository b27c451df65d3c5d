/* For the probes that meet a memory limit or NVML. */
#pragma once
#include <dlfcn.h>

#include "common.h"

/* Of the first device; 0 if the hook has none. */
static inline size_t limit(void)
{
    return strtoull(probe_option("limit"), NULL, 10);
}

/* At least this much, in whole granules of 2 MiB. */
static inline size_t in_granules(size_t size)
{
    return (size + 2 * MIB) / (2 * MIB) * (2 * MIB);
}

static inline void *of_nvml(const char *name)
{
    void *found = dlsym(dlopen("libnvidia-ml.so.1", RTLD_NOW), name);
    if (!found)
        probe_skip("NVML lacks a function that this needs");
    return found;
}
#define NVML(name) ((__typeof__(&name))of_nvml(#name))
