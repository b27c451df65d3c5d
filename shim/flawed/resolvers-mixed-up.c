/* Gives its 4-argument resolver to a program that asks for the 5-argument one. */
#include "resolvers.h"

static void *answer(const char *name, void *found)
{
    return strcmp(name, "cuGetProcAddress") ? hook_swap(found) : (void *)cuGetProcAddress;
}
