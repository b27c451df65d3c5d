/* Finds the real dlsym through a private function that glibc dropped in 2.34. */
#include "flawed.h"

extern void *__libc_dlsym(void *handle, const char *name);

__attribute__((constructor)) static void find_dlsym(void)
{
    __libc_dlsym(dlopen("libdl.so.2", RTLD_LAZY), "dlsym");
}
