// Device-side new: objects with virtual methods, the heap's limit, and the host's lack of access to it.
#include "probe.h"

enum { HEAP = 32 << 20 };

struct Shape {
    __device__ virtual int area() const = 0;
    __device__ virtual ~Shape() {}
};
struct Square : Shape {
    int side;
    __device__ explicit Square(int side) : side(side) {}
    __device__ int area() const override { return side * side; }
};
struct Strip : Shape {
    int length;
    __device__ explicit Strip(int length) : length(length) {}
    __device__ int area() const override { return 2 * length; }
};

__device__ Shape *shapes[2];
__device__ int answers[2];

__global__ void build()
{
    shapes[0] = new Square(5);
    shapes[1] = new Strip(7);
}

__global__ void measure_and_delete()
{
    answers[threadIdx.x] = shapes[threadIdx.x]->area();
    delete shapes[threadIdx.x];
}

__global__ void try_sizes(size_t within, size_t beyond)
{
    void *small = malloc(within), *large = malloc(beyond);
    answers[0] = small != nullptr;
    answers[1] = large != nullptr;
    free(small);
    free(large);
}

// The limit cannot be set once a kernel has used the heap.
static void set_limit()
{
    size_t limit = 0;
    OK(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
    if (limit != HEAP)
        OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, HEAP));
}

static void expect_answers(int first, int second)
{
    int received[2];
    OK(cudaDeviceSynchronize());
    OK(cudaMemcpyFromSymbol(received, answers, sizeof received));
    EXPECT(received[0] == first && received[1] == second);
}

static void limit()
{
    set_limit();
    try_sizes<<<1, 1>>>(HEAP / 2, 4 * (size_t)HEAP);
    expect_answers(1, 0);
}

static void virtual_methods()
{
    set_limit();
    build<<<1, 1>>>();
    measure_and_delete<<<1, 2>>>();
    expect_answers(25, 14);
}

static void host_copy()
{
    void *object = nullptr;
    char bytes[8];
    set_limit();
    build<<<1, 1>>>();
    OK(cudaMemcpyFromSymbol(&object, shapes, sizeof object));
    cudaError_t copied = cudaMemcpy(bytes, object, sizeof bytes, cudaMemcpyDeviceToHost);
    OBSERVE(copied);
    EXPECT(copied != cudaSuccess);
    cudaGetLastError();
    measure_and_delete<<<1, 2>>>();
    expect_answers(25, 14);
}

STEPS({"limit", limit}, {"virtual-methods", virtual_methods}, {"host-copy", host_copy})
