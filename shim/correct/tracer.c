/* Logs each call of the functions in signatures.h on standard error, with the device's free memory. */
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
    fprintf(stderr, "%s: %s; device %d has %zu of %zu bytes free\n", name, text, device, available, total);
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
