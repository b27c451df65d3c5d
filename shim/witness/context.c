/* What a signal's context shows of the thread that it interrupted. */
#include <errno.h>
#include <sys/syscall.h>

#include "faults.h"

/* Either a push failed just under the stack pointer, or a new frame took the pointer itself off the stack. */
bool context_overflowed(const ucontext_t *context, uintptr_t address)
{
    enum { PROBED_AHEAD = 64 << 10, LARGEST_FRAME = 256 << 20 };
    uintptr_t top = *(const uintptr_t *)((const char *)context + register_place(SP));
    return address < top ? top - address < PROBED_AHEAD : address - top < LARGEST_FRAME && !is_readable(top);
}

bool has_bytes(uintptr_t address, const void *bytes, size_t size)
{
    return is_readable(address) && is_readable(address + size - 1) && !memcmp((const void *)address, bytes, size);
}

static bool is_sleep(long number)
{
#ifdef SYS_poll /* newer processors have only the forms with a signal mask */
    if (number == SYS_poll || number == SYS_select || number == SYS_epoll_wait)
        return true;
#endif
    return number == SYS_nanosleep || number == SYS_clock_nanosleep || number == SYS_ppoll || number == SYS_pselect6 ||
           number == SYS_epoll_pwait;
}

enum fault_kind context_activity(const ucontext_t *context)
{
    struct system_call call = system_call_of(context);
    if (!call.state)
        return FAULT_SPIN;
    if (call.state == CALL_RESTARTS || call.result == -EINTR || call.result == -ETIMEDOUT)
        return call.number == SYS_futex ? FAULT_LOCK : FAULT_WAIT;
    /* On a busy machine a short sleep is often over, and the thread is waiting for a processor. */
    return is_sleep(call.number) ? FAULT_WAIT : FAULT_SPIN;
}

/* For a thread that waits on a futex: the thread that holds it, if it is a mutex. Another kind of futex gives a number that
 * is no thread's. */
uintptr_t context_lock_holder(const ucontext_t *context)
{
    const pthread_mutex_t *mutex = (const pthread_mutex_t *)system_call_of(context).first;
    bool is_whole = !((uintptr_t)mutex % 8) && is_readable((uintptr_t)mutex) && is_readable((uintptr_t)&mutex->__data.__owner);
    return is_whole ? (uint32_t)mutex->__data.__owner : 0;
}
