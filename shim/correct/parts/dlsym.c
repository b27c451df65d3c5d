/* Lookups that depend on their caller, and those of other libraries' names, reach libc by a jump. */
#include <ctype.h>
#include <dlfcn.h>
#include <string.h>

#include "jump.h"
#include "loader.h"

static void *exchanging_dlsym(void *handle, const char *name)
{
    void *found = libc_dlsym(handle, name);
    return found ? exchange(name, found) : NULL;
}

__attribute__((used)) static void *choose_dlsym(void *handle, const char *name) __asm__("choose_dlsym");
static void *choose_dlsym(void *handle, const char *name)
{
    int is_cuda = (!strncmp(name, "cu", 2) && isupper((unsigned char)name[2])) || !strncmp(name, "nvml", 4);
    if (is_cuda && handle != RTLD_NEXT && handle != RTLD_DEFAULT)
        return (void *)exchanging_dlsym;
    return dlvsym(RTLD_NEXT, "dlsym", DLSYM_VERSION);
}

DEFINE_DLSYM(globl, choose_dlsym);
