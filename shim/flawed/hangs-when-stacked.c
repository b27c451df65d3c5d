/* Walks RTLD_NEXT until it meets libc's dlsym. Another hook's dlsym gives itself for ever. */
#include <unistd.h>

#include "flawed.h"

dlsym_fn hook_route_dlsym(void *handle, const char *name, void *caller)
{
    for (dlsym_fn next = hook_next_dlsym(); (next = (dlsym_fn)next(RTLD_NEXT, "dlsym")) != hook_next_dlsym();)
        usleep(1000);
    return hook_usual_route(handle, name, caller);
}
