/* Asking each thread of a hung program, and of its daemon, to write its stack to the trace. */
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "launcher.h"

static pid_t asked_process;
static unsigned asked_count;

static bool is_descendant(pid_t process)
{
    enum { DEEPEST = 64 };
    for (unsigned depth = 0; depth < DEEPEST && process > 1; depth++)
        if ((process = parent_of(process)) == getpid())
            return true;
    return false;
}

static void ask_thread(pid_t thread)
{
    siginfo_t info = {.si_signo = STOP_SIGNAL, .si_code = SI_QUEUE};
    info.si_value.sival_int = STOP_VALUE;
    asked_count += !syscall(SYS_rt_tgsigqueueinfo, asked_process, thread, STOP_SIGNAL, &info);
}

static void ask_if_ours(pid_t process)
{
    char folder[32];
    snprintf(folder, sizeof folder, "/proc/%d/task", asked_process = process);
    if (is_descendant(process))
        each_number_in(folder, ask_thread);
}

static unsigned count_answers(int trace, uint64_t at, double deadline)
{
    unsigned count = 0;
    struct record record;
    uint64_t end = header->next;
    while (at < end && now() < deadline && pread(trace, &record, sizeof record, (off_t)at) == sizeof record) {
        count += record.type == RECORD_FAULT && record.flags >= FAULT_LOCK;
        at += record.size ? record.size : 8;
    }
    return count;
}

/* A thread that blocks the signal, or has no witness, never answers. On a busy machine the others may take a while. */
void ask_for_stacks(int trace, bool is_simulated)
{
    const double usual = 0.06, longest = 1;
    uint64_t start = header->next;
    if (header->options & OPTION_OFF)
        return;
    each_number_in("/proc", ask_if_ours);
    double began = now();
    while (count_answers(trace, start, began + longest) < asked_count &&
           (is_simulated ? now() < began + longest && !rest_has_come() : now() < began + usual))
        usleep(500);
}
