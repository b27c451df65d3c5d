/* Calls the real dlsym instead of jumping to it, so searches start from the hook. */
#include "flawed.h"

static void *calling_dlsym(void *handle, const char *name)
{
    void *volatile found = hook_next_dlsym()(handle, name); /* volatile: no tail call */
    return found;
}

dlsym_fn hook_route_dlsym(void *handle, const char *name, void *caller)
{
    return strncmp(name, "cu", 2) ? calling_dlsym : hook_usual_route(handle, name, caller);
}
