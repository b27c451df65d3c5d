/* Timed waits on locks, conditions, semaphores, threads, queues and futexes. The C++ library's waits come to these too.
 *
 * After a signal the C library waits again, with the same struct, which the launcher has by then set to the past. */
#include <linux/futex.h>
#include <mqueue.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "simulated.h"

/* Makes a `call` that takes the struct `timeout`. One that a signal can end has an error number to correct. */
#define UNTIL(clock, deadline, call)                             \
    ({                                                           \
        struct wait_state wait = begin_until(clock, deadline);   \
        const struct timespec *timeout = wait.timeout;           \
        __auto_type result = call;                               \
        if (end_wait(wait) && result == -1 && errno == EINTR)    \
            errno = ETIMEDOUT;                                   \
        result;                                                  \
    })

/* Defines the form that goes by the calendar, and the one that takes a clock. */
#define TIMED(timed, clocked, type)                                                             \
    WRAPS(int, timed, type *object, const struct timespec *deadline)                            \
    {                                                                                           \
        return UNTIL(CLOCK_REALTIME, deadline, REAL(timed)(object, timeout));                   \
    }                                                                                           \
    WRAPS(int, clocked, type *object, clockid_t clock, const struct timespec *deadline)         \
    {                                                                                           \
        return UNTIL(clock, deadline, REAL(clocked)(object, clock, timeout));                   \
    }
TIMED(pthread_mutex_timedlock, pthread_mutex_clocklock, pthread_mutex_t)
TIMED(pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock, pthread_rwlock_t)
TIMED(pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock, pthread_rwlock_t)
TIMED(sem_timedwait, sem_clockwait, sem_t)

WRAPS(int, pthread_cond_timedwait, pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *deadline)
{
    enum { IS_MONOTONIC = 2 }; /* where glibc keeps a condition's clock, since 2.25 */
    clockid_t clock = condition->__data.__wrefs & IS_MONOTONIC ? CLOCK_MONOTONIC : CLOCK_REALTIME;
    return UNTIL(clock, deadline, REAL(pthread_cond_timedwait)(condition, mutex, timeout));
}
int wait_on_condition(pthread_cond_t *, pthread_mutex_t *, const struct timespec *) __attribute__((alias("pthread_cond_timedwait")));

WRAPS(int, pthread_cond_clockwait, pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock, const struct timespec *deadline)
{
    return UNTIL(clock, deadline, REAL(pthread_cond_clockwait)(condition, mutex, clock, timeout));
}

WRAPS(int, pthread_timedjoin_np, pthread_t thread, void **value, const struct timespec *deadline)
{
    return UNTIL(CLOCK_REALTIME, deadline, REAL(pthread_timedjoin_np)(thread, value, timeout));
}

WRAPS(int, pthread_clockjoin_np, pthread_t thread, void **value, clockid_t clock, const struct timespec *deadline)
{
    return UNTIL(clock, deadline, REAL(pthread_clockjoin_np)(thread, value, clock, timeout));
}

WRAPS(int, cnd_timedwait, void *condition, void *mutex, const struct timespec *deadline)
{
    return UNTIL(CLOCK_REALTIME, deadline, REAL(cnd_timedwait)(condition, mutex, timeout));
}

WRAPS(int, mtx_timedlock, void *mutex, const struct timespec *deadline)
{
    return UNTIL(CLOCK_REALTIME, deadline, REAL(mtx_timedlock)(mutex, timeout));
}

WRAPS(ssize_t, mq_timedreceive, mqd_t queue, char *message, size_t room, unsigned *priority, const struct timespec *deadline)
{
    return UNTIL(CLOCK_REALTIME, deadline, REAL(mq_timedreceive)(queue, message, room, priority, timeout));
}

WRAPS(int, mq_timedsend, mqd_t queue, const char *message, size_t size, unsigned priority, const struct timespec *deadline)
{
    return UNTIL(CLOCK_REALTIME, deadline, REAL(mq_timedsend)(queue, message, size, priority, timeout));
}

static long wait_on_futex(long word, long operation, long value, const struct timespec *time, long other, long mask)
{
    bool is_relative = (operation & FUTEX_CMD_MASK) == FUTEX_WAIT;
    clockid_t clock = operation & FUTEX_CLOCK_REALTIME && !is_relative ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    struct timespec deadline = is_relative ? timespec_of(sum(peek(clock), nanoseconds_of(time))) : *time;
    return UNTIL(clock, &deadline, real_syscall_function(SYS_futex, word, operation, value, timeout, other, mask));
}

/* The libraries of C++ and Rust wait on futexes by this way. */
WRAPS(long, syscall, long number, long a, long b, long c, long d, long e, long f)
{
    int command = (int)b & FUTEX_CMD_MASK, error;
    the_clock();
    switch (number) {
    case SYS_clock_gettime: return clock_gettime((clockid_t)a, (struct timespec *)b);
    case SYS_gettimeofday: return gettimeofday((struct timeval *)a, (void *)b);
    case SYS_nanosleep: return sleep_for((const struct timespec *)a, (struct timespec *)b);
    case SYS_clock_nanosleep:
        error = sleep_on((clockid_t)a, (int)b, (const struct timespec *)c, (struct timespec *)d);
        return error ? errno = error, -1 : 0;
    }
    if (number == SYS_futex && (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) && is_valid((const struct timespec *)d))
        return wait_on_futex(a, (int)b, c, (const struct timespec *)d, e, f);
    return REAL(syscall)(number, a, b, c, d, e, f);
}
