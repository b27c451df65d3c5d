/* Wraps one runtime function with the signature that it has in CUDA 12. With -DCUT it cuts the count to 32 bits. */
#include <dlfcn.h>
#include <stddef.h>

int cudaMemPrefetchAsync(const void *memory, size_t count, int device, void *stream)
{
#ifdef CUT
    count = (unsigned)count;
#endif
    __typeof__(cudaMemPrefetchAsync) *volatile next = dlsym(RTLD_NEXT, "cudaMemPrefetchAsync");
    volatile int result = next(memory, count, device, stream);
    return result;
}
