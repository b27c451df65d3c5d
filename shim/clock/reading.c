/* Reading the clock. Each read and each call moves it on a little, so no two reads are equal, and a loop on it ends. */
#include <sched.h>
#include <sys/time.h>

#include "simulated.h"

enum { READ_CHARGE = 50, CALL_CHARGE = MICROSECOND };
/* A thread that has done nothing else for so many reads is spinning, and sleeps. A poll counts as several reads. */
enum { SPIN_READS = 1000, POLL_READS = 100, SHORTEST_SPIN = 20 * MICROSECOND, LONGEST_SPIN = 10 * MILLISECOND };

static THREAD_LOCAL struct spin {
    unsigned reads;
    uint64_t calls; /* the node's count when it began, and this thread's polls since then */
    int64_t slept;
    bool is_waiting;
} spin;

bool is_calendar(clockid_t clock)
{
    return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_REALTIME_ALARM || clock == CLOCK_TAI;
}

/* Those that count a processor's time stay real. */
bool is_simulated(clockid_t clock)
{
    return clock >= 0 && clock <= CLOCK_TAI && clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID;
}

int64_t peek(clockid_t clock)
{
    return the_clock()->head.now + (is_calendar(clock) ? the_clock()->head.calendar : 0);
}

bool is_spinning(void)
{
    return spin.is_waiting;
}

void stop_spinning(void)
{
    spin.reads = 0;
    spin.slept = 0;
}

static void wait_in_spin(enum wait kind, int64_t deadline)
{
    spin.is_waiting = true;
    wait_quietly(kind, deadline);
    spin.is_waiting = false;
}

/* A thread that takes the clock past a deadline waits for whoever is due, so that the order is the same in every run. */
static void charge(int64_t length)
{
    struct clock_head *head = &the_clock()->head;
    int64_t now = head->now += length;
    if (now >= head->next && !spin.is_waiting)
        wait_in_spin(WAIT_TURN, now);
}

void charge_call(void)
{
    the_clock()->head.calls++;
    charge(CALL_CHARGE);
}

/* Were a spinning thread only charged, time would pass for it while the one that it waits for had no processor. */
static void count_reads(unsigned count)
{
    if ((spin.reads += count) < SPIN_READS || spin.is_waiting)
        return;
    int64_t length = SHORTEST_SPIN + spin.slept / 8;
    length = length < LONGEST_SPIN ? length : LONGEST_SPIN;
    spin.reads = 0;
    spin.slept += length;
    wait_in_spin(WAIT_UPTIME, peek(CLOCK_MONOTONIC) + length);
}

/* A poll may be a call itself, through the hook and into the driver. Any more calls than that are other work. */
static void notice_calls(unsigned own)
{
    uint64_t calls = the_clock()->head.calls;
    if (calls - spin.calls > own)
        stop_spinning();
    spin.calls = calls;
}

void charge_poll(void)
{
    notice_calls(2);
    count_reads(POLL_READS);
    charge(READ_CHARGE);
}

static struct timespec read_clock(clockid_t clock)
{
    notice_calls(0);
    count_reads(1);
    charge(READ_CHARGE);
    return timespec_of(peek(clock));
}

WRAPS(int, clock_gettime, clockid_t clock, struct timespec *time)
{
    if (!is_simulated(clock))
        return REAL(clock_gettime)(clock, time);
    *time = read_clock(clock);
    return 0;
}

WRAPS(int, gettimeofday, struct timeval *time, void *zone)
{
    struct timespec now = read_clock(CLOCK_REALTIME);
    if (time)
        TIMESPEC_TO_TIMEVAL(time, &now);
    return zone ? REAL(gettimeofday)(&(struct timeval){0, 0}, zone) : 0;
}

WRAPS(time_t, time, time_t *place)
{
    time_t now = read_clock(CLOCK_REALTIME).tv_sec;
    return place ? *place = now : now;
}

WRAPS(int, timespec_get, struct timespec *time, int base)
{
    if (base != TIME_UTC)
        return REAL(timespec_get)(time, base);
    *time = read_clock(CLOCK_REALTIME);
    return base;
}

WRAPS(int, sched_yield, void)
{
    charge_poll();
    return REAL(sched_yield)();
}
