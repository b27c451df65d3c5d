/* Guards against recursion by remembering the last RTLD_NEXT lookup, and fails it if it comes again. */
#include "flawed.h"

static void *nothing(void *handle, const char *name)
{
    (void)handle, (void)name;
    return NULL;
}

dlsym_fn hook_route_dlsym(void *handle, const char *name, void *caller)
{
    static __thread char last[64];
    if (handle == RTLD_NEXT && strncmp(name, "cu", 2)) {
        if (!strcmp(last, name))
            return nothing;
        strncpy(last, name, sizeof last - 1);
    }
    return hook_usual_route(handle, name, caller);
}
