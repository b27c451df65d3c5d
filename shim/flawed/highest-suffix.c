/* Gives the newest form of cuMemAlloc, whichever version is asked for. */
#include "resolvers.h"

static void *answer(const char *name, void *found)
{
    return strcmp(name, "cuMemAlloc") ? hook_swap(found) : (void *)cuMemAlloc_v2;
}
