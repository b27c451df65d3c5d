/* Telling the launcher of a deadline. The thread then waits in the real system call, which the launcher interrupts. */
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "simulated.h"

enum { SLACK = 50 * MICROSECOND }; /* Linux wakes a sleeper this late */
static const struct timespec PAST = {0, 0}, FAR = {(time_t)1 << 33, 0};

static struct waiter *claim(void)
{
    struct clock *clock = the_clock();
    for (uint32_t index = 0; index < MAX_WAITERS; index++) {
        if (clock->waiters[index].kind || !atomic_compare_exchange_strong(&clock->waiters[index].kind, &(uint32_t){WAIT_FREE}, WAIT_CLAIMED))
            continue;
        for (uint32_t count = clock->head.waiter_count; count <= index;)
            atomic_compare_exchange_weak(&clock->head.waiter_count, &count, index + 1);
        return &clock->waiters[index];
    }
    ask_for_real_clock("too many threads wait at once");
    return NULL;
}

struct wait_state begin_wait(enum wait kind, int64_t deadline)
{
    struct clock_head *head = &the_clock()->head;
    struct waiter *waiter = claim();
    if (!waiter)
        return (struct wait_state){NULL, &PAST};
    int error = errno;
    waiter->pid = (uint32_t)real_syscall_function(SYS_getpid);
    waiter->tid = (uint32_t)real_syscall_function(SYS_gettid);
    waiter->deadline = deadline;
    waiter->seconds = FAR.tv_sec;
    waiter->kind = kind;
    int64_t uptime = deadline - (kind == WAIT_CALENDAR ? head->calendar : 0);
    for (int64_t next = head->next; uptime < next;)
        atomic_compare_exchange_weak(&head->next, &next, uptime);
    real_syscall_function(SYS_kill, head->launcher, SIGUSR1);
    errno = error;
    return (struct wait_state){waiter, (const struct timespec *)&waiter->seconds};
}

struct wait_state begin_until(clockid_t clock, const struct timespec *deadline)
{
    if (!is_valid(deadline) || !is_simulated(clock)) /* the real function refuses it, or waits with no end */
        return (struct wait_state){NULL, deadline};
    if (nanoseconds_of(deadline) <= peek(clock)) {
        charge_poll();
        return (struct wait_state){NULL, &PAST};
    }
    stop_spinning();
    return begin_wait(is_calendar(clock) ? WAIT_CALENDAR : WAIT_UPTIME, sum(nanoseconds_of(deadline), SLACK));
}

struct wait_state begin_for(int64_t length)
{
    struct timespec deadline = timespec_of(sum(peek(CLOCK_MONOTONIC), length));
    return begin_until(CLOCK_MONOTONIC, &deadline);
}

bool end_wait(struct wait_state wait)
{
    return wait.waiter && atomic_exchange(&wait.waiter->kind, WAIT_FREE) == WAIT_OVER;
}

void wait_quietly(enum wait kind, int64_t deadline)
{
    int error = errno;
    struct wait_state wait = begin_wait(kind, deadline);
    while (wait.waiter && wait.waiter->kind != WAIT_OVER)
        real_syscall_function(SYS_clock_nanosleep, CLOCK_MONOTONIC, TIMER_ABSTIME, wait.timeout, NULL);
    end_wait(wait);
    errno = error;
}
