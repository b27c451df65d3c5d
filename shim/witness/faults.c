/* A record of each thread that dies, and of each that the launcher asks before it ends a hung program.
 * The handlers stand only where the default action would, so a signal that the program handles is never seen. */
#include <limits.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "faults.h"

static const int watched[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, STOP_SIGNAL};
static bool is_daemon;
static pid_t first_pid;
static char program[PATH_MAX]; /* a daemon's; the loader has no name for it */

static void write_fault(enum fault_kind kind, int number, int code, uintptr_t address, const ucontext_t *context)
{
    struct stack_frame frames[MAX_FRAMES];
    unsigned count = unwind(context, frames, MAX_FRAMES);
    size_t size = count * sizeof *frames, length = strlen(program);
    struct fault_record *fault = trace_append(RECORD_FAULT, FAULT_UNFINISHED, NO_ENTRY, sizeof *fault + size + length + 1);
    if (!fault)
        return;
    fault->head.pid = (uint32_t)getpid(); /* a child of vfork has its parent's in memory */
    fault->head.tid = (uint32_t)syscall(SYS_gettid);
    fault->address = address;
    fault->signal = number;
    fault->code = code;
    fault->in_daemon = is_daemon;
    fault->frames = count;
    memcpy(fault + 1, frames, size);
    memcpy((char *)(fault + 1) + size, program, length);
    __atomic_store_n(&fault->head.flags, kind, __ATOMIC_RELEASE); /* another thread may end the process at any time */
}

/* The thread does not go on: a sleep that the signal cut short would look like a call that returned. */
static void stop(const ucontext_t *context)
{
    enum fault_kind kind = node_clock && node_clock->is_spinning() ? FAULT_SPIN : context_activity(context);
    write_fault(kind, 0, 0, kind == FAULT_LOCK ? context_lock_holder(context) : 0, context);
    for (;;)
        syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0);
}

static void die(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    syscall(SYS_tgkill, getpid(), syscall(SYS_gettid), number);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    /* A handler that passes a signal on to the one before it may give only the number. */
    bool is_whole = !((uintptr_t)info % 8) && is_readable((uintptr_t)info) && info->si_signo == number &&
                    is_readable((uintptr_t)context);
    if (number == STOP_SIGNAL) {
        if (is_whole && info->si_code == SI_QUEUE && info->si_value.sival_int == STOP_VALUE)
            stop(context);
        return;
    }
    if (is_whole && number == SIGTRAP && blocks_take_hit(context))
        return;
    if (is_whole) {
        uintptr_t address = info->si_code > 0 ? (uintptr_t)info->si_addr : 0;
        bool overflowed = number == SIGSEGV && address && context_overflowed(context, address);
        write_fault(overflowed ? FAULT_OVERFLOW : FAULT_SIGNAL, number, info->si_code, address, context);
    }
    die(number);
}

bool faults_is_handler(void (*handler)(int))
{
    return (uintptr_t)handler == (uintptr_t)on_signal;
}

/* Takes the signal if it is one of ours and has its default action. */
void faults_watch(int number)
{
    struct sigaction now, ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigfillset(&ours.sa_mask);
    for (unsigned index = 0; index < sizeof watched / sizeof *watched; index++)
        if (watched[index] == number && !sigaction(number, NULL, &now) && now.sa_handler == SIG_DFL)
            sigaction(number, &ours, NULL);
}

void faults_exit(int status)
{
    /* It is no death when a daemon ends well, or a child that the hook forked for a job of its own. */
    bool is_silent_child = getpid() != first_pid && thread_pid != (uint32_t)getpid();
    if (!status && (is_daemon || is_silent_child))
        return;
    ucontext_t context = {0};
    getcontext(&context);
    write_fault(FAULT_EXIT, 0, status, 0, &context);
}

/* A thread of the hook's that polls makes the same calls over and over. */
void faults_note_stack(uint32_t call, unsigned entry, bool is_inside_another)
{
    enum { MOST_STACKS = 4000, MOST_ALONE = 64 };
    static _Atomic unsigned count;
    static _Atomic uint32_t alone[MAX_ENTRIES];
    ucontext_t context = {0};
    if (count < MOST_STACKS && (is_inside_another || entry == NO_ENTRY || alone[entry]++ < MOST_ALONE) && !getcontext(&context)) {
        count++;
        write_fault(FAULT_CALLING, 0, 0, call, &context);
    }
}

static int add_own_object(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    unwind_add(object->dlpi_addr, 0);
    return 0;
}

void faults_start(bool in_daemon)
{
    if (trace->options & OPTION_OFF)
        return;
    first_pid = getpid();
    is_daemon = in_daemon;
    if (is_daemon && readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        *program = 0;
    /* Stacks lead through these too, and the loader does not report them. */
    dl_iterate_phdr(add_own_object, NULL);
    unwind_add(getauxval(AT_SYSINFO_EHDR), 0);
    signal_stack_for_main();
    for (unsigned index = 0; index < sizeof watched / sizeof *watched; index++)
        faults_watch(watched[index]);
}
