/* Lookups that depend on their caller, and those of other libraries' names, reach libc by a jump. */
#include <dlfcn.h>

#include "jump.h"
#include "loader.h"

static void *exchanging_dlsym(void *handle, const char *name)
{
    void *found = libc_dlsym(handle, name);
    return found ? exchange(name, found) : NULL;
}

__attribute__((used)) static void *choose_dlsym(void *handle, const char *name) __asm__("choose_dlsym");
UNCHECKED static void *choose_dlsym(void *handle, const char *name)
{
    int is_cuda = (name[0] == 'c' && name[1] == 'u' && name[2] >= 'A' && name[2] <= 'Z') || (name[0] == 'n' && name[1] == 'v');
    if (is_cuda && handle != RTLD_NEXT && handle != RTLD_DEFAULT)
        return (void *)exchanging_dlsym;
    return dlvsym(RTLD_NEXT, "dlsym", DLSYM_VERSION);
}

DEFINE_DLSYM(globl, choose_dlsym);
