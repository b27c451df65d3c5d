/* The runtime's other allocators, and the driver functions that it hands out. It has no kernel. */
#include "probe_runtime.h"

enum { SIZE = 1 << 20 };
static const cudaChannelFormatDesc FLOATS = {32, 0, 0, 0, cudaChannelFormatKindFloat};

static void host(void)
{
    char *memory = NULL;
    OK(cudaHostAlloc((void **)&memory, SIZE, 0));
    memory[SIZE - 1] = 1;
    OK(cudaFreeHost(memory));
}

static void use_and_free(void *memory)
{
    unsigned char byte = 0;
    OK(cudaMemsetAsync(memory, 0x5a, SIZE, NULL));
    OK(cudaMemcpyAsync(&byte, (char *)memory + SIZE - 1, 1, 2, NULL));
    OK(cudaFreeAsync(memory, NULL));
    OK(cudaStreamSynchronize(NULL));
    EXPECT(byte == 0x5a);
}

static void async(void)
{
    void *memory = NULL;
    OK(cudaMallocAsync(&memory, SIZE, NULL));
    use_and_free(memory);
}

static void pool(void)
{
    cudaMemPoolProps properties = {.allocType = cudaMemAllocationTypePinned, .location.type = cudaMemLocationTypeDevice};
    cudaMemPool_t made;
    void *memory = NULL;
    OK(cudaMemPoolCreate(&made, &properties));
    OK(cudaMallocFromPoolAsync(&memory, SIZE, made, NULL));
    use_and_free(memory);
    OK(cudaMemPoolDestroy(made));
}

static void mipmapped(void)
{
    cudaMipmappedArray_t array;
    OK(cudaMallocMipmappedArray(&array, &FLOATS, (cudaExtent){64, 64, 0}, 3, 0));
    OK(cudaFreeMipmappedArray(array));
}

/* Newer runtimes take a fourth argument, for a status; older ones ignore it. The runtime asks at its own
 * version, which an older driver may refuse. */
static void entry_point(void)
{
    CUresult (*allocate)(CUdeviceptr *, size_t) = NULL, (*release)(CUdeviceptr) = NULL;
    CUdeviceptr memory = 0;
    OK(cudaFree(NULL));
    cudaError_t asked = cudaGetDriverEntryPoint("cuMemAlloc", (void **)&allocate, 0, NULL);
    OBSERVE(asked);
    if (asked)
        return;
    OK(cudaGetDriverEntryPoint("cuMemFree", (void **)&release, 0, NULL));
    EXPECT(allocate && release);
    OK(allocate(&memory, SIZE));
    OK(release(memory));
}

STEPS({"host", host}, {"async", async}, {"pool", pool}, {"mipmapped", mipmapped}, {"driver-entry-point", entry_point})
