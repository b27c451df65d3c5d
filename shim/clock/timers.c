/* Alarms, POSIX timers and timer descriptors. The real timer is left unset. A thread of this library's waits on the
 * simulated clock, and then has the real one go off at once, so that the kernel gives the notice that was asked for. */
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "simulated.h"

enum kind { UNUSED, ALARM, POSIX, DESCRIPTOR };
enum { MAX_TIMERS = 256 };

static struct timer {
    enum kind kind;
    uintptr_t name;
    clockid_t clock;
    int64_t deadline, interval; /* on the monotonic clock; a deadline of 0 is none */
} timers[MAX_TIMERS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed;
static bool has_thread;

static void go_off(const struct timer *timer);

/* A signal's handler may set a timer too. */
static sigset_t enter(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_mutex_lock(&lock);
    return before;
}

static void leave(sigset_t *before)
{
    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, before, NULL);
}
#define LOCKED __attribute__((cleanup(leave))) sigset_t blocked_before = enter()

static void *keep_timers(void *nothing)
{
    for (pthread_mutex_lock(&lock);;) {
        struct timer *first = NULL;
        for (struct timer *timer = timers; timer < timers + MAX_TIMERS; timer++)
            first = timer->deadline && (!first || timer->deadline < first->deadline) ? timer : first;
        if (first && first->deadline <= peek(CLOCK_MONOTONIC)) {
            first->deadline = first->interval ? sum(first->deadline, first->interval) : 0;
            go_off(first);
        } else {
            struct timespec deadline = timespec_of(first ? first->deadline : 0);
            first ? wait_on_condition(&changed, &lock, &deadline) : pthread_cond_wait(&changed, &lock);
        }
    }
    return nothing;
}

/* A child has no timers of its parent's. Those that are descriptors go on in the parent. */
static void after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    has_thread = false;
    for (struct timer *timer = timers; timer < timers + MAX_TIMERS; timer++)
        timer->deadline = 0;
}

static void start_thread(void)
{
    static bool has_handler;
    pthread_condattr_t attributes;
    pthread_t thread;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&changed, &attributes);
    has_handler = has_handler || !pthread_atfork(NULL, NULL, after_fork);
    has_thread = !pthread_create(&thread, NULL, keep_timers, NULL) && !pthread_detach(thread);
}

static struct timer *find(enum kind kind, uintptr_t name)
{
    for (struct timer *timer = timers; timer < timers + MAX_TIMERS; timer++)
        if (timer->kind == kind && (kind == UNUSED || timer->name == name))
            return timer;
    return NULL;
}

/* A descriptor's number is given out again, so it may have a slot already. */
static struct timer *make(enum kind kind, uintptr_t name, clockid_t clock)
{
    struct timer *timer = find(kind, name) ?: find(UNUSED, 0);
    if (timer)
        *timer = (struct timer){is_simulated(clock) ? kind : UNUSED, name, clock, 0, 0};
    else
        ask_for_real_clock("a process has too many timers");
    return timer;
}

/* Gives the timer's setting, and then changes it. False if it is not simulated, or the new one is not valid. */
static bool exchange(enum kind kind, uintptr_t name, bool is_absolute, const struct itimerspec *new, struct itimerspec *old)
{
    LOCKED;
    struct timer *timer = find(kind, name) ?: kind == ALARM ? make(ALARM, 0, CLOCK_MONOTONIC) : NULL;
    if (!timer || (new && !(is_valid(&new->it_value) && is_valid(&new->it_interval))))
        return false;
    int64_t now = peek(CLOCK_MONOTONIC), left = timer->deadline > now ? timer->deadline - now : timer->deadline > 0;
    struct itimerspec was = {timespec_of(timer->interval), timespec_of(left)};
    if (new) {
        int64_t value = nanoseconds_of(&new->it_value), length = value - (is_absolute ? peek(timer->clock) : 0);
        timer->deadline = value ? sum(now, length > 0 ? length : 0) : 0;
        timer->interval = nanoseconds_of(&new->it_interval);
        if (!has_thread && value)
            start_thread();
        pthread_cond_signal(&changed);
    }
    if (old)
        *old = was;
    return true;
}

static const struct itimerspec UNSET, AT_ONCE = {.it_value.tv_nsec = 1};

WRAPS(int, timer_create, clockid_t clock, struct sigevent *event, timer_t *name)
{
    LOCKED;
    return REAL(timer_create)(clock, event, name) ?: (make(POSIX, (uintptr_t)*name, clock), 0);
}

WRAPS(int, timer_delete, timer_t name)
{
    LOCKED;
    struct timer *timer = find(POSIX, (uintptr_t)name);
    if (timer)
        *timer = (struct timer){0};
    return REAL(timer_delete)(name);
}

WRAPS(int, timer_settime, timer_t name, int flags, const struct itimerspec *new, struct itimerspec *old)
{
    return new && exchange(POSIX, (uintptr_t)name, flags & TIMER_ABSTIME, new, old) ? 0 : REAL(timer_settime)(name, flags, new, old);
}

WRAPS(int, timer_gettime, timer_t name, struct itimerspec *setting)
{
    return exchange(POSIX, (uintptr_t)name, false, NULL, setting) ? 0 : REAL(timer_gettime)(name, setting);
}

WRAPS(int, timerfd_create, int clock, int flags)
{
    LOCKED;
    int file = REAL(timerfd_create)(clock, flags);
    if (file >= 0)
        make(DESCRIPTOR, (uintptr_t)file, clock);
    return file;
}

/* To unset the real one clears what has not been read. */
WRAPS(int, timerfd_settime, int file, int flags, const struct itimerspec *new, struct itimerspec *old)
{
    if (REAL(timerfd_settime)(file, 0, &UNSET, NULL))
        return -1;
    if (new && exchange(DESCRIPTOR, (uintptr_t)file, flags & TFD_TIMER_ABSTIME, new, old))
        return 0;
    ask_for_real_clock("a timer's descriptor was made elsewhere");
    return REAL(timerfd_settime)(file, flags, new, old);
}

WRAPS(int, timerfd_gettime, int file, struct itimerspec *setting)
{
    return REAL(timerfd_gettime)(file, setting) ?: (exchange(DESCRIPTOR, (uintptr_t)file, false, NULL, setting), 0);
}

WRAPS(int, setitimer, int which, const struct itimerval *new, struct itimerval *old)
{
    struct itimerspec wanted = UNSET, was;
    if (new) {
        TIMEVAL_TO_TIMESPEC(&new->it_value, &wanted.it_value);
        TIMEVAL_TO_TIMESPEC(&new->it_interval, &wanted.it_interval);
    }
    if (which != ITIMER_REAL || !exchange(ALARM, 0, false, new ? &wanted : NULL, &was))
        return REAL(setitimer)(which, new, old);
    if (old) {
        TIMESPEC_TO_TIMEVAL(&old->it_value, &was.it_value);
        TIMESPEC_TO_TIMEVAL(&old->it_interval, &was.it_interval);
    }
    return 0;
}

WRAPS(int, getitimer, int which, struct itimerval *setting)
{
    return which == ITIMER_REAL ? wrap_setitimer(which, NULL, setting) : REAL(getitimer)(which, setting);
}

WRAPS(unsigned, alarm, unsigned seconds)
{
    struct itimerspec was = UNSET;
    exchange(ALARM, 0, false, &(struct itimerspec){.it_value.tv_sec = seconds}, &was);
    return (unsigned)was.it_value.tv_sec + (was.it_value.tv_nsec > 0);
}

WRAPS(useconds_t, ualarm, useconds_t length, useconds_t interval)
{
    struct itimerval was;
    return wrap_setitimer(ITIMER_REAL, &(struct itimerval){{0, interval}, {0, length}}, &was)
               ? (useconds_t)-1
               : (useconds_t)(was.it_value.tv_sec * 1000000 + was.it_value.tv_usec);
}

/* The thread keeps running until the real timer has gone off, or the node would seem to be at rest before that. */
static void go_off(const struct timer *timer)
{
    struct itimerspec left = AT_ONCE;
    if (timer->kind == ALARM)
        kill(getpid(), SIGALRM);
    else if (timer->kind == POSIX && !REAL(timer_settime)((timer_t)timer->name, 0, &AT_ONCE, NULL))
        while (left.it_value.tv_nsec && !REAL(timer_gettime)((timer_t)timer->name, &left))
            continue;
    else if (timer->kind == DESCRIPTOR && !REAL(timerfd_settime)((int)timer->name, 0, &AT_ONCE, NULL))
        while (left.it_value.tv_nsec && !REAL(timerfd_gettime)((int)timer->name, &left))
            continue;
}
