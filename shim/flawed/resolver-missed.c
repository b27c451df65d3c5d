/* Wraps cuMemAlloc, and leaves it out of its resolvers. */
#include "resolvers.h"

static void *answer(const char *name, void *found)
{
    return strcmp(name, "cuMemAlloc") ? hook_swap(found) : found;
}
