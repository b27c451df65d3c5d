/* Prints each call on both streams, with what it learns from driver calls of its own. */
#include <stdio.h>

#include "pointers.h"
#include "signatures.h"

static void report(const char *name, CUresult result)
{
    const char *text = "?";
    size_t available = 0, total = 0;
    CUdevice device = -1;
    REAL(cuGetErrorName)(result, &text);
    REAL(cuCtxGetDevice)(&device);
    REAL(cuMemGetInfo_v2)(&available, &total);
    printf("%s: %s\n", name, text);
    fprintf(stderr, "device %d has %zu of %zu bytes free\n", device, available, total);
}

#define TRACE(name, parameters, arguments)      \
    WRAPS(name)                                 \
    CUresult name parameters                    \
    {                                           \
        CUresult result = REAL(name) arguments; \
        report(#name, result);                  \
        return result;                          \
    }
EVERYDAY(TRACE)
