/* Contexts: the primary one, those that a program makes, and each thread's stack of them. */
#include "standin.h"

enum { STACK_DEPTH = 64 };
static __thread struct object *stack[STACK_DEPTH];
static __thread unsigned depth;
static struct object *primary;
static unsigned retains, primary_flags;

struct object *current_context(void)
{
    return depth ? stack[depth - 1] : NULL;
}

static struct object *named_or_current(CUcontext handle)
{
    return handle ? find(handle, CTX) : current_context();
}

/* A context is active while it holds device memory. */
static CUresult activate(struct object *context)
{
    const uint64_t(*limits)[2] = table_at(cuconform_link->table, device_facts()->limits);
    for (unsigned limit = 0; limit < device_facts()->limit_count && limit < 16; limit++)
        context->context.limits[limit] = limits[limit][1];
    context->context.heap = NULL;
    return charge(context, device_facts()->context_memory);
}

static void deactivate(struct object *context)
{
    destroy_owned(context);
    used_memory -= context->charged;
    context->charged = 0;
}

MODEL(cuDevicePrimaryCtxRetain)(CUcontext *context, CUdevice device)
{
    ENTER(INIT);
    REQUIRE(context, INVALID_VALUE);
    REQUIRE(device == 0, INVALID_DEVICE);
    primary = primary ? primary : create(CTX, NULL);
    if (!primary->charged)
        TRY(activate(primary));
    retains++;
    *context = (CUcontext)primary;
    return CUDA_SUCCESS;
}

MODEL(cuDevicePrimaryCtxRelease_v2)(CUdevice device)
{
    ENTER(INIT);
    REQUIRE(device == 0, INVALID_DEVICE);
    REQUIRE(retains, INVALID_CONTEXT);
    if (!--retains)
        deactivate(primary);
    return CUDA_SUCCESS;
}
SAME_AS(cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease_v2);

MODEL(cuDevicePrimaryCtxReset_v2)(CUdevice device)
{
    ENTER(INIT);
    REQUIRE(device == 0, INVALID_DEVICE);
    if (primary)
        deactivate(primary);
    return CUDA_SUCCESS;
}
SAME_AS(cuDevicePrimaryCtxReset, cuDevicePrimaryCtxReset_v2);

MODEL(cuDevicePrimaryCtxGetState)(CUdevice device, unsigned *flags, int *active)
{
    ENTER(INIT);
    REQUIRE(device == 0, INVALID_DEVICE);
    REQUIRE(flags && active, INVALID_VALUE);
    *flags = primary_flags;
    *active = primary && primary->charged;
    return CUDA_SUCCESS;
}

MODEL(cuDevicePrimaryCtxSetFlags_v2)(CUdevice device, unsigned flags)
{
    ENTER(INIT);
    REQUIRE(device == 0, INVALID_DEVICE);
    primary_flags = flags;
    return CUDA_SUCCESS;
}
SAME_AS(cuDevicePrimaryCtxSetFlags, cuDevicePrimaryCtxSetFlags_v2);

MODEL(cuCtxCreate_v2)(CUcontext *handle, unsigned flags, CUdevice device)
{
    ENTER(INIT);
    REQUIRE(handle && depth < STACK_DEPTH, INVALID_VALUE);
    REQUIRE(device == 0, INVALID_DEVICE);
    struct object *context = create(CTX, NULL);
    context->flags = flags;
    TRY(activate(context));
    *handle = (CUcontext)(stack[depth++] = context);
    return CUDA_SUCCESS;
}
SAME_AS(cuCtxCreate, cuCtxCreate_v2);

MODEL(cuCtxCreate_v3)(CUcontext *handle, CUexecAffinityParam *affinity, int count, unsigned flags, CUdevice device)
{
    (void)affinity, (void)count;
    return standin_cuCtxCreate_v2(handle, flags, device);
}

MODEL(cuCtxCreate_v4)(CUcontext *handle, CUctxCreateParams *parameters, unsigned flags, CUdevice device)
{
    (void)parameters;
    return standin_cuCtxCreate_v2(handle, flags, device);
}

MODEL(cuCtxDestroy_v2)(CUcontext handle)
{
    ENTER(INIT);
    REQUIRE(handle, INVALID_VALUE);
    struct object *context = find(handle, CTX);
    REQUIRE(context && context != primary, INVALID_CONTEXT);
    depth -= current_context() == context;
    deactivate(context);
    destroy(context);
    return CUDA_SUCCESS;
}
SAME_AS(cuCtxDestroy, cuCtxDestroy_v2);

MODEL(cuCtxGetCurrent)(CUcontext *context)
{
    ENTER(INIT);
    REQUIRE(context, INVALID_VALUE);
    *context = (CUcontext)current_context();
    return CUDA_SUCCESS;
}

MODEL(cuCtxSetCurrent)(CUcontext handle)
{
    ENTER(INIT);
    REQUIRE(!handle || find(handle, CTX), INVALID_CONTEXT);
    depth -= depth > 0;
    if (handle)
        stack[depth++] = (struct object *)handle;
    return CUDA_SUCCESS;
}

MODEL(cuCtxPushCurrent_v2)(CUcontext handle)
{
    ENTER(INIT);
    REQUIRE(handle && depth < STACK_DEPTH, INVALID_VALUE);
    REQUIRE(find(handle, CTX), INVALID_CONTEXT);
    stack[depth++] = (struct object *)handle;
    return CUDA_SUCCESS;
}
SAME_AS(cuCtxPushCurrent, cuCtxPushCurrent_v2);

MODEL(cuCtxPopCurrent_v2)(CUcontext *context)
{
    ENTER(INIT);
    REQUIRE(depth, INVALID_CONTEXT);
    depth--;
    GIVE(context, (CUcontext)stack[depth]);
    return CUDA_SUCCESS;
}
SAME_AS(cuCtxPopCurrent, cuCtxPopCurrent_v2);

MODEL(cuCtxGetDevice_v2)(CUdevice *device, CUcontext handle)
{
    ENTER(INIT);
    REQUIRE(named_or_current(handle), INVALID_CONTEXT);
    REQUIRE(device, INVALID_VALUE);
    *device = 0;
    return CUDA_SUCCESS;
}

MODEL(cuCtxGetDevice)(CUdevice *device)
{
    return standin_cuCtxGetDevice_v2(device, NULL);
}

MODEL(cuCtxGetFlags)(unsigned *flags)
{
    ENTER(CONTEXT);
    REQUIRE(flags, INVALID_VALUE);
    *flags = current_context() == primary ? primary_flags : current_context()->flags;
    return CUDA_SUCCESS;
}

MODEL(cuCtxGetId)(CUcontext handle, unsigned long long *id)
{
    ENTER(INIT);
    REQUIRE(named_or_current(handle), INVALID_CONTEXT);
    REQUIRE(id, INVALID_VALUE);
    *id = 0;
    for (struct object *older = named_or_current(handle); older; older = older->next)
        ++*id;
    return CUDA_SUCCESS;
}

MODEL(cuCtxGetApiVersion)(CUcontext handle, unsigned *version)
{
    ENTER(INIT);
    REQUIRE(named_or_current(handle), INVALID_CONTEXT);
    REQUIRE(version, INVALID_VALUE);
    *version = 3020;
    return CUDA_SUCCESS;
}

MODEL(cuCtxSynchronize_v2)(CUcontext handle)
{
    ENTER(INIT);
    REQUIRE(named_or_current(handle), INVALID_CONTEXT);
    return wait_for_everything();
}

MODEL(cuCtxSynchronize)(void)
{
    return standin_cuCtxSynchronize_v2(NULL);
}

static CUresult known_limit(CUlimit limit)
{
    const uint64_t(*limits)[2] = table_at(cuconform_link->table, device_facts()->limits);
    return (unsigned)limit < device_facts()->limit_count && limit < 16 ? (CUresult)limits[limit][0] : UNMODELLED;
}

MODEL(cuCtxGetLimit)(size_t *value, CUlimit limit)
{
    ENTER(CONTEXT);
    REQUIRE(value, INVALID_VALUE);
    TRY(known_limit(limit));
    *value = current_context()->context.limits[limit];
    return CUDA_SUCCESS;
}

MODEL(cuCtxSetLimit)(CUlimit limit, size_t value)
{
    ENTER(CONTEXT);
    TRY(known_limit(limit));
    REQUIRE(limit != CU_LIMIT_MALLOC_HEAP_SIZE || !current_context()->context.heap, INVALID_VALUE);
    current_context()->context.limits[limit] = value;
    return CUDA_SUCCESS;
}
