/* The daemon's deaths by signal. Without this, one that is not witnessed would look like a fault of the program's. */
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launcher.h"

enum { MAX_WATCHED = 64 };
static struct watched {
    pid_t process;
    bool has_ended;
    int signal;
} watched[MAX_WATCHED];
static unsigned watched_count;

static void watch_if_child(pid_t process)
{
    if (watched_count < MAX_WATCHED && parent_of(process) == getpid())
        watched[watched_count++].process = process;
}

/* Before the program starts, every child is the daemon's. One that went into the background has been inherited. */
void deaths_watch_children(void)
{
    each_number_in("/proc", watch_if_child);
}

/* A dying daemon closes its sockets before it can be waited for, so the program may be seen to end first.
 * But by then SIGKILL is the launcher's doing, and SIGPIPE the effect of the program's end. */
void deaths_note(pid_t process, int status, bool while_ending)
{
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (while_ending && (number == SIGKILL || number == SIGPIPE))
        number = 0;
    for (struct watched *each = watched; each < watched + watched_count; each++)
        if (each->process == process && !each->has_ended)
            *each = (struct watched){process, true, number};
}

void deaths_collect(void)
{
    int status;
    for (struct watched *each = watched; each < watched + watched_count; each++)
        if (!each->has_ended && waitpid(each->process, &status, WNOHANG) > 0)
            deaths_note(each->process, status, false);
}

void deaths_report(int report)
{
    for (struct watched *each = watched; each < watched + watched_count; each++)
        if (each->signal)
            dprintf(report, "daemon-died %d %d\n", each->process, each->signal);
}
