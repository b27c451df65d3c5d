/* The simulated clock, as a library that is preloaded into every process of a node. It takes the place of the C library's
 * functions that read the time or wait for it. The launcher moves the clock on whenever all threads wait. */
#pragma once
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>

#include "clock.h"
#include "clock_services.h"

#define EXPORT __attribute__((visibility("default")))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define NEVER INT64_MAX
enum { MICROSECOND = 1000, MILLISECOND = 1000000, SECOND = 1000000000 };

/* REAL(name) is the C library's function. All are found as the library starts, since a lookup would clear dlerror. */
struct real {
    const char *name;
    void *function;
};
#define WRAPS(type, name, ...)                                                                   \
    static struct real real_##name __attribute__((section("reals"), used, aligned(16))) = {#name, NULL}; \
    EXPORT type wrap_##name(__VA_ARGS__) __asm__(#name);                                         \
    EXPORT type wrap_##name(__VA_ARGS__)
#define REAL(name) ((__typeof__(&wrap_##name))find_real(&real_##name))

/* start.c */
struct clock *the_clock(void);
void *find_real(struct real *real);
extern long (*real_syscall_function)(long, ...);
void ask_for_real_clock(const char *reason);

/* reading.c */
bool is_simulated(clockid_t clock);
bool is_calendar(clockid_t clock);
int64_t peek(clockid_t clock);
void charge_call(void);
void charge_poll(void);
bool is_spinning(void);
void stop_spinning(void);

static inline bool is_valid(const struct timespec *time)
{
    return time && time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < SECOND;
}

static inline int64_t sum(int64_t one, int64_t other)
{
    return other > NEVER - one ? NEVER : one + other;
}

static inline int64_t nanoseconds_of(const struct timespec *time)
{
    return time->tv_sec >= NEVER / SECOND ? NEVER : time->tv_sec * SECOND + time->tv_nsec;
}

static inline struct timespec timespec_of(int64_t nanoseconds)
{
    return nanoseconds > 0 ? (struct timespec){nanoseconds / SECOND, nanoseconds % SECOND} : (struct timespec){0, 0};
}

/* waiters.c. Between begin_wait and end_wait, the thread makes the real call with the wait's `timeout`, which serves as an
 * absolute and as a relative one. */
struct wait_state {
    struct waiter *waiter; /* null if the deadline has passed */
    const struct timespec *timeout;
};
struct wait_state begin_wait(enum wait kind, int64_t deadline);
struct wait_state begin_until(clockid_t clock, const struct timespec *deadline);
struct wait_state begin_for(int64_t length);
bool end_wait(struct wait_state wait); /* whether the deadline came */
void wait_quietly(enum wait kind, int64_t deadline); /* no signal and no cancellation ends this one */

/* sleeps.c and locks.c */
int sleep_for(const struct timespec *length, struct timespec *left);
int sleep_on(clockid_t clock, int flags, const struct timespec *time, struct timespec *left);
int wait_on_condition(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *deadline);
