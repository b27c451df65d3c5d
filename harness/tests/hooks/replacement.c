/* Takes the place of libcuda.so.1, for the calls of the steps `begin` and `copy` in kernels/driver/basics.c. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

typedef int (*function)(uint64_t, uint64_t, uint64_t);

#define FORWARD(name)                                                          \
    int name(uint64_t a, uint64_t b, uint64_t c)                               \
    {                                                                          \
        void *driver = dlopen(getenv("REAL_DRIVER"), RTLD_NOW | RTLD_DEEPBIND); \
        return driver ? ((function)dlsym(driver, #name))(a, b, c) : 999;       \
    }

FORWARD(cuInit)
FORWARD(cuDevicePrimaryCtxRetain)
FORWARD(cuCtxSetCurrent)
FORWARD(cuCtxGetCurrent)
FORWARD(cuCtxGetDevice)
FORWARD(cuMemAlloc_v2)
FORWARD(cuMemcpyHtoD_v2)
FORWARD(cuMemcpyDtoH_v2)
FORWARD(cuMemFree_v2)
