/* A library whose constructor uses the loader or the driver, as those of cuBLAS and PyTorch do. $EARLY says which. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int works(const char *what)
{
    if (!strcmp(what, "own-handle"))
        return dlopen(NULL, RTLD_NOW) != NULL;
    if (!strcmp(what, "lookup"))
        return dlsym(RTLD_DEFAULT, "getenv") != NULL;
    int (*init)(unsigned) = (int (*)(unsigned))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuInit");
    return init && !init(0);
}

__attribute__((constructor)) static void start(void)
{
    if (getenv("EARLY"))
        _exit(!works(getenv("EARLY")));
}
