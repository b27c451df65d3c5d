/* The C library's functions that bear on faults. Each wrapper goes on to the program's copy of the library. */
#include <pthread.h>
#include <stdarg.h>

#include "faults.h"

enum { EXIT, POSIX_EXIT, C_EXIT, QUICK_EXIT, ERR, ERRX, SIGACTION, SIGNAL, PROCESS_MASK, THREAD_MASK, PTHREAD_CREATE, WRAPPED };
static _Atomic uintptr_t targets[WRAPPED];

#define EXIT_WRAPPER(name, index)                                                                                      \
    static void name(int status)                                                                                       \
    {                                                                                                                  \
        faults_exit(status);                                                                                           \
        ((void (*)(int))targets[index])(status);                                                                       \
    }
EXIT_WRAPPER(on_plain_exit, EXIT)
EXIT_WRAPPER(on_posix_exit, POSIX_EXIT)
EXIT_WRAPPER(on_c_exit, C_EXIT)
EXIT_WRAPPER(on_quick_exit, QUICK_EXIT)

#define ERR_WRAPPER(name, index)                                                                                       \
    static void name(int status, const char *format, ...)                                                              \
    {                                                                                                                  \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        faults_exit(status);                                                                                           \
        ((void (*)(int, const char *, va_list))targets[index])(status, format, arguments);                             \
        va_end(arguments);                                                                                             \
    }
ERR_WRAPPER(on_err, ERR)
ERR_WRAPPER(on_errx, ERRX)

/* A thread that comes to a breakpoint with its signal blocked is killed. */
static const sigset_t *but_breakpoints(const sigset_t *signals, sigset_t *room)
{
    if (!signals || !blocks_are_armed())
        return signals;
    memcpy(room, signals, sizeof(uint64_t));
    sigdelset(room, SIGTRAP);
    return room;
}

#define MASK_WRAPPER(name, index)                                                                                      \
    static int name(int how, const sigset_t *signals, sigset_t *old)                                                   \
    {                                                                                                                  \
        return ((__typeof__(name) *)targets[index])(how, but_breakpoints(signals, &(sigset_t){0}), old);               \
    }
MASK_WRAPPER(on_sigprocmask, PROCESS_MASK)
MASK_WRAPPER(on_pthread_sigmask, THREAD_MASK)

/* Our handler reads as the default action, and comes back when that is asked for. */
static int on_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction own = action ? *action : (struct sigaction){0};
    own.sa_mask = *but_breakpoints(&own.sa_mask, &(sigset_t){0});
    if (action && number == SIGTRAP)
        blocks_disarm();
    int failed = ((__typeof__(on_sigaction) *)targets[SIGACTION])(number, action ? &own : NULL, old);
    if (!failed && old && faults_is_handler(old->sa_handler))
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    if (!failed && action)
        faults_watch(number);
    return failed;
}

static sighandler_t on_signal(int number, sighandler_t handler)
{
    if (number == SIGTRAP)
        blocks_disarm();
    sighandler_t old = ((__typeof__(on_signal) *)targets[SIGNAL])(number, handler);
    faults_watch(number);
    return faults_is_handler(old) ? SIG_DFL : old;
}

static int on_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *), void *argument)
{
    __typeof__(on_pthread_create) *create = (__typeof__(create))targets[PTHREAD_CREATE];
    void *reserved = signal_stack_reserve(routine, argument);
    if (!reserved)
        return create(thread, attributes, routine, argument);
    int error = create(thread, attributes, signal_stack_enter, reserved);
    if (error)
        signal_stack_release(reserved);
    return error;
}

static const struct {
    const char *name;
    void *wrapper;
    bool hook_only;
    const char *goes_to; /* the form with a va_list */
} wrapped[WRAPPED] = {
    [EXIT] = {"exit", on_plain_exit, true, NULL},
    [POSIX_EXIT] = {"_exit", on_posix_exit, true, NULL},
    [C_EXIT] = {"_Exit", on_c_exit, true, NULL},
    [QUICK_EXIT] = {"quick_exit", on_quick_exit, true, NULL},
    [ERR] = {"err", on_err, true, "verr"},
    [ERRX] = {"errx", on_errx, true, "verrx"},
    [SIGACTION] = {"sigaction", on_sigaction, false, NULL},
    [SIGNAL] = {"signal", on_signal, false, NULL},
    [PROCESS_MASK] = {"sigprocmask", on_sigprocmask, false, NULL},
    [THREAD_MASK] = {"pthread_sigmask", on_pthread_sigmask, false, NULL},
    [PTHREAD_CREATE] = {"pthread_create", on_pthread_create, false, NULL},
};

/* What `caller` is to have for a binding to `target`, or 0 to leave it. A function that something has interposed
 * on is left: a sanitizer, for one, has its own ideas of threads and stacks. */
uintptr_t wrapper_for(const struct object *caller, const char *name, uintptr_t target)
{
    for (unsigned index = 0; index < WRAPPED; index++) {
        if (*name != *wrapped[index].name || strcmp(name, wrapped[index].name))
            continue;
        const struct object *definer = object_at(target);
        if (!object_is_c_library(definer) || (wrapped[index].hook_only && caller->side != SIDE_HOOK))
            return 0;
        if (wrapped[index].goes_to)
            target = (uintptr_t)object_symbol(definer, wrapped[index].goes_to);
        uintptr_t first = 0; /* there may be other versions, and other namespaces */
        bool is_ours = atomic_compare_exchange_strong(&targets[index], &first, target) || first == target;
        return target && is_ours ? (uintptr_t)wrapped[index].wrapper : 0;
    }
    return 0;
}
