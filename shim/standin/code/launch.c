/* Launches. One is checked, takes its time on the card, and does nothing else unless it is one of the probes' kernels:
 *
 *     cuconform_add(u64 *total, u8 small, u64 wide)    each thread adds small + wide to *total
 *     cuconform_spin(u64 nanoseconds)                  each block stays that long
 */
#include "../work/work.h"

enum { EXTRA_BUFFER = 1, EXTRA_SIZE = 2 };
/* What an empty kernel took on a GPU, in nanoseconds. */
#define LEAST_DURATION 2000
#define DURATION_OF_A_BLOCK 0.6

static void *in_extra(void **extra, uintptr_t key)
{
    for (; extra && *extra; extra += 2)
        if ((uintptr_t)*extra == key)
            return extra[1];
    return NULL;
}

#define FITS(value, limit) ((value) - 1 < (unsigned)ATTRIBUTE(limit))

CUresult prepare_run(struct run *run, CUDA_KERNEL_NODE_PARAMS_v3 *given, struct context *context, const struct attributes *attributes)
{
    struct symbol *function;
    TRY(function_in(&function, given->func ? (void *)given->func : (void *)given->kern, context));
    const struct module *module = function->head.owner;
    REQUIRE(!context || module->head.owner == whole(context), INVALID_HANDLE);
    context = context ? context : module->head.owner;
    uint64_t blocks = (uint64_t)given->gridDimX * given->gridDimY * given->gridDimZ;
    uint64_t threads = (uint64_t)given->blockDimX * given->blockDimY * given->blockDimZ;
    REQUIRE(FITS(given->gridDimX, MAX_GRID_DIM_X) && FITS(given->gridDimY, MAX_GRID_DIM_Y) && FITS(given->gridDimZ, MAX_GRID_DIM_Z), INVALID_VALUE);
    REQUIRE(FITS(given->blockDimX, MAX_BLOCK_DIM_X) && FITS(given->blockDimY, MAX_BLOCK_DIM_Y) && FITS(given->blockDimZ, MAX_BLOCK_DIM_Z), INVALID_VALUE);
    uint64_t room = (uint64_t)resident_blocks(function, threads, given->sharedMemBytes) * context->multiprocessors;
    REQUIRE(room && threads <= (uint64_t)FUNCTION_ATTRIBUTE(function, MAX_THREADS_PER_BLOCK), INVALID_VALUE);
    const size_t *size = in_extra(given->extra, EXTRA_SIZE);
    REQUIRE(!(given->kernelParams && given->extra) && (given->kernelParams || in_extra(given->extra, EXTRA_BUFFER) || !function->count), INVALID_VALUE);
    REQUIRE(!size || module->is_opaque || *size <= function->size, LAUNCH_OUT_OF_RESOURCES);
    TRY(cluster_size(&(uint64_t){0}, function, attributes, (unsigned[]){given->gridDimX, given->gridDimY, given->gridDimZ}));
    REQUIRE(!attributes || !attributes->of[CU_LAUNCH_ATTRIBUTE_COOPERATIVE].cooperative || blocks <= room, COOPERATIVE_LAUNCH_TOO_LARGE);

    function->is_loaded = true;
    given->func = (CUfunction)function;
    given->kern = (CUkernel)function->kernel;
    given->ctx = (CUcontext)context;
    *run = (struct run){
        .device = context->device, .duration = LEAST_DURATION + (uint64_t)(DURATION_OF_A_BLOCK * (double)MIN(blocks, UINT32_MAX)),
        .threads = blocks * threads, .waves = round_up(blocks, room) / room,
        .load = MIN((double)blocks / (double)room, 1) * context->multiprocessors / ATTRIBUTE(MULTIPROCESSOR_COUNT),
        .uses_heap = module->uses_heap, .adds = function->count >= 3 && !strcmp(function->name, "cuconform_add"),
        .spins = function->count && !strcmp(function->name, "cuconform_spin"),
        .count = function->count, .layout = copy_of(function->layout, function->count * sizeof *function->layout), .size = (uint32_t)function->size,
    };
    return CUDA_SUCCESS;
}

static uint64_t parameter_in(const char *bytes, const struct run *run, unsigned index)
{
    uint64_t value = 0;
    memcpy(&value, bytes + run->layout[index][0], MIN(run->layout[index][1], sizeof value));
    return value;
}

/* Copies the parameters, and reads those of the probes' kernels. */
char *pack_parameters(struct run *run, const CUDA_KERNEL_NODE_PARAMS_v3 *given, size_t *size)
{
    char *bytes = zeroed(*size = run->size);
    const size_t *stated = in_extra(given->extra, EXTRA_SIZE);
    if (in_extra(given->extra, EXTRA_BUFFER))
        memcpy(bytes, in_extra(given->extra, EXTRA_BUFFER), stated ? MIN(*stated, *size) : *size);
    for (uint32_t index = 0; given->kernelParams && index < run->count; index++)
        memcpy(bytes + run->layout[index][0], given->kernelParams[index], run->layout[index][1]);
    if (run->adds) {
        run->address = parameter_in(bytes, run, 0);
        run->amount = run->threads * (parameter_in(bytes, run, 1) + parameter_in(bytes, run, 2));
    }
    if (run->spins)
        run->duration = MAX(run->duration, run->waves * parameter_in(bytes, run, 0));
    return bytes;
}

/* The first launch that may call malloc takes the device's heap, and a granule with it. */
CUresult begin_run(const struct run *run, struct context *context)
{
    if (!run->uses_heap || whole(context)->has_heap)
        return CUDA_SUCCESS;
    TRY(charge_context(whole(context), round_up(MIN(whole(context)->limits[CU_LIMIT_MALLOC_HEAP_SIZE], LARGEST_SIZE), GRANULE) + GRANULE));
    whole(context)->has_heap = true;
    return CUDA_SUCCESS;
}

void end_run(const struct run *run, struct context *context)
{
    if (!run->adds || !find(context, CTX))
        return;
    const struct memory *memory = memory_within(run->address, 1);
    if (!memory || access_to(memory, whole(context)) != CU_MEM_ACCESS_FLAGS_PROT_READWRITE) {
        whole(context)->fault = CUDA_ERROR_ILLEGAL_ADDRESS;
    } else if (run->address % 8) {
        whole(context)->fault = CUDA_ERROR_MISALIGNED_ADDRESS;
    } else if (run->address - memory->address + 8 <= memory->size) {
        char *total = store_bytes(memory->store, run->address - memory->address, 8, true);
        atomic_fetch_add((_Atomic uint64_t *)total, run->amount); /* another process may be adding too */
    }
}

static CUresult launch(const CUlaunchConfig *config, bool is_cooperative, CUfunction function, void **parameters, void **extra)
{
    struct stream *stream;
    ENTER(INIT);
    REQUIRE(config, INVALID_VALUE);
    TRY(open_stream(&stream, config->hStream));
    struct attributes attributes = stream->attributes;
    attributes.of[CU_LAUNCH_ATTRIBUTE_COOPERATIVE].cooperative = is_cooperative;
    TRY(attributes_of(&attributes, config));
    CUgraphNodeParams given = {.type = CU_GRAPH_NODE_TYPE_KERNEL,
                               .kernel = {function, config->gridDimX, config->gridDimY, config->gridDimZ, config->blockDimX, config->blockDimY,
                                          config->blockDimZ, config->sharedMemBytes, parameters, extra, NULL, (CUcontext)stream->context}};
    /* These events may fire before the kernel ends, and need not. */
    CUevent events[] = {attributes.of[CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT].programmaticEvent.event,
                        attributes.of[CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT].launchCompletionEvent.event};
    for (unsigned index = 0; index < 2; index++)
        REQUIRE(!find(events[index], EVENT) || ((struct event *)events[index])->flags & NO_TIMING, NOT_SUPPORTED);
    REQUIRE(stream->capture || !attributes.of[CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE].deviceUpdatableKernelNode.deviceUpdatable, NOT_SUPPORTED);
    TRY(submit(stream, &given, &attributes));
    for (unsigned index = 0; index < 2; index++)
        TRY(events[index] ? standin_cuEventRecord(events[index], config->hStream) : CUDA_SUCCESS);
    return CUDA_SUCCESS;
}

#define SHAPE unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x, unsigned y, unsigned z, unsigned shared, CUstream stream
#define CONFIG &(CUlaunchConfig){grid_x, grid_y, grid_z, x, y, z, shared, stream, NULL, 0}

MODEL(cuLaunchKernel)(CUfunction function, SHAPE, void **parameters, void **extra)
{
    return launch(CONFIG, false, function, parameters, extra);
}

MODEL(cuLaunchCooperativeKernel)(CUfunction function, SHAPE, void **parameters)
{
    return launch(CONFIG, true, function, parameters, NULL);
}

MODEL(cuLaunchKernelEx)(const CUlaunchConfig *config, CUfunction function, void **parameters, void **extra)
{
    return launch(config, false, function, parameters, extra);
}

/* The per-thread form has its stream inside the configuration, where the witness does not look. */
MODEL(cuLaunchKernelEx_ptsz)(const CUlaunchConfig *config, CUfunction function, void **parameters, void **extra)
{
    REQUIRE(config, INVALID_VALUE);
    CUlaunchConfig own = *config;
    own.hStream = own.hStream ? own.hStream : (CUstream)PER_THREAD;
    return launch(&own, false, function, parameters, extra);
}

MODEL(cuLaunchCooperativeKernelMultiDevice)(CUDA_LAUNCH_PARAMS *launches, unsigned count, unsigned flags)
{
    ENTER(INIT);
    REQUIRE(launches && count - 1 < (unsigned)device_count && flags < 4, INVALID_VALUE);
    for (const CUDA_LAUNCH_PARAMS *one = launches; one < launches + count; one++) {
        REQUIRE((uintptr_t)one->hStream > PER_THREAD, INVALID_HANDLE);
        TRY(standin_cuLaunchCooperativeKernel(one->function, one->gridDimX, one->gridDimY, one->gridDimZ, one->blockDimX, one->blockDimY,
                                              one->blockDimZ, one->sharedMemBytes, one->hStream, one->kernelParams));
    }
    return CUDA_SUCCESS;
}
