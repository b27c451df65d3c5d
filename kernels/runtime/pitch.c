/* Plain and pitched memory through the runtime. It has no kernel, so any runtime can run it. */
#include <string.h>

#include "probe_runtime.h"

enum { WIDTH = 1000, HEIGHT = 3, DEPTH = 2 };
static unsigned char sent[DEPTH * HEIGHT][WIDTH], received[DEPTH * HEIGHT][WIDTH];

static void prepare(void)
{
    for (size_t at = 0; at < sizeof sent; at++)
        sent[at / WIDTH][at % WIDTH] = (unsigned char)(at * 7 + at / WIDTH);
    memset(received, 0, sizeof received);
}

static void plain(void)
{
    void *memory = NULL;
    prepare();
    OK(cudaMalloc(&memory, sizeof sent));
    OK(cudaMemcpy(memory, sent, sizeof sent, cudaMemcpyHostToDevice));
    OK(cudaMemcpy(received, memory, sizeof sent, cudaMemcpyDeviceToHost));
    EXPECT(!memcmp(sent, received, sizeof sent));
    OK(cudaFree(memory));
}

static void through_pitch(void *memory, size_t pitch, size_t rows)
{
    EXPECT(pitch >= WIDTH);
    prepare();
    OK(cudaMemcpy2D(memory, pitch, sent, WIDTH, WIDTH, rows, cudaMemcpyHostToDevice));
    OK(cudaMemcpy2DAsync(received, WIDTH, memory, pitch, WIDTH, rows, cudaMemcpyDeviceToHost, NULL));
    OK(cudaStreamSynchronize(NULL));
    EXPECT(!memcmp(sent, received, rows * WIDTH));
    /* The last row alone, to show that it lies where the pitch says. */
    OK(cudaMemcpy(received, (char *)memory + (rows - 1) * pitch, WIDTH, cudaMemcpyDeviceToHost));
    EXPECT(!memcmp(sent[rows - 1], received, WIDTH));
    OK(cudaFree(memory));
}

static void pitched(void)
{
    void *memory = NULL;
    size_t pitch = 0;
    OK(cudaMallocPitch(&memory, &pitch, WIDTH, HEIGHT));
    through_pitch(memory, pitch, HEIGHT);
}

static void volume(void)
{
    cudaPitchedPtr memory = {0};
    OK(cudaMalloc3D(&memory, (cudaExtent){WIDTH, HEIGHT, DEPTH}));
    through_pitch(memory.ptr, memory.pitch, DEPTH * HEIGHT);
}

STEPS({"malloc", plain}, {"malloc-pitch", pitched}, {"malloc-3d", volume})
