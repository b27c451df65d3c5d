/* The system call, if any, that a signal found a thread in. */
#include <linux/futex.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <time.h>

#include "faults.h"

static bool has_futex_arguments(const greg_t *registers)
{
    int operation = (int)registers[REG_RSI] & FUTEX_CMD_MASK;
    return (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) &&
           has_bytes((uintptr_t)registers[REG_RDI], &registers[REG_RDX], sizeof(uint32_t));
}

static bool has_sleep_arguments(const greg_t *registers)
{
    uintptr_t nanoseconds = (uintptr_t)registers[REG_RDX] + offsetof(struct timespec, tv_nsec);
    return (uint32_t)registers[REG_RDI] <= CLOCK_TAI && (uint32_t)registers[REG_RSI] <= TIMER_ABSTIME &&
           !(nanoseconds % sizeof(long)) && is_readable(nanoseconds) && *(const unsigned long *)nanoseconds < 1000000000;
}

/* The result has taken the place of the call's number, but the code often shows it: mov $N, %eax. Where many calls
   share an instruction, as all that may block do from glibc 2.41, the arguments tell. Else -1. */
static long number_before(uintptr_t instruction, const greg_t *registers)
{
    for (uintptr_t at = instruction - 5; at > instruction - 16; at--)
        if (has_bytes(at, "\xb8", 1) && has_bytes(at + 3, "\0\0", 2))
            return *(const uint8_t *)(at + 1) | *(const uint8_t *)(at + 2) << 8;
    return has_futex_arguments(registers) ? SYS_futex : has_sleep_arguments(registers) ? SYS_clock_nanosleep : -1;
}

struct system_call system_call_of(const ucontext_t *context)
{
    static const char instruction[] = {0x0f, 0x05};
    const greg_t *registers = context->uc_mcontext.gregs;
    uintptr_t next = (uintptr_t)registers[REG_RIP];
    /* The instruction leaves its end in %rcx. So this is a call that was blocked, and is set to start again. */
    if (has_bytes(next, instruction, 2) && (uintptr_t)registers[REG_RCX] == next + 2)
        return (struct system_call){CALL_RESTARTS, registers[REG_RAX], 0, (uintptr_t)registers[REG_RDI]};
    if (has_bytes(next - 2, instruction, 2))
        return (struct system_call){CALL_IS_OVER, number_before(next - 2, registers), registers[REG_RAX], (uintptr_t)registers[REG_RDI]};
    return (struct system_call){0};
}
