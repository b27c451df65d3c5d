/* Gives the driver's own resolver to a program that asks the resolver for itself. */
#include "resolvers.h"

static void *answer(const char *name, void *found)
{
    return strcmp(name, "cuGetProcAddress") ? hook_swap(found) : found;
}
