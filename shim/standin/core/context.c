/* Contexts: each device's primary one, those that a program makes, and each thread's stack of them. */
#include "../work/work.h"

enum { STACK_DEPTH = 64, SCHEDULING = 7, MAP_HOST = 8, ALL_FLAGS = 0xff };
static __thread struct context *stack[STACK_DEPTH];
static __thread unsigned depth;
static struct context *primaries[MAX_CARDS];

struct context *current_context(void)
{
    return depth ? stack[depth - 1] : NULL;
}

struct context *primary_of(int device)
{
    if (!primaries[device]) {
        primaries[device] = CREATE(context, CTX, NULL, NULL);
        primaries[device]->device = device;
    }
    return primaries[device];
}

CUresult check_context(const struct context *context)
{
    REQUIRE(context, INVALID_CONTEXT);
    REQUIRE(find(context, CTX) && context->is_active, CONTEXT_IS_DESTROYED);
    return context->parent ? check_context(context->parent) : context->fault;
}

/* Null names the current one. */
CUresult named_context(struct context **context, CUcontext handle)
{
    *context = handle ? find(handle, CTX) : current_context();
    return check_context(*context);
}

CUresult charge_context(struct context *context, uint64_t bytes)
{
    TRY(take_memory(context->device, bytes));
    context->charged += bytes;
    return CUDA_SUCCESS;
}

static CUresult activate(struct context *context)
{
    TRY(count_context(context->device, 1));
    context->is_active = true;
    context->multiprocessors = (unsigned)ATTRIBUTE(MULTIPROCESSOR_COUNT);
    reset_limits(context);
    return CUDA_SUCCESS;
}

static void deactivate(struct context *context)
{
    if (!context->is_active)
        return;
    wait_for_context(context);
    destroy_owned(context);
    give_memory(context->device, context->charged);
    count_context(context->device, -1);
    *context = (struct context){.head = context->head, .device = context->device, .attachments = context->attachments};
}

static bool are_flags(unsigned flags)
{
    unsigned scheduling = flags & SCHEDULING;
    return flags <= ALL_FLAGS && !(scheduling & (scheduling - 1));
}

#define PRIMARY(name, device) ENTER(INIT); REQUIRE_DEVICE(device); struct context *name = primary_of(device)

MODEL(cuDevicePrimaryCtxRetain)(CUcontext *handle, CUdevice device)
{
    PRIMARY(primary, device);
    REQUIRE(handle, INVALID_VALUE);
    if (!primary->is_active)
        TRY(activate(primary));
    primary->attachments++;
    ANSWER(handle, (CUcontext)primary);
}

MODEL(cuDevicePrimaryCtxRelease_v2)(CUdevice device)
{
    PRIMARY(primary, device);
    REQUIRE(primary->attachments, INVALID_CONTEXT);
    if (!--primary->attachments)
        deactivate(primary);
    return CUDA_SUCCESS;
}

MODEL(cuDevicePrimaryCtxRelease)(CUdevice device)
{
    PRIMARY(primary, device);
    return primary->attachments ? standin_cuDevicePrimaryCtxRelease_v2(device) : CUDA_SUCCESS;
}

MODEL(cuDevicePrimaryCtxReset_v2)(CUdevice device)
{
    PRIMARY(primary, device);
    deactivate(primary);
    return CUDA_SUCCESS;
}
SAME_AS(cuDevicePrimaryCtxReset, cuDevicePrimaryCtxReset_v2);

MODEL(cuDevicePrimaryCtxGetState)(CUdevice device, unsigned *flags, int *active)
{
    PRIMARY(primary, device);
    REQUIRE(flags && active, INVALID_VALUE);
    *flags = primary->primary_flags;
    ANSWER(active, primary->is_active);
}

MODEL(cuDevicePrimaryCtxSetFlags_v2)(CUdevice device, unsigned flags)
{
    PRIMARY(primary, device);
    REQUIRE(are_flags(flags) && !(flags & MAP_HOST), INVALID_VALUE);
    primary->flags = primary->primary_flags = flags;
    return CUDA_SUCCESS;
}

MODEL(cuDevicePrimaryCtxSetFlags)(CUdevice device, unsigned flags)
{
    PRIMARY(primary, device);
    REQUIRE(!primary->is_active, PRIMARY_CONTEXT_ACTIVE);
    return standin_cuDevicePrimaryCtxSetFlags_v2(device, flags);
}

MODEL(cuCtxCreate_v2)(CUcontext *handle, unsigned flags, CUdevice device)
{
    ENTER(INIT);
    REQUIRE(handle && depth < STACK_DEPTH && are_flags(flags), INVALID_VALUE);
    REQUIRE_DEVICE(device);
    struct context *context = CREATE(context, CTX, NULL, NULL);
    context->device = device;
    context->flags = flags;
    context->attachments = 1;
    if (activate(context)) {
        destroy(context);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    ANSWER(handle, (CUcontext)(stack[depth++] = context));
}

MODEL(cuCtxCreate)(CUcontext *handle, unsigned flags, CUdevice device)
{
    ENTER(INIT);
    TRY(standin_cuCtxCreate_v2(handle, flags, device));
    current_context()->is_legacy = true;
    return CUDA_SUCCESS;
}

MODEL(cuCtxCreate_v3)(CUcontext *handle, CUexecAffinityParam *affinity, int count, unsigned flags, CUdevice device)
{
    ENTER(INIT);
    REQUIRE_DEVICE(device);
    REQUIRE(!affinity || count <= 0, UNSUPPORTED_EXEC_AFFINITY); /* that needs MPS */
    return standin_cuCtxCreate_v2(handle, flags, device);
}

MODEL(cuCtxCreate_v4)(CUcontext *handle, CUctxCreateParams *given, unsigned flags, CUdevice device)
{
    if (given && given->cigParams)
        return UNMODELLED;
    return standin_cuCtxCreate_v3(handle, given ? given->execAffinityParams : NULL, given ? given->numExecAffinityParams : 0, flags, device);
}

MODEL(cuCtxDestroy_v2)(CUcontext handle)
{
    ENTER(INIT);
    REQUIRE(handle, INVALID_VALUE);
    FIND(context, context, handle, CTX, INVALID_CONTEXT);
    REQUIRE(context != primaries[context->device] && !context->parent, INVALID_CONTEXT);
    depth -= current_context() == context;
    deactivate(context);
    destroy(context);
    return CUDA_SUCCESS;
}
SAME_AS(cuCtxDestroy, cuCtxDestroy_v2);

MODEL(cuCtxAttach)(CUcontext *handle, unsigned flags)
{
    ENTER(CONTEXT);
    REQUIRE(handle && !flags, INVALID_VALUE);
    current_context()->attachments++;
    ANSWER(handle, (CUcontext)current_context());
}

MODEL(cuCtxDetach)(CUcontext handle)
{
    ENTER(CONTEXT);
    struct context *context = current_context();
    REQUIRE(handle == (CUcontext)context, INVALID_CONTEXT);
    if (context->attachments == 1)
        return standin_cuCtxDestroy_v2(handle);
    context->attachments--;
    return CUDA_SUCCESS;
}

MODEL(cuCtxGetCurrent)(CUcontext *context)
{
    ENTER(INIT);
    ANSWER(context, (CUcontext)current_context());
}

MODEL(cuCtxSetCurrent)(CUcontext handle)
{
    ENTER(INIT);
    REQUIRE(!handle || find(handle, CTX), INVALID_CONTEXT);
    depth -= depth > 0;
    if (handle)
        stack[depth++] = (struct context *)handle;
    return CUDA_SUCCESS;
}

MODEL(cuCtxPushCurrent_v2)(CUcontext handle)
{
    ENTER(INIT);
    REQUIRE(handle && depth < STACK_DEPTH, INVALID_VALUE);
    FIND(context, context, handle, CTX, INVALID_CONTEXT);
    stack[depth++] = context;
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

#define NAMED(name, handle) ENTER(INIT); struct context *name; TRY(named_context(&name, handle))

MODEL(cuCtxGetDevice_v2)(CUdevice *device, CUcontext handle)
{
    NAMED(context, handle);
    ANSWER(device, context->device);
}

MODEL(cuCtxGetDevice)(CUdevice *device)
{
    return standin_cuCtxGetDevice_v2(device, NULL);
}

MODEL(cuCtxGetId)(CUcontext handle, unsigned long long *id)
{
    NAMED(context, handle);
    ANSWER(id, list_index(live[CTX], context) + 1);
}

MODEL(cuCtxGetApiVersion)(CUcontext handle, unsigned *version)
{
    NAMED(context, handle);
    ANSWER(version, context->is_legacy ? 3010 : 3020);
}

MODEL(cuCtxGetFlags)(unsigned *flags)
{
    NAMED(context, NULL);
    ANSWER(flags, context->flags | (whole(context) == primaries[context->device] ? MAP_HOST : 0));
}

MODEL(cuCtxSetFlags)(unsigned flags)
{
    NAMED(context, NULL);
    REQUIRE(are_flags(flags), INVALID_VALUE);
    context->flags = flags;
    return CUDA_SUCCESS;
}

MODEL(cuCtxSynchronize_v2)(CUcontext handle)
{
    NAMED(context, handle);
    TRY(refuse_captures_of(context));
    return wait_for_context(context);
}

MODEL(cuCtxSynchronize)(void)
{
    return standin_cuCtxSynchronize_v2(NULL);
}
