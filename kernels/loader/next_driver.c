/* Reaches the driver through a library's RTLD_NEXT, which starts its search after the hook. */
#include <dlfcn.h>

#include "cuda_api.h"
#include "probe.h"

#define NEXT(name) ((__typeof__(&name))found(#name))

static void *found(const char *name)
{
    void *(*find_next)(const char *) = (void *(*)(const char *))dlsym(dlopen("libclient.so", RTLD_NOW | RTLD_GLOBAL), "find_next");
    DEMAND(find_next, "dlsym finds a library's function on that library's handle", "it finds nothing");
    void *function = find_next(name);
    DEMAND(function, "dlsym(RTLD_NEXT) in a library that is linked to the driver finds its functions", "it does not find %s", name);
    return function;
}

static void from_library(void)
{
    int version;
    OK(NEXT(cuDriverGetVersion)(&version));
    OK(NEXT(cuInit)(0));
    OBSERVE(NEXT(cuMemFree_v2)(0));
}

STEPS({"driver-from-library", from_library})
