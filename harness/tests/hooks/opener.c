/* Wraps cuMemAlloc_v2 only, and opens the driver and NVML under the names that its environment gives. */
#include <dlfcn.h>
#include <stddef.h>
#include <stdlib.h>

static void *open_function(const char *variable, const char *name)
{
    void *library = dlopen(getenv(variable), RTLD_NOW | (getenv("OPENER_DEEPBIND") ? RTLD_DEEPBIND : 0));
    return library ? dlsym(library, name) : NULL;
}

int cuMemAlloc_v2(unsigned long long *address, size_t size)
{
    int (*start_nvml)(void) = (int (*)(void))open_function("OPENER_NVML", "nvmlInit_v2");
    __typeof__(&cuMemAlloc_v2) real = (__typeof__(real))open_function("OPENER_DRIVER", "cuMemAlloc_v2");
    return real && start_nvml && !start_nvml() ? real(address, size) : 999;
}
