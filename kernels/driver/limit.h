/* What the quota probes share: the hook's memory limit, and sizes that follow from it. */
#pragma once
#include "common.h"

static inline size_t limit(void)
{
    return strtoull(probe_option("limit"), NULL, 10);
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

/* Half as much again as the limit. */
static inline size_t too_much(void)
{
    start();
    return in_granules(limit() * 3 / 2);
}
