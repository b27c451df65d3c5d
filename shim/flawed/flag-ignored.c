/* Gives the plain cuLaunchKernel, whichever stream mode is asked for. */
#include "resolvers.h"

static void *answer(const char *name, void *found)
{
    return strcmp(name, "cuLaunchKernel") ? hook_swap(found) : (void *)cuLaunchKernel;
}
