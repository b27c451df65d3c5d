/* What a function that we interpose goes on to call. */
#pragma once
#include <dlfcn.h>
#include <string.h>

#if __GLIBC_PREREQ(2, 34)
#define CURRENT_DLSYM "GLIBC_2.34"
#elif defined __x86_64__
#define CURRENT_DLSYM "GLIBC_2.2.5"
#else
#define CURRENT_DLSYM "GLIBC_2.17"
#endif

/* The hook may have a dlsym of its own, and a dlopen too, so neither is called.
 * No version is guessed: a lookup that fails calls malloc, and the caller may be a sanitizer's malloc. */
static inline void *next_function(const char *name)
{
    static void *(*find)(void *, const char *);
    if (!find)
        find = (__typeof__(find))dlvsym(RTLD_NEXT, "dlsym", CURRENT_DLSYM);
    void *volatile found = find(RTLD_NEXT, name); /* volatile: a tail call would change the caller */
#if !__GLIBC_PREREQ(2, 36) && defined __x86_64__
    /* RTLD_NEXT finds the oldest version there. For names that start like these, that is another function. */
    static const char *const newer[][2] = {{"pthread_cond_", "GLIBC_2.3.2"}, {"timer_", "GLIBC_2.3.3"}, {"posix_spawn", "GLIBC_2.15"}};
    for (unsigned index = 0; index < sizeof newer / sizeof *newer; index++)
        if (!strncmp(name, newer[index][0], strlen(newer[index][0])) && found == dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5"))
            found = dlvsym(RTLD_NEXT, name, newer[index][1]);
#endif
    return found;
}
