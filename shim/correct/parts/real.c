/* Finding the real functions. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "jump.h"
#include "loader.h"

void *libc_dlsym(void *handle, const char *name)
{
    static void *real;
    if (!LOAD(real))
        STORE(real, dlvsym(RTLD_DEFAULT, "dlsym", DLSYM_VERSION));
    return ((void *(*)(void *, const char *))LOAD(real))(handle, name);
}

void *real_function(const char *name)
{
    const char *driver = getenv("HOOK_REAL_DRIVER") ? getenv("HOOK_REAL_DRIVER") : "libcuda.so.1";
    void *library = dlopen(strncmp(name, "nvml", 4) ? driver : "libnvidia-ml.so.1", RTLD_LAZY);
    void *found = library ? libc_dlsym(library, name) : NULL;
    Dl_info theirs, ours;
    if (found && dladdr(found, &theirs) && dladdr((void *)real_function, &ours) && theirs.dli_fbase == ours.dli_fbase) {
        fputs("hook: this library takes the driver's place, so HOOK_REAL_DRIVER must name the real one\n", stderr);
        exit(1);
    }
    dlerror();
    return found;
}
