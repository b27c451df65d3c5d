/* The library that redirector.c gives for the driver. It is linked to the driver, where dlsym finds the rest. */
#include <dlfcn.h>
#include <stddef.h>

int cuMemAlloc_v2(unsigned long long *address, size_t size)
{
    return ((__typeof__(&cuMemAlloc_v2))dlsym(RTLD_NEXT, "cuMemAlloc_v2"))(address, size);
}
