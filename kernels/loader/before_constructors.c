/* The loader runs a preloaded library's constructor after those of the program's own libraries. */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "probe.h"

/* One that is preloaded after the hook is started before it, as a linked one is. */
static void start_with(const char *what)
{
    struct link_map *early;
    char *preloaded;
    int status = -1;
    void *library = dlopen("libearly.so", RTLD_NOW);
    DEMAND(library && !dlinfo(library, RTLD_DI_LINKMAP, &early), "dlopen finds the program's library", "it does not");
    if (asprintf(&preloaded, "%s:%s", getenv("LD_PRELOAD") ?: "", early->l_name) < 0)
        abort();
    pid_t child = fork();
    if (!child) {
        setenv("LD_PRELOAD", preloaded, 1);
        setenv("EARLY", what, 1);
        execl("/proc/self/exe", "before_constructors", NULL);
        _exit(127);
    }
    waitpid(child, &status, 0);
    DEMAND(!status, "a call from another library's constructor works", "its process ended with the status %#x", status);
}

static void own_handle(void) { start_with("own-handle"); }
static void lookup(void) { start_with("lookup"); }
static void driver(void) { start_with("driver"); }

STEPS({"own-handle", own_handle}, {"lookup", lookup}, {"driver", driver})
