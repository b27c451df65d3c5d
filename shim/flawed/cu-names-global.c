/* Looks any other name that starts with "cu" up globally, whatever the handle. */
#include "flawed.h"

static void *global_first(void *handle, const char *name)
{
    void *found = hook_next_dlsym()(RTLD_DEFAULT, name);
    return found ? found : hook_next_dlsym()(handle, name);
}

dlsym_fn hook_route_dlsym(void *handle, const char *name, void *caller)
{
    int is_taken = !strncmp(name, "cu", 2) && name[2] >= 'a' && handle != RTLD_NEXT && handle != RTLD_DEFAULT;
    return is_taken ? global_first : hook_usual_route(handle, name, caller);
}
