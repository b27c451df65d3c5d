// Texture and surface objects over arrays, pitched memory and linear memory, each read by a kernel.
#include "probe.h"

enum { WIDTH = 16, HEIGHT = 8, COUNT = WIDTH * HEIGHT, ROW = WIDTH * sizeof(float) };
static float pixels[COUNT];

__global__ void sample(cudaTextureObject_t texture, bool linear, float *out)
{
    int x = threadIdx.x, y = threadIdx.y;
    out[y * WIDTH + x] = linear ? tex1Dfetch<float>(texture, y * WIDTH + x) : tex2D<float>(texture, x + 0.5f, y + 0.5f);
}

__global__ void twice(cudaSurfaceObject_t surface)
{
    int x = threadIdx.x * sizeof(float), y = threadIdx.y;
    surf2Dwrite(2 * surf2Dread<float>(surface, x, y), surface, x, y);
}

static const float *fresh_pixels()
{
    for (int at = 0; at < COUNT; at++)
        pixels[at] = at * 0.5f;
    return pixels;
}

static bool is_scaled(const float *received, float factor)
{
    for (int at = 0; at < COUNT; at++)
        if (received[at] != factor * pixels[at])
            return false;
    return true;
}

static void check_texture(const cudaResourceDesc &resource)
{
    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    float *out, received[COUNT];
    OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    OK(cudaMalloc(&out, sizeof received));
    sample<<<1, dim3(WIDTH, HEIGHT)>>>(texture, resource.resType == cudaResourceTypeLinear, out);
    OK(cudaMemcpy(received, out, sizeof received, cudaMemcpyDeviceToHost));
    EXPECT(is_scaled(received, 1));
    OK(cudaDestroyTextureObject(texture));
    OK(cudaFree(out));
}

static cudaResourceDesc filled_array(unsigned flags)
{
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    OK(cudaMallocArray(&resource.res.array.array, &format, WIDTH, HEIGHT, flags));
    OK(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, fresh_pixels(), ROW, ROW, HEIGHT, cudaMemcpyHostToDevice));
    return resource;
}

static void over_array()
{
    cudaResourceDesc resource = filled_array(0);
    check_texture(resource);
    OK(cudaFreeArray(resource.res.array.array));
}

static void over_pitched()
{
    cudaResourceDesc resource = {};
    auto &memory = resource.res.pitch2D;
    resource.resType = cudaResourceTypePitch2D;
    memory.desc = cudaCreateChannelDesc<float>();
    memory.width = WIDTH;
    memory.height = HEIGHT;
    OK(cudaMallocPitch(&memory.devPtr, &memory.pitchInBytes, ROW, HEIGHT));
    OK(cudaMemcpy2D(memory.devPtr, memory.pitchInBytes, fresh_pixels(), ROW, ROW, HEIGHT, cudaMemcpyHostToDevice));
    check_texture(resource);
    OK(cudaFree(memory.devPtr));
}

static void over_linear()
{
    cudaResourceDesc resource = {};
    auto &memory = resource.res.linear;
    resource.resType = cudaResourceTypeLinear;
    memory.desc = cudaCreateChannelDesc<float>();
    memory.sizeInBytes = sizeof pixels;
    OK(cudaMalloc(&memory.devPtr, sizeof pixels));
    OK(cudaMemcpy(memory.devPtr, fresh_pixels(), sizeof pixels, cudaMemcpyHostToDevice));
    check_texture(resource);
    OK(cudaFree(memory.devPtr));
}

static void surface()
{
    cudaResourceDesc resource = filled_array(cudaArraySurfaceLoadStore);
    cudaSurfaceObject_t object;
    float received[COUNT];
    OK(cudaCreateSurfaceObject(&object, &resource));
    twice<<<1, dim3(WIDTH, HEIGHT)>>>(object);
    OK(cudaMemcpy2DFromArray(received, ROW, resource.res.array.array, 0, 0, ROW, HEIGHT, cudaMemcpyDeviceToHost));
    EXPECT(is_scaled(received, 2));
    OK(cudaDestroySurfaceObject(object));
    OK(cudaFreeArray(resource.res.array.array));
}

STEPS({"array", over_array}, {"pitched", over_pitched}, {"linear", over_linear}, {"surface", surface})
