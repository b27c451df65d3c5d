/* Moving the simulated clock: to the next deadline once the node is at rest, or with the processor's time while a thread
 * runs on and never looks at the clock, as one does on a spin lock. */
#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "clock.h"
#include "launcher.h"

#define NEVER INT64_MAX
enum { MOST_WAKES_IN_REST = 8000 }; /* a probe's hours of rest end sooner if the hook's threads are woken this often */
/* How long threads may run with no sign of life before that counts as time. It falls each time that it had to. */
enum { LONGEST_SILENCE = 100000000, SHORTEST_SILENCE = 100000 };

static struct clock *shared;
static int64_t idle; /* how long the program has been idle on purpose */
static unsigned wakes_in_rest;

#define EACH_WAITER(waiter) for (struct waiter *waiter = shared->waiters; waiter < shared->waiters + shared->head.waiter_count; waiter++)

void keeper_give_up(const char *reason)
{
    char line[192];
    snprintf(line, sizeof line, "real-clock %s", reason);
    finish(line);
}

bool keeper_start(void)
{
    if (!job_value("clock"))
        return false;
    int file = open(job_value("clock"), O_RDWR | O_CLOEXEC);
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (shared == MAP_FAILED)
        fail("cannot map the clock");
    shared->head.launcher = (uint32_t)getpid();
    if (job_value("one-core"))
        rest_keep_to_one_core();
    if (!rest_can_be_known())
        keeper_give_up("/proc does not show what threads wait for");
    return true;
}

/* A thread tells the launcher of its wait just before it sleeps, so the launcher must not take the processor from it.
 * Children would inherit this, so it is not so while they are started. */
void keeper_stand_back(bool is_back)
{
    if (shared) {
        sched_setscheduler(0, is_back ? SCHED_BATCH : SCHED_OTHER, &(struct sched_param){0});
        prctl(PR_SET_TIMERSLACK, is_back);
    }
}

void keeper_check_trouble(void)
{
    if (shared && *shared->head.trouble)
        keeper_give_up(shared->head.trouble);
}

double keeper_time(void)
{
    static int64_t start;
    start = start ?: shared->head.now;
    return (double)(shared->head.now - start - idle) / 1e9;
}

bool keeper_has_waiter(pid_t tid)
{
    EACH_WAITER(waiter)
        if (waiter->kind != WAIT_FREE && waiter->tid == (uint32_t)tid)
            return true;
    return false;
}

static int64_t deadline_of(const struct waiter *waiter)
{
    uint32_t kind = waiter->kind;
    if (kind == WAIT_REST && wakes_in_rest >= MOST_WAKES_IN_REST)
        return shared->head.now;
    if (kind != WAIT_UPTIME && kind != WAIT_CALENDAR && kind != WAIT_REST)
        return NEVER;
    return waiter->deadline == NEVER || kind != WAIT_CALENDAR ? waiter->deadline : waiter->deadline - shared->head.calendar;
}

static struct waiter *earliest(void)
{
    struct waiter *first = NULL;
    EACH_WAITER(waiter)
        first = deadline_of(waiter) < (first ? deadline_of(first) : NEVER) ? waiter : first;
    return first;
}

static bool has_waiter_of(enum wait kind)
{
    EACH_WAITER(waiter)
        if (waiter->kind == kind)
            return true;
    return false;
}

static void note_next_deadline(void)
{
    struct waiter *first = earliest();
    shared->head.next = first ? deadline_of(first) : NEVER;
}

/* False if the wait has just ended by itself. */
static bool end(struct waiter *waiter)
{
    uint32_t kind = waiter->kind;
    if (kind <= WAIT_CLAIMED || !atomic_compare_exchange_strong(&waiter->kind, &kind, WAIT_OVER))
        return false;
    waiter->seconds = 0;
    wakes_in_rest = kind == WAIT_REST || !has_waiter_of(WAIT_REST) ? 0 : wakes_in_rest + 1;
    return true;
}

static void wake(struct waiter *waiter)
{
    pid_t pid = (pid_t)waiter->pid, tid = (pid_t)waiter->tid;
    if (!end(waiter))
        return;
    note_next_deadline();
    rest_expect_awake(tid);
    syscall(SYS_tgkill, pid, tid, WAKE_SIGNAL);
}

/* Wakes one thread whose deadline is at most `ahead` from now. Those that wait for their turn come after all that are due,
 * and go on together. False if there is nobody to wake. */
static bool wake_next(int64_t ahead, bool is_at_rest)
{
    EACH_WAITER(waiter)
        if (is_at_rest && waiter->kind != WAIT_FREE && !rest_knows((pid_t)waiter->tid)) /* it was killed or cancelled */
            waiter->kind = WAIT_FREE;
    struct waiter *first = earliest();
    int64_t distance = first ? deadline_of(first) - shared->head.now : NEVER;
    if (distance > 0 && has_waiter_of(WAIT_TURN)) {
        EACH_WAITER(waiter)
            if (waiter->kind == WAIT_TURN)
                wake(waiter);
        return true;
    }
    if (!first && is_at_rest)
        return false;
    int64_t step = distance < 0 ? 0 : distance < ahead ? distance : ahead;
    idle += has_waiter_of(WAIT_REST) ? step : 0;
    shared->head.now += step;
    if (step < distance || !(is_at_rest || rest_is_asleep((pid_t)first->tid)))
        return false;
    wake(first);
    return true;
}

/* A thread that neither waits nor looks at the clock may be spinning until a sleeper has done something. */
static void follow_processor(void)
{
    static int64_t seen_now, seen_used, silence = LONGEST_SILENCE;
    int64_t used = rest_processor_time();
    if (shared->head.now == seen_now && used >= seen_used) {
        if (used - seen_used < silence)
            return;
        if (wake_next(used - seen_used, false) && silence > SHORTEST_SILENCE)
            silence /= 4;
    }
    seen_now = shared->head.now, seen_used = used;
}

enum node_state keeper_look(void)
{
    keeper_check_trouble();
    if (rest_has_come())
        return NODE_AT_REST;
    follow_processor();
    return NODE_RUNNING;
}

enum node_state keeper_advance(double most)
{
    int64_t ahead = has_waiter_of(WAIT_REST) || most > 1e9 ? NEVER / 2 : most > 0 ? (int64_t)(most * 1e9) + 1 : 1;
    return wake_next(ahead, true) ? NODE_RUNNING : earliest() ? NODE_AT_REST : NODE_STUCK;
}

bool keeper_has_sleepers(void)
{
    return earliest() || has_waiter_of(WAIT_TURN);
}
