/* Green contexts, which are a primary context with some of its multiprocessors. One handle serves as both kinds. */
#include "../work/work.h"

enum { PARTITION = 8, IGNORE_COSCHEDULING = 1, DEFAULT_STREAM = 1 };

struct resources {
    struct object head;
    unsigned multiprocessors;
};

/* One that came from a split has no partitions: it cannot be split again. */
static CUresult describe(CUdevResource *resource, CUdevResourceType type, unsigned count, unsigned partition)
{
    REQUIRE(resource, INVALID_VALUE);
    REQUIRE(type == CU_DEV_RESOURCE_TYPE_SM, INVALID_RESOURCE_TYPE);
    ANSWER(resource, ((CUdevResource){.type = type, .sm = {count, partition, partition, 0}}));
}

MODEL(cuDeviceGetDevResource)(CUdevice device, CUdevResource *resource, CUdevResourceType type)
{
    ENTER(INIT);
    REQUIRE_DEVICE(device);
    return describe(resource, type, (unsigned)ATTRIBUTE(MULTIPROCESSOR_COUNT), PARTITION);
}

MODEL(cuCtxGetDevResource)(CUcontext handle, CUdevResource *resource, CUdevResourceType type)
{
    struct context *context;
    ENTER(INIT);
    TRY(named_context(&context, handle));
    return describe(resource, type, context->multiprocessors, PARTITION);
}

MODEL(cuDevSmResourceSplitByCount)(CUdevResource *groups, unsigned *count, const CUdevResource *input, CUdevResource *rest,
                                   unsigned flags, unsigned least)
{
    ENTER(INIT);
    REQUIRE(count && input && flags < 4, INVALID_VALUE);
    REQUIRE(input->type == CU_DEV_RESOURCE_TYPE_SM, INVALID_RESOURCE_TYPE);
    unsigned all = input->sm.smCount, size = (unsigned)round_up(MAX(least, 1), flags & IGNORE_COSCHEDULING ? 2 : PARTITION);
    REQUIRE(least <= all && input->sm.minSmPartitionSize, INVALID_RESOURCE_CONFIGURATION);
    size = MIN(size, MAX(all, 1));
    *count = groups ? MIN(*count, all / size) : all / size;
    for (unsigned index = 0; groups && index < *count; index++)
        describe(&groups[index], input->type, size, 0);
    if (rest && groups)
        describe(rest, CU_DEV_RESOURCE_TYPE_SM, all - *count * size, 0);
    return CUDA_SUCCESS;
}

MODEL(cuDevResourceGenerateDesc)(CUdevResourceDesc *handle, CUdevResource *given, unsigned count)
{
    ENTER(INIT);
    unsigned sum = 0;
    REQUIRE(handle && given && count, INVALID_VALUE);
    for (unsigned index = 0; index < count; index++) {
        REQUIRE(given[index].type == CU_DEV_RESOURCE_TYPE_SM, INVALID_RESOURCE_TYPE);
        sum += given[index].sm.smCount;
    }
    struct resources *resources = CREATE(resources, RESOURCES, NULL, NULL);
    resources->multiprocessors = sum;
    ANSWER(handle, (CUdevResourceDesc)resources);
}

MODEL(cuGreenCtxCreate)(CUgreenCtx *handle, CUdevResourceDesc description, CUdevice device, unsigned flags)
{
    ENTER(INIT);
    CUcontext primary;
    FIND(resources, resources, description, RESOURCES, INVALID_VALUE);
    REQUIRE(handle && flags == DEFAULT_STREAM, INVALID_VALUE);
    TRY(standin_cuDevicePrimaryCtxRetain(&primary, device));
    struct context *green = CREATE(context, CTX, NULL, NULL);
    *green = (struct context){.head = green->head, .device = device, .is_active = true, .multiprocessors = resources->multiprocessors,
                              .parent = (struct context *)primary};
    ANSWER(handle, (CUgreenCtx)green);
}

#define GREEN(name, handle) ENTER(INIT); REQUIRE(handle, INVALID_VALUE); FIND(context, name, handle, CTX, INVALID_CONTEXT); REQUIRE(name->parent, INVALID_CONTEXT)

MODEL(cuGreenCtxDestroy)(CUgreenCtx handle)
{
    GREEN(green, handle);
    int device = green->device;
    wait_for_context(green);
    if (current_context() == green)
        standin_cuCtxPopCurrent_v2(NULL);
    destroy(green);
    return standin_cuDevicePrimaryCtxRelease_v2(device);
}

MODEL(cuCtxFromGreenCtx)(CUcontext *context, CUgreenCtx handle)
{
    GREEN(green, handle);
    ANSWER(context, (CUcontext)green);
}

MODEL(cuGreenCtxGetDevResource)(CUgreenCtx handle, CUdevResource *resource, CUdevResourceType type)
{
    GREEN(green, handle);
    return describe(resource, type, green->multiprocessors, PARTITION);
}

MODEL(cuGreenCtxGetId)(CUgreenCtx handle, unsigned long long *id)
{
    GREEN(green, handle ? (void *)handle : current_context());
    return standin_cuCtxGetId((CUcontext)green, id);
}

MODEL(cuGreenCtxStreamCreate)(CUstream *stream, CUgreenCtx handle, unsigned flags, int priority)
{
    GREEN(green, handle);
    REQUIRE(flags == NON_BLOCKING, INVALID_VALUE);
    return create_stream(stream, green, flags, priority);
}

MODEL(cuGreenCtxRecordEvent)(CUgreenCtx handle, CUevent event)
{
    GREEN(green, handle);
    return standin_cuCtxRecordEvent((CUcontext)green, event);
}

MODEL(cuGreenCtxWaitEvent)(CUgreenCtx handle, CUevent event)
{
    GREEN(green, handle);
    return standin_cuCtxWaitEvent((CUcontext)green, event);
}
