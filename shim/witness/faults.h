/* Where a thread died or hung. All of it may run in a signal handler, on a smashed stack. */
#pragma once
#include <signal.h>
#include <ucontext.h>

#include "witness.h"

#pragma GCC visibility push(hidden)

/* faults.c */
void faults_start(bool in_daemon);
void faults_watch(int number);
bool faults_is_handler(void (*handler)(int));
void faults_exit(int status);
void faults_note_stack(uint32_t call, unsigned entry, bool is_inside_another);

/* blocks.c */
void blocks_arm(const struct object *object);
void blocks_arm_stores(void);
bool blocks_are_armed(void);
bool blocks_take_hit(ucontext_t *context);
void blocks_disarm(void);

/* signal_stacks.c */
void signal_stack_for_main(void);
void *signal_stack_reserve(void *(*routine)(void *), void *argument);
void *signal_stack_enter(void *reserved);
void signal_stack_release(void *reserved);

/* wrappers.c */
uintptr_t wrapper_for(const struct object *caller, const char *name, uintptr_t target);

/* unwind.c */
void unwind_add(uintptr_t elf_header, uint32_t record);
unsigned unwind(const ucontext_t *context, struct stack_frame *frames, unsigned most);
bool is_readable(uintptr_t address);

/* context.c */
bool has_bytes(uintptr_t address, const void *bytes, size_t size);
bool context_overflowed(const ucontext_t *context, uintptr_t address);
enum fault_kind context_activity(const ucontext_t *context);
uintptr_t context_lock_holder(const ucontext_t *context);

/* context.c, in the processor's folder */
struct system_call {
    enum { CALL_RESTARTS = 1, CALL_IS_OVER } state;
    long number, result;
    uintptr_t first; /* argument, if it is still known */
};
struct system_call system_call_of(const ucontext_t *context);
#pragma GCC visibility pop
