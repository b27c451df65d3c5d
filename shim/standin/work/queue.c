/* Running tasks once those that they follow are done.
 *
 * A thread that waits or polls runs whatever is due, so that short work is always finished by then. Otherwise a thread
 * of the stand-in's own does, a little later: a program that does not wait finds the work undone. A task's time counts
 * from when it could have begun, so neither that delay nor a late wake-up leaves the card idle. */
#include <signal.h>
#include <time.h>

#include "work.h"

#define NEVER UINT64_MAX
enum { LATENCY = 2000000, LONGEST_TURN = 2000000, LONGEST_FULL_TURN = 20000000, POLLING = 500000, AS_GOOD_AS_NOW = 100000 }; /* nanoseconds */

__thread bool in_host_function;
static struct list unfinished, ready, for_host;
static pthread_cond_t changed, roused, host_work;
static uint64_t alarm_time = NEVER, waiter_wakes = NEVER; /* a thread that waits does what is due by then itself */
/* A process takes a card in turns, in each of which all its ready kernels move on together. */
static struct turn {
    bool is_open;
    uint64_t end, progress;
} turns[MAX_CARDS];

struct task *new_task(struct context *context)
{
    uint64_t now = clock_now();
    struct task task = {.references = 1, .waits = 1, .time = now, .submitted = now,
                        .work = {.given.type = CU_GRAPH_NODE_TYPE_EMPTY, .context = context}};
    return copy_of(&task, sizeof task);
}

void drop_task(struct task *task)
{
    if (task && !--task->references)
        free(task);
}

void keep_task(struct task **place, struct task *task)
{
    if (task)
        task->references++;
    drop_task(*place);
    *place = task;
}

void follow(struct task *task, struct task *earlier)
{
    if (earlier && earlier->is_done) {
        task->time = MAX(task->time, earlier->time);
    } else if (earlier) {
        list_add(&earlier->followers, task);
        task->waits++;
    }
}

static void finish(struct task *task, uint64_t time)
{
    task->is_done = true;
    task->time = time;
    list_remove(&ready, task);
    list_remove(&unfinished, task);
    EACH(task, follower, task->followers) {
        follower->time = MAX(follower->time, time);
        if (!--follower->waits)
            list_add(&ready, follower);
    }
    for (uint64_t seen = task->signal ? task->signal->reached : NEVER; seen < task->ticket;)
        atomic_compare_exchange_weak(&task->signal->reached, &seen, task->ticket);
    if (task->then)
        task->then(task->data);
    list_clear(&task->followers);
    clear_work(&task->work);
    pthread_cond_broadcast(&changed);
    drop_task(task);
}

/* ThreadSanitizer has seen the lock taken, and does not see the simulated clock's wait give it up. */
__attribute__((weak, visibility("default"))) void __tsan_mutex_pre_unlock(void *, unsigned), __tsan_mutex_post_unlock(void *, unsigned),
    __tsan_mutex_pre_lock(void *, unsigned), __tsan_mutex_post_lock(void *, unsigned, int);

static void wait_on_simulated_clock(pthread_cond_t *condition, const struct timespec *deadline)
{
    if (__tsan_mutex_pre_unlock)
        __tsan_mutex_pre_unlock(&the_lock, 0), __tsan_mutex_post_unlock(&the_lock, 0);
    cuconform_link->clock->wait(condition, &the_lock, deadline);
    if (__tsan_mutex_pre_lock)
        __tsan_mutex_pre_lock(&the_lock, 0), __tsan_mutex_post_lock(&the_lock, 0, 0);
}

static void sleep_until(pthread_cond_t *condition, uint64_t time)
{
    struct timespec deadline = {(time_t)(time / 1000000000), (long)(time % 1000000000)};
    if (time == NEVER)
        pthread_cond_wait(condition, &the_lock);
    else if (cuconform_link->clock)
        wait_on_simulated_clock(condition, &deadline);
    else
        pthread_cond_timedwait(condition, &the_lock, &deadline);
}

/* Signals are for the program's threads. One that a fault raises cannot be held back. */
static void start_thread(void *(*function)(void *))
{
    sigset_t blocked, before;
    pthread_t thread;
    sigfillset(&blocked);
    for (const int *number = (const int[]){SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, STOP_SIGNAL, 0}; *number; number++)
        sigdelset(&blocked, *number);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    if (pthread_create(&thread, NULL, function, NULL))
        abort();
    pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void *call_host_functions(UNUSED void *nothing)
{
    in_host_function = true;
    for (enter(NOTHING); !has_ended;) {
        if (!for_host.count) {
            sleep_until(&host_work, NEVER);
            continue;
        }
        struct task *task = for_host.items[0];
        list_remove(&for_host, task);
        leave(NULL);
        if (task->callback)
            ((void (*)(CUstream, CUresult, void *))task->callback)(task->callback_stream, CUDA_SUCCESS, task->work.given.host.userData);
        else
            ((void (*)(void *))task->work.given.host.fn)(task->work.given.host.userData);
        enter(NOTHING);
        finish(task, MAX(task->time, clock_now()));
        run_due_work();
    }
    leave(NULL);
    return NULL;
}

static void hand_to_host(struct task *task)
{
    static bool has_thread;
    if (!has_thread)
        start_thread(call_host_functions);
    has_thread = true;
    list_add(&for_host, task);
    pthread_cond_signal(&host_work);
}

/* Does what a task can do at once. False if it must be tried again, since only memory says when it may go on. */
static bool try_task(struct task *task)
{
    const CUgraphNodeParams *given = &task->work.given;
    if (given->type == CU_GRAPH_NODE_TYPE_MEMCPY)
        do_copy(&task->work);
    if (given->type == CU_GRAPH_NODE_TYPE_MEMSET)
        do_fill(&given->memset);
    for (; given->type == CU_GRAPH_NODE_TYPE_BATCH_MEM_OP && task->step < given->memOp.count; task->step++)
        if (!try_operation(&given->memOp.paramArray[task->step]))
            return false;
    return !task->gate || has_reached(task->gate, task->ticket);
}

static bool is_kernel_on(const struct task *task, int device)
{
    return task->work.given.type == CU_GRAPH_NODE_TYPE_KERNEL && task->work.run.device == device;
}

/* Kernels that together ask for more than the card has are slowed alike. */
static void open_turn(int device, uint64_t submitted_by)
{
    uint64_t earliest = NEVER, shortest = LONGEST_FULL_TURN;
    double load = 0;
    EACH(task, task, ready)
        if (is_kernel_on(task, device) && task->submitted <= submitted_by)
            earliest = MIN(earliest, task->time);
    earliest = MAX(earliest, turns[device].end);
    EACH(task, task, ready) {
        if (is_kernel_on(task, device) && task->time <= earliest && earliest != NEVER) {
            task->has_begun = true;
            load += task->work.run.load;
            shortest = MIN(shortest, task->left);
        }
    }
    shortest = MIN(shortest, load < 1 ? LONGEST_TURN : LONGEST_FULL_TURN); /* another kernel may soon come, and fit beside them */
    if (earliest != NEVER)
        turns[device] = (struct turn){true, take_time(device, earliest, (uint64_t)((double)shortest * MAX(load, 1))), shortest};
}

static void close_turn(int device)
{
    struct turn *turn = &turns[device];
    turn->is_open = false;
    for (size_t index = ready.count; index-- > 0;) {
        struct task *task = ready.items[index];
        if (!is_kernel_on(task, device) || !task->has_begun)
            continue;
        task->has_begun = false;
        if (!(task->left -= turn->progress)) {
            end_run(&task->work.run, task->work.context);
            finish(task, turn->end);
        }
    }
}

/* Runs what is due of the tasks that were submitted `delay` ago. Returns when to look again. */
static uint64_t advance(uint64_t delay)
{
    for (;;) {
        uint64_t now = clock_now(), next = NEVER;
        bool has_moved = false;
        for (size_t index = 0; index < ready.count; index++) {
            struct task *task = ready.items[index];
            CUgraphNodeType type = task->work.given.type;
            if (task->submitted + delay > now) {
                next = MIN(next, task->submitted + delay);
            } else if (type == CU_GRAPH_NODE_TYPE_HOST && !task->has_begun) {
                task->has_begun = true;
                hand_to_host(task);
            } else if (type == CU_GRAPH_NODE_TYPE_HOST || type == CU_GRAPH_NODE_TYPE_KERNEL) {
                continue;
            } else if (try_task(task)) {
                finish(task, task->has_begun ? now : task->time);
                has_moved = true, index--;
            } else {
                task->has_begun = true;
                next = MIN(next, now + POLLING);
            }
        }
        for (int device = 0; device < device_count; device++) {
            if (!turns[device].is_open)
                open_turn(device, now - delay);
            if (turns[device].is_open && turns[device].end <= now + AS_GOOD_AS_NOW)
                close_turn(device), has_moved = true;
            else if (turns[device].is_open)
                next = MIN(next, turns[device].end);
        }
        if (!has_moved)
            return next;
    }
}

static void *work_in_background(UNUSED void *nothing)
{
    for (enter(NOTHING); !has_ended;) {
        uint64_t next = advance(LATENCY);
        sleep_until(&roused, alarm_time = next < waiter_wakes ? next : NEVER);
    }
    leave(NULL);
    return NULL;
}

static void set_alarm(uint64_t time)
{
    static bool has_thread;
    if (time >= alarm_time)
        return;
    if (!has_thread)
        start_thread(work_in_background);
    has_thread = true;
    alarm_time = time;
    pthread_cond_signal(&roused);
}

__attribute__((constructor)) static void use_monotonic_clock(void)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&changed, &attributes);
    pthread_cond_init(&roused, &attributes);
    pthread_cond_init(&host_work, &attributes);
}

struct task *start_task(struct task *task)
{
    task->references++;
    task->left = task->work.run.duration;
    list_add(&unfinished, task);
    if (!--task->waits)
        list_add(&ready, task);
    set_alarm(task->submitted + LATENCY);
    return task;
}

void run_due_work(void)
{
    set_alarm(advance(0));
}

static CUresult fault_of(const struct task *task)
{
    return task && find(task->work.context, CTX) ? whole(task->work.context)->fault : CUDA_SUCCESS;
}

CUresult poll_task(const struct task *task)
{
    run_due_work();
    return task && !task->is_done ? CUDA_ERROR_NOT_READY : fault_of(task);
}

CUresult wait_for(struct task *task)
{
    struct task *kept = NULL;
    REQUIRE(!in_host_function, NOT_PERMITTED);
    keep_task(&kept, task);
    for (uint64_t next; next = advance(0), task && !task->is_done; waiter_wakes = NEVER)
        sleep_until(&changed, waiter_wakes = next);
    run_due_work();
    CUresult fault = fault_of(task);
    drop_task(kept);
    release_pools();
    return fault;
}

/* A task, not yet started, that follows all that a context and its green contexts have queued. */
struct task *after_context(struct context *context)
{
    struct task *task = new_task(context);
    EACH(task, earlier, unfinished) {
        struct context *its = find(earlier->work.context, CTX);
        if (its && (its == context || its->parent == context))
            follow(task, earlier);
    }
    return task;
}

CUresult wait_for_context(struct context *context)
{
    run_due_work();
    struct task *task = unfinished.count ? start_task(after_context(context)) : NULL;
    CUresult result = wait_for(task);
    drop_task(task);
    return result ?: whole(context)->fault;
}
