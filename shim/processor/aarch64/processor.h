/* What the witness and the player know of 64-bit Arm.
 *
 * Of a call's frame, x6 and x7 hold the first two words that x86-64 has on the stack. An entry with a large struct
 * has `places` in the table, since here such a struct goes by reference. */
#pragma once
#include <elf.h>
#include <stdbool.h>
#include <ucontext.h>

#include "table.h"

#pragma GCC visibility push(hidden)
enum { RELOCATION_GOT = R_AARCH64_GLOB_DAT, RELOCATION_PLT = R_AARCH64_JUMP_SLOT, RELOCATION_WORD = R_AARCH64_ABS64 };
enum { FIRST_PUSHED_WORD = FIRST_STACK_WORD + 2, RESULT_WORD = MAX_WORDS - 1 }; /* a trampoline keeps x8 in the last */

/* exports.S.j2 */
static inline uint16_t stub_entry(const unsigned char *stub)
{
    return (uint16_t)(*(const uint32_t *)stub >> 5);
}

/* invoke.S */
uint64_t invoke(void *target, const uint64_t *words, uint64_t count);
uint64_t invoke_with_result(void *target, const uint64_t *words, uint64_t count, uint64_t result);

/* Where `invoke` and the trampolines have the n-th of a call's integer arguments. */
static inline unsigned passed_word(unsigned number)
{
    return number < FIRST_VECTOR_WORD ? number : number + FIRST_STACK_WORD - FIRST_VECTOR_WORD;
}

static inline uint64_t invoke_entry(const struct table *table, const struct entry *entry, void *target, const uint64_t *words)
{
    if (!entry->places)
        return invoke(target, words, entry->words);
    uint64_t passed[MAX_WORDS];
    unsigned count = 0;
    memcpy(passed, words, FIRST_STACK_WORD * sizeof *words);
    for (const struct place *place = table_at(table, entry->places); place->word != NO_WORD; place++)
        passed[passed_word(count++)] = place->referred ? (uintptr_t)&words[place->word] : words[place->word];
    uint64_t result = invoke_with_result(target, passed, passed_word(count), words[0]);
    return entry->gives_struct ? words[0] : result;
}

/* frame.c: completes the frame that a trampoline has begun */
void frame_take(const struct entry *entry, uint64_t *words, const uint64_t *stack);

/* brk #0 */
typedef uint32_t breakpoint;
#define BREAKPOINT 0xd4200000
enum { PAST_BREAKPOINT = 0 };

/* Registers, as DWARF numbers them. */
enum { FP = 29, RETURN_COLUMN, SP, PC, REGISTERS };
enum { CALL_PUSHES = 0 }; /* bytes */
/* A handler returns to `mov x8, #SYS_rt_sigreturn; svc #0`, with a siginfo_t and the interrupted context on the stack. */
#define SIGNAL_RETURN_CODE UINT64_C(0xd4000001d2801168)
enum { SIGNAL_CONTEXT_AT = 128 };

static inline size_t register_place(unsigned number)
{
    return offsetof(ucontext_t, uc_mcontext.regs) + 8 * number; /* sp and pc follow */
}

static inline uintptr_t fault_address(const ucontext_t *context)
{
    return context->uc_mcontext.fault_address;
}

/* A saved return address may have a signature in its top bits. */
static inline uintptr_t code_address(uintptr_t saved)
{
    return saved & ((UINT64_C(1) << 48) - 1);
}
#pragma GCC visibility pop
