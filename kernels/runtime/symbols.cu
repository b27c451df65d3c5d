// Copies to and from __device__ and __constant__ arrays.
#include <cstring>

#include "probe.h"

enum { COUNT = 64 };
__device__ int results[COUNT];
__constant__ int factors[COUNT];

__global__ void multiply()
{
    results[threadIdx.x] *= factors[threadIdx.x];
}

static int numbers[COUNT], threes[COUNT], received[COUNT];

static void prepare()
{
    for (int at = 0; at < COUNT; at++) {
        numbers[at] = at + 1;
        threes[at] = 3;
        received[at] = 0;
    }
}

static bool is_tripled()
{
    for (int at = 0; at < COUNT; at++)
        if (received[at] != 3 * numbers[at])
            return false;
    return true;
}

static void copies()
{
    prepare();
    OK(cudaMemcpyToSymbol(results, numbers, sizeof numbers));
    OK(cudaMemcpyToSymbol(factors, threes, sizeof threes));
    multiply<<<1, COUNT>>>();
    OK(cudaGetLastError());
    OK(cudaMemcpyFromSymbol(received, results, sizeof received));
    EXPECT(is_tripled());
    OK(cudaMemcpyFromSymbol(received, factors, sizeof(int), 5 * sizeof(int)));
    EXPECT(received[0] == 3);
}

static void async_copies()
{
    prepare();
    OK(cudaMemcpyToSymbolAsync(results, numbers, sizeof numbers));
    OK(cudaMemcpyToSymbolAsync(factors, threes, sizeof threes));
    multiply<<<1, COUNT>>>();
    OK(cudaMemcpyFromSymbolAsync(received, results, sizeof received));
    OK(cudaStreamSynchronize(0));
    EXPECT(is_tripled());
}

static void address_and_size()
{
    void *address = nullptr;
    size_t size = 0;
    prepare();
    OK(cudaGetSymbolAddress(&address, results));
    OK(cudaGetSymbolSize(&size, results));
    EXPECT(size == sizeof numbers);
    OK(cudaMemcpy(address, numbers, size, cudaMemcpyHostToDevice));
    OK(cudaMemcpyFromSymbol(received, results, size));
    EXPECT(!memcmp(numbers, received, size));
}

STEPS({"copy", copies}, {"copy-async", async_copies}, {"address-and-size", address_and_size})
