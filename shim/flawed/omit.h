/* Leaves the entry points in OMITTED(X) alone, by every route. */
#pragma once
#include "flawed.h"

#define HIDE(name) UNEXPORT(name);
OMITTED(HIDE)

void *hook_swap(void *address)
{
#define OR_IS(name) || IS_REAL(address, name)
    return 0 OMITTED(OR_IS) ? address : hook_usual_swap(address);
}

dlsym_fn hook_route_dlsym(void *handle, const char *name, void *caller)
{
#define OR_NAMED(omitted) || !strcmp(name, #omitted)
    return 0 OMITTED(OR_NAMED) ? hook_next_dlsym() : hook_usual_route(handle, name, caller);
}
