/* A replacement, or a library beside one, that opens names when it is told to. */
#include <dlfcn.h>

void *ASK(const char *name)
{
    void *volatile handle = dlopen(name, RTLD_NOW); /* volatile: a tail call would change the caller */
    return handle;
}
