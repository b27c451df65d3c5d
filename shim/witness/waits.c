/* Waiting, for hooks that send calls on later: until they have, or so that they are certain to be late. */
#include <time.h>

#include "witness.h"

enum { QUIET_MS = 20, LONGEST_SETTLING_MS = 300 };

const struct clock_services *node_clock;

static uint64_t milliseconds(void)
{
    struct timespec time;
    if (node_clock)
        return (uint64_t)node_clock->peek(CLOCK_MONOTONIC) / 1000000;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000 + (uint64_t)time.tv_nsec / 1000000;
}

void nap(long microseconds)
{
    (node_clock ? node_clock->sleep : nanosleep)(&(struct timespec){.tv_nsec = microseconds * 1000}, NULL);
}

static uint32_t delay(void)
{
    return *(volatile uint32_t *)&trace->arm.delay;
}

/* A call that is being delayed has no record yet, so the silence must outlast the delay too. */
void wait_until_settled(void)
{
    if (!(trace->options & OPTION_SETTLE))
        return;
    uint64_t start = milliseconds(), changed = start, seen = trace->next;
    for (uint64_t time = start; time - changed <= QUIET_MS + delay() && time - start < LONGEST_SETTLING_MS;) {
        nap(1000);
        time = milliseconds();
        if (trace->next != seen) {
            seen = trace->next;
            changed = time;
        }
    }
}

/* The wait ends with the step that asked for it. */
void wait_out_delay(const struct entry *entry)
{
    bool is_query = entry->is_simple && entry->pointees && entry->stream_word == NO_WORD;
    for (uint64_t end = milliseconds() + delay(); !is_query && delay() && milliseconds() <= end;)
        nap(1000);
}
