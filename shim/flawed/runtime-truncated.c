/* A hook at runtime level that keeps cudaMalloc's size in 32 bits. */
#include <dlfcn.h>

#include "loader.h"

EXPORT cudaError_t cudaMalloc(void **memory, size_t size)
{
    __typeof__(&cudaMalloc) next = dlsym(RTLD_NEXT, "cudaMalloc");
    return next(memory, (unsigned)size);
}
