/* Noting changes to what belongs to the program: its signals and its working folder.
 * They are looked for before its `main`, around the first call through each of the hook's addresses, and at its end. */
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "witness.h"

/* The text has the signal, and where the new handler is in the hook, if it is there. */
static void note(enum aspect aspect, int signal, uintptr_t handler)
{
    char text[512] = "";
    struct object *holder = handler ? object_at(handler) : NULL;
    if (holder && holder->side == SIDE_HOOK)
        snprintf(text, sizeof text, "%d %lu %s", signal, (unsigned long)(handler - holder->map->l_addr), holder->map->l_name);
    else if (signal)
        snprintf(text, sizeof text, "%d", signal);
    trace_mark(MARK_CHANGED, text, aspect);
}

/* The C library keeps two signals for itself. */
void process_read(struct process_state *state)
{
    struct stat folder = {0};
    for (int number = 1; number <= LAST_SIGNAL; number++) {
        uintptr_t action[4] = {0};
        if (number != 32 && number != 33)
            syscall(SYS_rt_sigaction, number, NULL, action, 8);
        state->handlers[number - 1] = action[0];
    }
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &state->blocked, 8);
    stat(".", &folder);
    state->folder = folder.st_ino ^ folder.st_dev << 32;
}

void process_compare(const struct process_state *before)
{
    struct process_state now;
    process_read(&now);
    for (int number = 1; number <= LAST_SIGNAL; number++) {
        if (now.handlers[number - 1] != before->handlers[number - 1])
            note(ASPECT_HANDLER, number, now.handlers[number - 1]);
        if ((now.blocked ^ before->blocked) >> (number - 1) & 1)
            note(ASPECT_MASK, number, 0);
    }
    if (now.folder != before->folder)
        note(ASPECT_FOLDER, 0, 0);
}
