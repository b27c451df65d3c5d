/* Every form of a few everyday families: X(name, parameters, arguments). */
#pragma once

#define LAUNCH_PARAMETERS                                                                                   \
    CUfunction kernel, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX, unsigned blockY,    \
        unsigned blockZ, unsigned shared, CUstream stream, void **parameters, void **extra
#define LAUNCH_ARGUMENTS kernel, gridX, gridY, gridZ, blockX, blockY, blockZ, shared, stream, parameters, extra

#define EVERYDAY(X)                                                                                         \
    X(cuCtxGetDevice, (CUdevice *device), (device))                                                         \
    X(cuCtxGetDevice_v2, (CUdevice *device, CUcontext context), (device, context))                          \
    X(cuLaunchKernel, (LAUNCH_PARAMETERS), (LAUNCH_ARGUMENTS))                                              \
    X(cuLaunchKernel_ptsz, (LAUNCH_PARAMETERS), (LAUNCH_ARGUMENTS))                                         \
    X(cuMemAlloc, (CUdeviceptr_v1 *memory, unsigned size), (memory, size))                                  \
    X(cuMemAlloc_v2, (CUdeviceptr *memory, size_t size), (memory, size))                                    \
    X(cuMemAllocPitch, (CUdeviceptr_v1 *memory, unsigned *pitch, unsigned width, unsigned height, unsigned element), \
      (memory, pitch, width, height, element))                                                              \
    X(cuMemAllocPitch_v2, (CUdeviceptr *memory, size_t *pitch, size_t width, size_t height, unsigned element), \
      (memory, pitch, width, height, element))                                                              \
    X(cuMemFree, (CUdeviceptr_v1 memory), (memory))                                                         \
    X(cuMemFree_v2, (CUdeviceptr memory), (memory))                                                         \
    X(cuMemcpyHtoD, (CUdeviceptr_v1 to, const void *from, unsigned size), (to, from, size))                 \
    X(cuMemcpyHtoD_v2, (CUdeviceptr to, const void *from, size_t size), (to, from, size))                   \
    X(cuMemcpyHtoD_v2_ptds, (CUdeviceptr to, const void *from, size_t size), (to, from, size))
