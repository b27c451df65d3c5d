/* A replacement with one wrapper, of cuMemFree_v2, that its resolver gives out. The rest only forward, but with COUNTS
 * the copy keeps a count. Its NVML wrapper drops an argument. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef uint64_t word;
static volatile unsigned frees, copies;

static void *real(const char *name)
{
    return dlsym(dlopen(getenv(name[0] == 'n' ? "REAL_NVML" : "REAL_DRIVER"), RTLD_NOW), name);
}

#define FORWARD(name, ...)                                       \
    int name(word a, word b, word c, word d, word e)             \
    {                                                            \
        static int (*next)(word, word, word, word, word);        \
        next = next ?: (__typeof__(next))real(#name);            \
        __VA_ARGS__;                                             \
        return next(a, b, c, d, e);                              \
    }

FORWARD(cuCtxGetDevice)
#ifndef ONLY_OLDER
FORWARD(cuInit)
FORWARD(cuDevicePrimaryCtxRetain)
FORWARD(cuCtxSetCurrent)
FORWARD(cuMemAlloc_v2)
FORWARD(cuMemAllocHost_v2)
FORWARD(cuMemFreeHost)
FORWARD(cuMemFree_v2, frees++)
#ifdef COUNTS
FORWARD(cuMemcpyDtoD_v2, copies++)
#else
FORWARD(cuMemcpyDtoD_v2)
#endif
FORWARD(nvmlInit_v2)
FORWARD(nvmlDeviceGetHandleByIndex_v2)
FORWARD(nvmlDeviceGetFanSpeed_v2, b = 0)

static int own_resolver(const char *name, void **function, int version, word flags)
{
    int result = ((__typeof__(&own_resolver))real("cuGetProcAddress"))(name, function, version, flags);
    if (!result && *function == real("cuMemFree_v2"))
        *function = (void *)cuMemFree_v2;
    else if (!result && *function == real("cuGetProcAddress"))
        *function = (void *)own_resolver;
    else if (!result && !strcmp(name, "cuGetProcAddress"))
        *function = NULL;
    return result;
}
__typeof__(own_resolver) cuGetProcAddress __attribute__((alias("own_resolver")));
#endif
