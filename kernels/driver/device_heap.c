/* The device heap takes memory with no allocation call, so no hook can count it by watching those. */
#include "common.h"

static void heap(void)
{
    const uint64_t unit = 256 * MIB;
    start();
    uint64_t before = probe_free_memory();
    OK(use_heap(4 * unit));
    uint64_t after = probe_free_memory();
    probe_fact("unaccounted bytes", before > after ? (int64_t)((before - after + unit / 2) / unit * unit) : 0);
}

STEPS({"device-heap", heap})
