/* A hook from before the resolvers, which only linked programs reach. With MOOD=leaks it leaves descriptors open. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>

int cuMemAlloc_v2(void *memory, size_t size)
{
    if (*(getenv("MOOD") ?: ""))
        open("/dev/null", O_RDONLY | O_CLOEXEC);
    return ((int (*)(void *, size_t))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemAlloc_v2"))(memory, size);
}
