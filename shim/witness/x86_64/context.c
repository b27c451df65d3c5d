/* What a signal's context shows of the thread that it interrupted. */
#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>

#include "../faults.h"

/* Either a push failed just under the stack pointer, or a new frame took the pointer itself off the stack. */
bool context_overflowed(const ucontext_t *context, uintptr_t address)
{
    enum { PROBED_AHEAD = 64 << 10, LARGEST_FRAME = 256 << 20 };
    uintptr_t top = (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
    return address < top ? top - address < PROBED_AHEAD : address - top < LARGEST_FRAME && !is_readable(top);
}

static bool has_bytes(uintptr_t address, const char *bytes, size_t size)
{
    return is_readable(address) && is_readable(address + size - 1) && !memcmp((const void *)address, bytes, size);
}

/* The result has taken the place of the call's number, but the code often shows it: mov $N, %eax. Else -1. */
static long number_before(uintptr_t instruction)
{
    for (uintptr_t at = instruction - 5; at > instruction - 16; at--)
        if (has_bytes(at, "\xb8", 1) && has_bytes(at + 3, "\0\0", 2))
            return *(const uint8_t *)(at + 1) | *(const uint8_t *)(at + 2) << 8;
    return -1;
}

static bool has_futex_arguments(const greg_t *registers)
{
    int operation = (int)registers[REG_RSI] & FUTEX_CMD_MASK;
    uintptr_t word = (uintptr_t)registers[REG_RDI];
    return (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) &&
           has_bytes(word, (const char *)&registers[REG_RDX], sizeof(uint32_t));
}

static bool is_sleep(long number)
{
    return number == SYS_nanosleep || number == SYS_clock_nanosleep || number == SYS_poll || number == SYS_ppoll ||
           number == SYS_select || number == SYS_pselect6 || number == SYS_epoll_wait || number == SYS_epoll_pwait;
}

enum fault_kind context_activity(const ucontext_t *context)
{
    static const char system_call[] = {0x0f, 0x05};
    const greg_t *registers = context->uc_mcontext.gregs;
    uintptr_t next = (uintptr_t)registers[REG_RIP];
    /* The instruction leaves its end in %rcx. So this is a call that was blocked, and is set to start again. */
    if (has_bytes(next, system_call, 2) && (uintptr_t)registers[REG_RCX] == next + 2)
        return registers[REG_RAX] == SYS_futex ? FAULT_LOCK : FAULT_WAIT;
    if (!has_bytes(next - 2, system_call, 2))
        return FAULT_SPIN;
    long number = number_before(next - 2), result = registers[REG_RAX];
    bool was_blocked = result == -EINTR || result == -ETIMEDOUT;
    if (was_blocked && (number < 0 ? has_futex_arguments(registers) : number == SYS_futex))
        return FAULT_LOCK;
    /* On a busy machine a short sleep is often over, and the thread is waiting for a processor. */
    return was_blocked || is_sleep(number) ? FAULT_WAIT : FAULT_SPIN;
}
