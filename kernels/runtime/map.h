// What the programs of the runtime map share. Between them they call every runtime function that one card can run.
#pragma once
#include <cstring>

#include "probe.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma nv_diag_suppress 1444, 1215

enum { BYTES = 4096 };

// For a function that the driver or the card may lack. Its answer must still be the same under the hook.
#define OFFERED(call) is_offered(#call, call)
static inline bool is_offered(const char *what, cudaError_t code)
{
    probe_observe(what, code);
    cudaGetLastError();
    probe_expect(!code || code == cudaErrorCallRequiresNewerDriver || code == cudaErrorNotSupported, what);
    return !code;
}

// Then no other function has to start the runtime.
static inline void start()
{
    OK(cudaFree(nullptr));
}

static inline char *filled(int value)
{
    char *memory = nullptr;
    OK(cudaMalloc(&memory, BYTES));
    OK(cudaMemset(memory, value, BYTES));
    OK(cudaStreamSynchronize(0));
    return memory;
}

static inline bool is_all(const void *bytes, int value, size_t count = BYTES)
{
    const char *first = (const char *)bytes;
    return *first == (char)value && !memcmp(first, first + 1, count - 1);
}

// Once stream 0 has done its work.
static inline bool holds(const void *memory, int value, size_t count = BYTES)
{
    char received[BYTES];
    OK(cudaMemcpy(received, memory, count, cudaMemcpyDeviceToHost));
    return is_all(received, value, count);
}

static inline void expect_and_free(void *memory, int value)
{
    EXPECT(holds(memory, value));
    OK(cudaFree(memory));
}

// Launch it with BYTES / 256 blocks of 256 threads.
static __global__ void add(char *bytes, int amount)
{
    bytes[blockIdx.x * blockDim.x + threadIdx.x] += amount;
}

static inline void count_call(void *count)
{
    ++*(int *)count;
}
