/* Pausing a thread just before one of the hook's instructions, with a breakpoint. It fits one build of the hook. */
#include <ucontext.h>

#include "player.h"

#ifdef __aarch64__
typedef uint32_t instruction;
#define TRAP_INSTRUCTION 0xd4200000
#define PROGRAM_COUNTER(context) (context)->uc_mcontext.pc
#else
typedef uint8_t instruction;
#define TRAP_INSTRUCTION 0xcc
#define PROGRAM_COUNTER(context) (context)->uc_mcontext.gregs[REG_RIP]
#endif

static struct {
    const char *library;
    char *address;
    uint32_t code;
    pthread_t thread;
} store;

static void put_instruction(uint32_t code)
{
    *(volatile instruction *)store.address = (instruction)code;
    __builtin___clear_cache(store.address, store.address + sizeof(instruction));
}

static void on_breakpoint(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    put_instruction(store.code);
    PROGRAM_COUNTER((ucontext_t *)context) = (intptr_t)store.address;
    hold_if(pthread_equal(store.thread, pthread_self()));
}

static int find_store(struct dl_phdr_info *object, size_t size, void *offset)
{
    const char *name = strrchr(object->dlpi_name, '/');
    for (int index = 0; size && name && !strcmp(name + 1, store.library) && index < object->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[index];
        if (segment->p_flags & PF_X && (uintptr_t)offset - segment->p_vaddr < segment->p_memsz)
            return store.address = (char *)object->dlpi_addr + (uintptr_t)offset, 1;
    }
    return 0;
}

static void pause_at_store(const char *library, uintptr_t offset, uint32_t code)
{
    uintptr_t page = (uintptr_t)getpagesize();
    if (!is_hooked())
        return;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_breakpoint, .sa_flags = SA_SIGINFO}, NULL);
    if (store.address)
        put_instruction(store.code);
    store.library = library, store.code = code, store.thread = pthread_self();
    if (!dl_iterate_phdr(find_store, (void *)offset) || memcmp(store.address, &code, sizeof code) ||
        mprotect((void *)((uintptr_t)store.address & -page), page, PROT_READ | PROT_WRITE | PROT_EXEC))
        give_up(2, "this reproducer pauses at an instruction of another build of %s", library);
    common->hold = TO_HOLD;
    put_instruction(TRAP_INSTRUCTION);
}
