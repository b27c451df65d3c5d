/* Launches are checked and then dropped. The first one that may call malloc takes the device heap. */
#include "standin.h"

CUresult run_kernel(struct object *function)
{
    struct object *context = current_context();
    if (!function->owner->module.uses_heap || context->context.heap)
        return CUDA_SUCCESS;
    return allocate(&context->context.heap, OF_MODULE, context->context.limits[CU_LIMIT_MALLOC_HEAP_SIZE], context);
}

MODEL(cuLaunchKernel)(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x, unsigned y,
                      unsigned z, unsigned shared, CUstream stream, void **parameters, void **extra)
{
    bool captured;
    ENTER(CONTEXT);
    struct object *function = find(handle, FUNCTION);
    REQUIRE(function, INVALID_HANDLE);
    REQUIRE(grid_x && grid_y && grid_z && x && y && z && (uint64_t)x * y * z <= 1024 && shared < 1 << 18, INVALID_VALUE);
    REQUIRE(!(parameters && extra) && (parameters || extra || !function->symbol.count), INVALID_VALUE);
    TRY(submit(stream, CU_GRAPH_NODE_TYPE_KERNEL, function, &captured));
    return captured ? CUDA_SUCCESS : run_kernel(function);
}

MODEL(cuLaunchCooperativeKernel)(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x,
                                 unsigned y, unsigned z, unsigned shared, CUstream stream, void **parameters)
{
    return standin_cuLaunchKernel(function, grid_x, grid_y, grid_z, x, y, z, shared, stream, parameters, NULL);
}

MODEL(cuLaunchKernelEx)(const CUlaunchConfig *config, CUfunction function, void **parameters, void **extra)
{
    REQUIRE(config, INVALID_VALUE);
    return standin_cuLaunchKernel(function, config->gridDimX, config->gridDimY, config->gridDimZ, config->blockDimX,
                                  config->blockDimY, config->blockDimZ, config->sharedMemBytes, config->hStream,
                                  parameters, extra);
}

/* The per-thread form has its stream inside the configuration, where the witness does not look. */
MODEL(cuLaunchKernelEx_ptsz)(const CUlaunchConfig *config, CUfunction function, void **parameters, void **extra)
{
    REQUIRE(config, INVALID_VALUE);
    CUlaunchConfig own = *config;
    own.hStream = own.hStream ? own.hStream : (CUstream)2;
    return standin_cuLaunchKernelEx(&own, function, parameters, extra);
}
