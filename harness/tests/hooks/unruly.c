/* Added to a generated hook: it forwards rightly, and misbehaves in the way that $UNRULY names,
 * both when it is loaded and in cuMemAlloc_v2. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hook.h"

static char manner[32];

static void leave_child(void)
{
    if (fork())
        return;
    setsid();
    signal(SIGTERM, SIG_IGN);
    if (fork())
        _exit(0);
    for (;;)
        pause();
}

/* Each process starts the next and ends, so no id stays for long. */
static void leave_runaway(void)
{
    if (fork())
        return;
    for (int count = 0; count < 200000 && !fork(); count++)
        continue;
    _exit(0);
}

static void quit(int number)
{
    (void)number;
    _exit(0);
}

static void misbehave(int in_call)
{
    static char line[1 << 16];
    if (!strcmp(manner, "close"))
        for (int fd = 0; fd < 1024; fd++)
            close(fd);
    if (!strcmp(manner, "flood"))
        for (int count = 0; count < 256; count++)
            fwrite(memset(line, '\033', sizeof line), 1, sizeof line, stdout);
    if (!strcmp(manner, "children") || !strcmp(manner, "hang"))
        leave_child();
    if (!strcmp(manner, "runaway") && in_call)
        leave_runaway();
    if (!strcmp(manner, "clear"))
        clearenv();
    if (!strcmp(manner, "handlers") || !strcmp(manner, "hidden-crash"))
        for (int number = 1; number < 32; number++)
            signal(number, quit);
    if (!strcmp(manner, "hidden-crash") && in_call)
        raise(SIGSEGV);
    if (!strcmp(manner, "null-in-call") && in_call)
        *(volatile int *volatile){NULL} = 1;
    if (!strcmp(manner, in_call ? "exit-in-call" : "exit-at-load"))
        exit(0);
    if (!strcmp(manner, "hang") && in_call) {
        signal(SIGTERM, SIG_IGN);
        signal(SIGINT, SIG_IGN);
        if (getenv("UNRULY_HANGING"))
            close(creat(getenv("UNRULY_HANGING"), 0600));
        for (;;)
            pause();
    }
}

static void __attribute__((constructor)) at_load(void)
{
    snprintf(manner, sizeof manner, "%s", getenv("UNRULY") ? getenv("UNRULY") : "");
    misbehave(0);
}

__attribute__((visibility("default"))) CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size)
{
    misbehave(1);
    return REAL(cuMemAlloc_v2)(address, size);
}
