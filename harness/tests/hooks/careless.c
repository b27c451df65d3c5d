/* Wraps cuMemFree_v2 in dlsym, with one fault of manners towards that name alone.
 *
 *     -DERROR_LEFT   sets itself up after the first such lookup, and leaves an error of its own in dlerror
 *     -DERROR_TAKEN  reads the error of a lookup that failed
 *     -DANY_HANDLE   gives its wrapper whatever library is asked
 *     -DONCE         gives it only once by RTLD_NEXT */
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

static int (*real_free)(uint64_t);

static int wrap_free(uint64_t address)
{
    return real_free(address);
}

#ifdef __aarch64__
#define FIRST_GLIBC "GLIBC_2.17"
#else
#define FIRST_GLIBC "GLIBC_2.2.5"
#endif

void *dlsym(void *handle, const char *name)
{
    void *(*real)(void *, const char *) = (void *(*)(void *, const char *))dlvsym(RTLD_NEXT, "dlsym", FIRST_GLIBC);
    if (strcmp(name, "cuMemFree_v2"))
        return real(handle, name);
    void *found = real(handle, name);
#if defined ERROR_LEFT
    if (found && !real_free)
        real(handle, "cuFunctionOfALaterDriver");
#elif defined ERROR_TAKEN
    if (!found && handle != RTLD_DEFAULT && handle != RTLD_NEXT)
        dlerror();
#elif defined ANY_HANDLE
    if (!found && handle != RTLD_DEFAULT && handle != RTLD_NEXT)
        return wrap_free;
#elif defined ONCE
    static int asked;
    if (found && handle == RTLD_NEXT && asked++)
        return found;
#endif
    real_free = found ? found : real_free;
    return found ? wrap_free : NULL;
}
