/* A library that is linked to the driver and finds its functions with RTLD_NEXT, as tracers and shims do. */
/* needs: libcuda.so.1 */
#include <dlfcn.h>

void *find_next(const char *name)
{
    void *volatile found = dlsym(RTLD_NEXT, name); /* volatile: a tail call would change the caller */
    return found;
}
