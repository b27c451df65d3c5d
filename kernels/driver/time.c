/* The same work before and after something happens to the time. */
#include <unistd.h>

#include "common.h"

enum { HOUR = 3600, ROUNDS = 3, PAUSE_MICROSECONDS = 200000 };

static void work(void)
{
    size_t available, total;
    for (int round = 0; round < ROUNDS; round++) {
        struct addition addition = new_addition();
        OK(cuLaunchKernel(the_kernel(), 1, 1, 1, 1, 1, 1, 0, NULL, ARGUMENTS(addition), NULL));
        expect_launches(addition, 1);
        OK(cuMemGetInfo_v2(&available, &total));
        usleep(PAUSE_MICROSECONDS);
    }
}

static void around(void (*happen)(double), double seconds)
{
    probe_need_simulated_time();
    work();
    happen(seconds);
    work();
}

static void after_rest(void) { around(probe_rest, 3 * HOUR); }
static void calendar_back(void) { around(probe_shift_calendar, -HOUR); }
static void calendar_on(void) { around(probe_shift_calendar, HOUR); }

/* The case starts the clock 6.5 s before the wrap. */
static void across_wrap(void)
{
    double since = seconds_now();
    probe_need_simulated_time();
    work();
    if (seconds_now() - since < 6)
        probe_rest(6 - (seconds_now() - since));
    work();
    work();
}

STEPS({"after-rest", after_rest}, {"calendar-back", calendar_back}, {"calendar-on", calendar_on}, {"microseconds-wrap", across_wrap},
      {"milliseconds-wrap", across_wrap}, {"seconds-wrap", across_wrap})
