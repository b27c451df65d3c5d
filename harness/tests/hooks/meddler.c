/* Takes the runtime's last error. With -DBY_SUBSTRING it leads dlopen to the driver for any name that has "libcuda" in it,
 * and with -DLOSES_COUNT it does not say how much room NVML's list of processes needs. */
#include <dlfcn.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))
#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

#ifdef BY_SUBSTRING
EXPORT void *dlopen(const char *file, int flags)
{
    return NEXT(dlopen)(file && strstr(file, "libcuda") ? "libcuda.so.1" : file, flags);
}
#elif defined LOSES_COUNT
static int (*real_list)(void *, unsigned *, void *);

static int list(void *card, unsigned *count, void *processes)
{
    unsigned room = *count;
    int result = real_list(card, &room, processes);
    *count = result ? *count : room;
    return result;
}

EXPORT void *dlsym(void *handle, const char *name)
{
    __typeof__(&dlsym) next = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5") ?: dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.17");
    if (strcmp(name, "nvmlDeviceGetComputeRunningProcesses_v3"))
        return next(handle, name);
    return (real_list = next(handle, name)) ? list : NULL;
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
