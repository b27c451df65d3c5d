/* What a function that we interpose goes on to call. */
#pragma once
#include <dlfcn.h>
#include <stddef.h>

/* The hook may have a dlsym of its own, and a dlopen too, so neither is called. */
static inline void *next_function(const char *name)
{
    static void *(*find)(void *, const char *);
    for (const char *const *version = (const char *const[]){"GLIBC_2.34", "GLIBC_2.17", "GLIBC_2.2.5", NULL}; *version && !find; version++)
        find = (__typeof__(find))dlvsym(RTLD_NEXT, "dlsym", *version);
    void *oldest = NULL, *newest = NULL;
#if !__GLIBC_PREREQ(2, 36)
    /* RTLD_NEXT finds the oldest version there. For conditions, timers and posix_spawn, that is another function. */
    oldest = dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5");
    for (const char *const *version = (const char *const[]){"GLIBC_2.15", "GLIBC_2.3.3", "GLIBC_2.3.2", NULL}; *version && !newest; version++)
        newest = dlvsym(RTLD_NEXT, name, *version);
#endif
    void *volatile found = find(RTLD_NEXT, name); /* volatile: a tail call would change the caller */
    return newest && found == oldest ? newest : found;
}
