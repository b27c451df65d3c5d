/* A driver newer than any profile: it has a function that no header describes, in two versions. */
#include <stdint.h>
#include <string.h>

int cudbgSomething[3];
int cuInit(unsigned flags) { return flags ? 1 : 100; }
int cuDriverGetVersion(int *version) { return *version = 14000, 0; }
int cuDevicePrimaryCtxRetain(void) { return 3; }
int cuCtxSetCurrent(void) { return 3; }
int cuFuture(void) { return 1; }
int cuFuture_v2(void) { return 2; }

int cuGetProcAddress(const char *name, void **function, int version, uint64_t flags)
{
    if (flags > 3)
        return 1;
    if (!strcmp(name, "cuGetProcAddress") && version >= 11030)
        return *function = (void *)cuGetProcAddress, 0;
    if (strcmp(name, "cuFuture") || version < 13057)
        return 500;
    return *function = version < 14000 ? (void *)cuFuture : (void *)cuFuture_v2, 0;
}
