/* Sends cuMemFree_v2 to the library that $OTHER names. With DRIVER it is that library, which looks like a driver. */
#include <dlfcn.h>
#include <stdlib.h>

#ifdef DRIVER
int cudbgApiClientPid;

int cuMemFree_v2(unsigned long address)
{
    return !address;
}
#else
int cuMemFree_v2(unsigned long address)
{
    return ((__typeof__(&cuMemFree_v2))dlsym(dlopen(getenv("OTHER"), RTLD_NOW), "cuMemFree_v2"))(address);
}
#endif
