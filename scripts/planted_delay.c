/* A wrapper that takes 200 ns longer than the generated one, for `bench` to find. */
#include <time.h>

#include "hook.h"

enum { DELAY = 200, TRIAL = 200000 };
static long spins;

static void spin(long count)
{
    while (count--)
        __asm__ volatile("lfence" ::: "memory"); /* so that the wait does not overlap the work around it */
}

/* Reading the clock in each call would itself take a good part of the delay. */
__attribute__((constructor)) static void calibrate(void)
{
    struct timespec start, end;
    long best = 0;
    for (int trial = 0; trial < 5; trial++) {
        clock_gettime(CLOCK_MONOTONIC, &start);
        spin(TRIAL);
        clock_gettime(CLOCK_MONOTONIC, &end);
        long taken = (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec;
        best = !best || taken < best ? taken : best;
    }
    spins = ((long)DELAY * TRIAL + best / 2) / best;
}

__attribute__((visibility("default"))) CUresult cuCtxGetDevice(CUdevice *device)
{
    static __typeof__(&cuCtxGetDevice) real;
    real = real ? real : REAL(cuCtxGetDevice);
    spin(spins);
    return real(device);
}
