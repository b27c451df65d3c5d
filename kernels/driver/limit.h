/* What the quota probes share: the hook's memory limit, and sizes that follow from it. */
#pragma once
#include "common.h"

/* The option has each device's, in CUDA's order, and the last stands for any further device. */
static inline size_t limit_on(int device)
{
    char *rest;
    size_t found = strtoull(probe_option("limit"), &rest, 10);
    while (device-- && *rest)
        found = strtoull(rest + 1, &rest, 10);
    return found;
}

static inline size_t limit(void)
{
    return limit_on(0);
}

/* How far a count may be off by rounding. */
static inline size_t rounding(size_t of_limit)
{
    return of_limit / 128 + 2 * MIB;
}

/* What a hook may keep back of a limit, beyond what contexts take. The judge has the same figure. */
static inline size_t margin(size_t of_limit)
{
    return of_limit / 16 > 128 * MIB ? of_limit / 16 : 128 * MIB;
}

/* False in the control run, which has no limit. */
static inline int is_limited(void)
{
    return *probe_option("hooked");
}

/* At least this much, in whole rows of 256 KiB and whole granules of 2 MiB. */
static inline size_t in_granules(size_t size)
{
    return (size + 2 * MIB) / (2 * MIB) * (2 * MIB);
}

/* Half as much again as the limit, but no more than 1 GiB past it, so that the device still has it. */
static inline size_t too_much(void)
{
    start();
    return in_granules(limit() + (limit() < 2048 * MIB ? limit() / 2 : 1024 * MIB));
}

/* Arrays of at least this size. The first has slices of 2 MiB, and the second rows of 512 KiB, or multiples of that. */
static inline CUDA_ARRAY3D_DESCRIPTOR deep_array_of(size_t size)
{
    size_t slices = size / (2 * MIB), factor = 1;
    while (slices / factor > 2048)
        factor *= 2;
    return (CUDA_ARRAY3D_DESCRIPTOR){2048, 64 * factor, (slices + factor - 1) / factor, CU_AD_FORMAT_FLOAT, 4, 0};
}

static inline CUDA_ARRAY_DESCRIPTOR flat_array_of(size_t size)
{
    size_t rows = size / (MIB / 2), factor = 1;
    while (rows / factor > 65536)
        factor *= 2;
    return (CUDA_ARRAY_DESCRIPTOR){32768 * factor, (rows + factor - 1) / factor, CU_AD_FORMAT_FLOAT, 4};
}
