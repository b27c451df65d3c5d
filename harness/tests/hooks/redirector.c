/* Wraps dlopen alone, and answers for the driver with the library that REDIRECT_TO names.
 *
 *     -DTAIL       reaches the real dlopen by a jump
 *     -DONE_NAME   has a fault: it knows the driver only as libcuda.so.1 */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static int is_driver(const char *name)
{
#ifdef ONE_NAME
    return !strcmp(name, "libcuda.so.1");
#else
    return !strncmp(basename(name), "libcuda.so", strlen("libcuda.so"));
#endif
}

void *dlopen(const char *name, int flags)
{
    void *(*real)(const char *, int) = (void *(*)(const char *, int))dlsym(RTLD_NEXT, "dlopen");
    name = name && is_driver(name) ? getenv("REDIRECT_TO") : name;
#ifdef TAIL
    return real(name, flags);
#else
    void *volatile handle = real(name, flags);
    return handle;
#endif
}
