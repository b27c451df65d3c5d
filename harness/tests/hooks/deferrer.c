/* Forwards cuInit, and leaves each cuMemFree_v2 to a thread that it does not wait for. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>

static pthread_t latest;

int cuInit(unsigned flags)
{
    return ((__typeof__(&cuInit))dlsym(RTLD_NEXT, "cuInit"))(flags);
}

static void *release(void *address)
{
    ((int (*)(void *))dlsym(RTLD_NEXT, "cuMemFree_v2"))(address);
    return NULL;
}

int cuMemFree_v2(uintptr_t address)
{
    return pthread_create(&latest, NULL, release, (void *)address);
}
