/* Launches are checked and then dropped. The first one that may call malloc takes the device heap.
 * The probes' own kernel is modelled, so that a launch that is lost, doubled or cut short shows in their results. */
#include "standin.h"

static const char PROBE_KERNEL[] = "cuconform_add"; /* see kernels/driver/common.h */
enum { EXTRA_BUFFER = 1 };

struct sum sum_of(const struct object *function, uint64_t threads, void **parameters, void **extra)
{
    const char *buffer = NULL;
    uint64_t values[3] = {0};
    if (function->symbol.count < 3 || strcmp(function->symbol.name, PROBE_KERNEL))
        return (struct sum){0};
    for (; extra && *extra; extra += 2)
        buffer = (uintptr_t)*extra == EXTRA_BUFFER ? extra[1] : buffer;
    for (unsigned index = 0; index < 3 && (parameters || buffer); index++) {
        const uint32_t *place = function->symbol.layout[index];
        memcpy(&values[index], parameters ? parameters[index] : buffer + place[0], place[1] < 8 ? place[1] : 8);
    }
    return (struct sum){values[0], threads * (values[1] + values[2])};
}

CUresult run_kernel(struct object *function, struct sum sum)
{
    struct object *context = current_context(), *memory = sum.amount ? memory_at(sum.address) : NULL;
    uint64_t offset = memory ? sum.address - memory->memory.address : 0;
    if (memory && offset % 8 == 0 && offset + 8 <= memory->memory.size)
        *(uint64_t *)(memory->memory.bytes + offset) += sum.amount;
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
    struct sum sum = sum_of(function, (uint64_t)grid_x * grid_y * grid_z * x * y * z, parameters, extra);
    if (!captured)
        return run_kernel(function, sum);
    live[NODE]->node.sum = sum; /* the newest node, which the capture has just made */
    return CUDA_SUCCESS;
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
