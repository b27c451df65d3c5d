/* Takes the runtime's last error, or with -DBY_SUBSTRING leads dlopen to the driver for any name that has "libcuda" in it. */
#include <dlfcn.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))
#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

#ifdef BY_SUBSTRING
EXPORT void *dlopen(const char *file, int flags)
{
    return NEXT(dlopen)(file && strstr(file, "libcuda") ? "libcuda.so.1" : file, flags);
}
#else
int cudaGetLastError(void);

EXPORT int cudaMalloc(void **memory, size_t size)
{
    int result = NEXT(cudaMalloc)(memory, size);
    if (result)
        NEXT(cudaGetLastError)();
    return result;
}
#endif
