/* An interposer, such as an allocator or a profiler, that looks for the function behind its own. */
/* needs: libsecond.so */
#include <dlfcn.h>

const char *library_name(void)
{
    return "first";
}

void *find_next(void)
{
    void *volatile found = dlsym(RTLD_NEXT, "library_name"); /* volatile: a tail call would change the caller */
    return found;
}
