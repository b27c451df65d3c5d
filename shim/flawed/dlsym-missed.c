/* Exports cuMemAllocPitch_v2, and leaves it out of its dlsym. */
#include "flawed.h"

dlsym_fn hook_route_dlsym(void *handle, const char *name, void *caller)
{
    int is_forgotten = !strcmp(name, "cuMemAllocPitch_v2") && handle != RTLD_NEXT && handle != RTLD_DEFAULT;
    return is_forgotten ? hook_next_dlsym() : hook_usual_route(handle, name, caller);
}
