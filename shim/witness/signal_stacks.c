/* Alternate stacks, without which a thread that has run out of its own dies unseen. */
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "faults.h"

/* A handler of the program's that asks for an alternate stack, and has set none, runs on ours. So it is roomy. */
enum { ROOM = 1 << 20, MAX_STACKS = 64, RESERVED = 1 };

static struct stack_slot {
    _Atomic uint64_t owner; /* 0, RESERVED, or the process and the thread */
    char *stack;
    void *(*routine)(void *), *argument;
} slots[MAX_STACKS];

static char *new_stack(void)
{
    char *memory = mmap(NULL, page_size + ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    return memory == MAP_FAILED || mprotect(memory + page_size, ROOM, PROT_READ | PROT_WRITE) ? NULL : memory + page_size;
}

static void use(char *stack)
{
    if (stack)
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = ROOM}, NULL);
}

void signal_stack_for_main(void)
{
    use(new_stack());
}

/* A thread can end in many ways, so none gives its stack back. One that was taken before a fork stays taken. */
static bool is_free(uint64_t owner, pid_t pid)
{
    return !owner || (owner >> 32 == (uint64_t)pid && syscall(SYS_tgkill, pid, (pid_t)owner, 0));
}

/* The argument for a thread that is to start in signal_stack_enter, or null if every stack is in use. */
void *signal_stack_reserve(void *(*routine)(void *), void *argument)
{
    pid_t pid = getpid();
    for (struct stack_slot *slot = slots; slot < slots + MAX_STACKS; slot++) {
        uint64_t owner = slot->owner;
        if (is_free(owner, pid) && atomic_compare_exchange_strong(&slot->owner, &owner, RESERVED)) {
            slot->stack = slot->stack ? slot->stack : new_stack();
            slot->routine = routine;
            slot->argument = argument;
            return slot;
        }
    }
    return NULL;
}

void *signal_stack_enter(void *reserved)
{
    struct stack_slot *slot = reserved;
    slot->owner = (uint64_t)getpid() << 32 | (uint64_t)syscall(SYS_gettid);
    use(slot->stack);
    return slot->routine(slot->argument);
}

void signal_stack_release(void *reserved)
{
    ((struct stack_slot *)reserved)->owner = 0;
}
