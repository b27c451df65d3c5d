/* Sleeps, and the waits for descriptors, signals and System V semaphores, which take a length of time. */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/sem.h>
#include <sys/time.h>
#include <unistd.h>

#include "simulated.h"

WRAPS(int, clock_nanosleep, clockid_t clock, int flags, const struct timespec *time, struct timespec *left)
{
    if (!is_simulated(clock) || !is_valid(time))
        return REAL(clock_nanosleep)(clock, flags, time, left);
    int64_t end = sum(peek(CLOCK_MONOTONIC), nanoseconds_of(time) ?: 1);
    struct wait_state wait = flags & TIMER_ABSTIME ? begin_until(clock, time) : begin_for(nanoseconds_of(time) ?: 1);
    int error = REAL(clock_nanosleep)(CLOCK_MONOTONIC, TIMER_ABSTIME, wait.timeout, NULL);
    if (end_wait(wait))
        return 0;
    if (error == EINTR && left && !(flags & TIMER_ABSTIME))
        *left = timespec_of(end - peek(CLOCK_MONOTONIC));
    return error;
}
int sleep_on(clockid_t, int, const struct timespec *, struct timespec *) __attribute__((alias("clock_nanosleep")));

int sleep_for(const struct timespec *length, struct timespec *left)
{
    int error = sleep_on(CLOCK_MONOTONIC, 0, length, left);
    return error ? errno = error, -1 : 0;
}

WRAPS(int, nanosleep, const struct timespec *length, struct timespec *left)
{
    return sleep_for(length, left);
}

WRAPS(int, usleep, useconds_t length)
{
    return sleep_for(&(struct timespec){length / 1000000, length % 1000000 * 1000L}, NULL);
}

WRAPS(unsigned, sleep, unsigned seconds)
{
    struct timespec left = {seconds, 0};
    return sleep_for(&left, &left) ? (unsigned)left.tv_sec : 0;
}

WRAPS(int, thrd_sleep, const struct timespec *length, struct timespec *left)
{
    int error = sleep_on(CLOCK_MONOTONIC, 0, length, left);
    return !error ? 0 : error == EINTR ? -1 : -2;
}

/* Makes a `call` that takes the struct `timeout`. If the deadline ends it, it gives `timed_out` and sets `error`. */
#define WITHIN(length, call, timed_out, error)                                                            \
    ({                                                                                                    \
        int before = errno;                                                                               \
        struct wait_state wait = is_valid(length) ? begin_for(nanoseconds_of(length)) : (struct wait_state){NULL, length}; \
        const struct timespec *timeout = wait.timeout;                                                    \
        int result = call;                                                                                \
        if (end_wait(wait) && result < 0 && errno == EINTR)                                               \
            result = timed_out, errno = error ?: before;                                                  \
        result;                                                                                           \
    })

static const struct timespec *in_milliseconds(struct timespec *place, int milliseconds)
{
    *place = timespec_of((int64_t)milliseconds * MILLISECOND);
    return milliseconds < 0 ? NULL : place;
}

WRAPS(int, ppoll, struct pollfd *files, nfds_t count, const struct timespec *length, const sigset_t *mask)
{
    return WITHIN(length, REAL(ppoll)(files, count, timeout, mask), 0, 0);
}

WRAPS(int, __ppoll_chk, struct pollfd *files, nfds_t count, const struct timespec *length, const sigset_t *mask, size_t room)
{
    return WITHIN(length, REAL(__ppoll_chk)(files, count, timeout, mask, room), 0, 0);
}

WRAPS(int, poll, struct pollfd *files, nfds_t count, int milliseconds)
{
    return wrap_ppoll(files, count, in_milliseconds(&(struct timespec){0, 0}, milliseconds), NULL);
}

WRAPS(int, __poll_chk, struct pollfd *files, nfds_t count, int milliseconds, size_t room)
{
    return wrap___ppoll_chk(files, count, in_milliseconds(&(struct timespec){0, 0}, milliseconds), NULL, room);
}

/* A call that timed out has emptied its sets, and one that was interrupted has not. */
static int emptied(int count, fd_set *reading, fd_set *writing, fd_set *failing)
{
    fd_set *sets[] = {reading, writing, failing};
    for (int set = 0; set < 3; set++)
        for (int word = 0; sets[set] && word * NFDBITS < count; word++)
            ((fd_mask *)sets[set])[word] = 0;
    return 0;
}

WRAPS(int, pselect, int count, fd_set *reading, fd_set *writing, fd_set *failing, const struct timespec *length, const sigset_t *mask)
{
    return WITHIN(length, REAL(pselect)(count, reading, writing, failing, timeout, mask), emptied(count, reading, writing, failing), 0);
}

WRAPS(int, select, int count, fd_set *reading, fd_set *writing, fd_set *failing, struct timeval *length)
{
    if (!length || length->tv_sec < 0 || length->tv_usec < 0)
        return REAL(select)(count, reading, writing, failing, length);
    int64_t whole = sum(nanoseconds_of(&(struct timespec){length->tv_sec, 0}), length->tv_usec * MICROSECOND);
    int64_t end = sum(peek(CLOCK_MONOTONIC), whole);
    struct timespec left = timespec_of(whole);
    int result = wrap_pselect(count, reading, writing, failing, &left, NULL);
    left = timespec_of(end - peek(CLOCK_MONOTONIC));
    TIMESPEC_TO_TIMEVAL(length, &left);
    return result;
}

WRAPS(int, epoll_pwait, int file, struct epoll_event *events, int room, int milliseconds, const sigset_t *mask)
{
    struct timespec place;
    const struct timespec *length = in_milliseconds(&place, milliseconds);
    return WITHIN(length, REAL(epoll_pwait)(file, events, room, timeout && !timeout->tv_sec ? 0 : -1, mask), 0, 0);
}

WRAPS(int, epoll_wait, int file, struct epoll_event *events, int room, int milliseconds)
{
    return wrap_epoll_pwait(file, events, room, milliseconds, NULL);
}

WRAPS(int, epoll_pwait2, int file, struct epoll_event *events, int room, const struct timespec *length, const sigset_t *mask)
{
    return WITHIN(length, REAL(epoll_pwait2)(file, events, room, timeout, mask), 0, 0);
}

WRAPS(int, sigtimedwait, const sigset_t *wanted, siginfo_t *got, const struct timespec *length)
{
    return WITHIN(length, REAL(sigtimedwait)(wanted, got, timeout), -1, EAGAIN);
}

WRAPS(int, semtimedop, int set, struct sembuf *operations, size_t count, const struct timespec *length)
{
    return WITHIN(length, REAL(semtimedop)(set, operations, count, timeout), -1, EAGAIN);
}
