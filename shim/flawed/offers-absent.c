/* Answers dlsym with its cuGetProcAddress_v2 on a driver that has none. */
#include "flawed.h"

static void *own_resolver(void *handle, const char *name)
{
    (void)handle;
    return hook_named(name)->wrapper;
}

dlsym_fn hook_route_dlsym(void *handle, const char *name, void *caller)
{
    int is_offered = !strcmp(name, "cuGetProcAddress_v2") && handle != RTLD_NEXT && handle != RTLD_DEFAULT;
    return is_offered ? own_resolver : hook_usual_route(handle, name, caller);
}
