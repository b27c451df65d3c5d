/* Wraps the shared runtime's cudaMalloc and cudaFree, and knows nothing of the driver. */
#include <dlfcn.h>

#include "loader.h"

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

EXPORT cudaError_t cudaMalloc(void **memory, size_t size)
{
    return NEXT(cudaMalloc)(memory, size);
}

EXPORT cudaError_t cudaFree(void *memory)
{
    return NEXT(cudaFree)(memory);
}
