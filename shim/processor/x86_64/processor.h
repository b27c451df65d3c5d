/* What the witness and the player know of x86-64. A call's frame is laid out as this processor has it. */
#pragma once
#include <elf.h>
#include <stdbool.h>
#include <ucontext.h>

#include "table.h"

#pragma GCC visibility push(hidden)
enum { RELOCATION_GOT = R_X86_64_GLOB_DAT, RELOCATION_PLT = R_X86_64_JUMP_SLOT, RELOCATION_WORD = R_X86_64_64 };

/* exports.S.j2 */
static inline uint16_t stub_entry(const unsigned char *stub)
{
    return (uint16_t)(stub[2] | stub[3] << 8);
}

/* invoke.S */
uint64_t invoke(void *target, const uint64_t *words, uint64_t count);

static inline uint64_t invoke_entry(const struct table *table, const struct entry *entry, void *target, const uint64_t *words)
{
    (void)table;
    return invoke(target, words, entry->words);
}

/* Completes the frame that a trampoline has begun. */
static inline void frame_take(const struct entry *entry, uint64_t *words, const uint64_t *stack)
{
    for (unsigned word = FIRST_STACK_WORD; word < entry->words; word++)
        words[word] = stack[word - FIRST_STACK_WORD];
}

/* int3 */
typedef uint8_t breakpoint;
enum { BREAKPOINT = 0xcc, PAST_BREAKPOINT = 1 };

/* Registers, as DWARF numbers them. */
enum { FP = 6, SP = 7, PC = 16, RETURN_COLUMN = PC, REGISTERS };
enum { CALL_PUSHES = 8 }; /* bytes */
/* A handler returns to `mov $SYS_rt_sigreturn, %rax; syscall`, with the interrupted context on top of the stack. */
#define SIGNAL_RETURN_CODE UINT64_C(0x0f0000000fc0c748)
enum { SIGNAL_CONTEXT_AT = 0 };

static inline size_t register_place(unsigned number)
{
    static const uint8_t places[REGISTERS] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
                                              REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    return offsetof(ucontext_t, uc_mcontext.gregs) + 8 * places[number];
}

static inline uintptr_t fault_address(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_CR2];
}

static inline uintptr_t code_address(uintptr_t saved)
{
    return saved;
}
#pragma GCC visibility pop
