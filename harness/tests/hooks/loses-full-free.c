/* A quota of 1 GiB for one allocation at a time. It never takes the free of the whole limit off its count. */
#include <dlfcn.h>
#include <stddef.h>

#define LIMIT (1ul << 30)

static size_t used, last;

int cuMemAlloc_v2(unsigned long long *memory, size_t size)
{
    int (*real)(unsigned long long *, size_t) = dlsym(RTLD_NEXT, "cuMemAlloc_v2");
    int result = size > LIMIT - used ? 2 : real(memory, size);
    if (!result)
        used += last = size;
    return result;
}

int cuMemFree_v2(unsigned long long memory)
{
    int (*real)(unsigned long long) = dlsym(RTLD_NEXT, "cuMemFree_v2");
    if (last != LIMIT)
        used -= last;
    return real(memory);
}
