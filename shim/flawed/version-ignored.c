/* Gives the old cuCtxGetDevice at any version, so the new one's context argument is dropped. */
#include "resolvers.h"

static void *answer(const char *name, void *found)
{
    return strcmp(name, "cuCtxGetDevice") ? hook_swap(found) : (void *)cuCtxGetDevice;
}
