/* Streams: queues of tasks. The legacy stream and the blocking streams of a context wait for each other. */
#include "work.h"

enum { HALF_A_QUEUE = 512, STREAM_MEMORY = 512 << 10 };

uint64_t this_thread(void)
{
    static uint64_t threads;
    static __thread uint64_t own;
    return own = own ? own : ++threads;
}

bool is_legacy(const struct stream *stream)
{
    return stream == stream->context->legacy_stream;
}

static bool is_blocking(const struct stream *stream)
{
    return !(stream->flags & NON_BLOCKING);
}

static void end_stream(void *object)
{
    struct stream *stream = object, *legacy = find(stream->context->legacy_stream, STREAM);
    leave_capture(stream);
    if (legacy && is_blocking(stream) && stream->last && !stream->last->is_done) {
        struct task *both = new_task(stream->context);
        follow(both, stream->last);
        follow(both, legacy->inherited);
        drop_task(legacy->inherited);
        legacy->inherited = start_task(both);
    }
    for (struct task ***place = (struct task **[]){&stream->last, &stream->checkpoint, &stream->inherited, &stream->barrier, NULL}; *place; place++)
        keep_task(*place, NULL);
}

static struct stream *new_stream(struct context *context, unsigned flags, struct task *after)
{
    struct stream *stream = CREATE(stream, STREAM, context, end_stream);
    stream->context = context;
    stream->flags = flags;
    reset_attributes(&stream->attributes);
    keep_task(&stream->last, after);
    return stream;
}

struct stream *legacy_stream_of(struct context *context)
{
    return context->legacy_stream = context->legacy_stream ?: new_stream(context, 0, NULL);
}

/* A context keeps room for as many streams as it has had at once, and starts with room for one. */
static CUresult make_room_for_a_stream(struct context *context)
{
    uint64_t count = 0;
    EACH(stream, stream, live[STREAM])
        count += whole(stream->context) == context && !stream->thread && !is_legacy(stream);
    uint64_t wanted = MAX(round_up(count * STREAM_MEMORY, GRANULE), context->for_streams);
    TRY(charge_context(context, wanted - context->for_streams));
    context->for_streams = wanted;
    return CUDA_SUCCESS;
}

CUresult create_stream(CUstream *handle, struct context *context, unsigned flags, int priority)
{
    REQUIRE(handle && flags <= NON_BLOCKING, INVALID_VALUE);
    TRY(make_room_for_a_stream(whole(context)));
    struct stream *stream = new_stream(context, flags, legacy_stream_of(context)->barrier);
    set_attribute(&stream->attributes, CU_LAUNCH_ATTRIBUTE_PRIORITY, &(CUlaunchAttributeValue){.priority = priority});
    ANSWER(handle, (CUstream)stream);
}

CUresult find_stream(struct stream **found, CUstream handle)
{
    if ((uintptr_t)handle > PER_THREAD) {
        REQUIRE(*found = find(handle, STREAM), INVALID_HANDLE);
        return check_context((*found)->context);
    }
    struct context *context = current_context();
    TRY(check_context(context));
    if ((uintptr_t)handle != PER_THREAD)
        ANSWER(found, legacy_stream_of(context));
    EACH(stream, stream, live[STREAM])
        if (stream->thread == this_thread() && stream->context == context)
            ANSWER(found, stream);
    (*found = new_stream(context, 0, legacy_stream_of(context)->barrier))->thread = this_thread();
    return CUDA_SUCCESS;
}

CUresult open_stream(struct stream **stream, CUstream handle)
{
    REQUIRE(!in_host_function, NOT_PERMITTED);
    TRY(find_stream(stream, handle));
    return check_capture(*stream);
}

/* A task, not yet started, that follows all that this stream must wait for. */
struct task *next_task(struct stream *stream)
{
    struct task *task = new_task(stream->context);
    follow(task, stream->last);
    if (is_legacy(stream)) {
        follow(task, stream->inherited);
        EACH(stream, other, live[STREAM])
            if (other->context == stream->context && other != stream && is_blocking(other))
                follow(task, other->last);
    } else if (is_blocking(stream)) {
        follow(task, stream->context->legacy_stream->last);
    }
    return task;
}

/* Starts it as the stream's last, and takes the caller's reference. A queue that is full makes its caller wait. */
CUresult queue_task(struct stream *stream, struct task *task)
{
    drop_task(stream->last);
    stream->last = start_task(task);
    if (++stream->submitted % HALF_A_QUEUE)
        return CUDA_SUCCESS;
    struct task *earlier = stream->checkpoint;
    stream->checkpoint = NULL;
    keep_task(&stream->checkpoint, task);
    CUresult result = earlier && !earlier->is_done ? wait_for(earlier) : CUDA_SUCCESS;
    drop_task(earlier);
    return result;
}

CUresult submit(struct stream *stream, CUgraphNodeParams *given, const struct attributes *attributes)
{
    struct work work;
    if (stream->capture)
        return capture_node(stream, given, attributes);
    TRY(make_work(&work, given, stream->context, attributes));
    CUresult result = begin_work(&work);
    if (result) {
        clear_work(&work);
        return result;
    }
    struct task *task = next_task(stream);
    task->work = work;
    return queue_task(stream, task);
}

CUresult after_stream(struct stream *stream, void (*then)(void *), void *data)
{
    struct task *task = next_task(stream);
    task->then = then;
    task->data = data;
    return queue_task(stream, task);
}

void destroy_if_live(void *memory)
{
    if (find(memory, MEMORY) && ((struct memory *)memory)->freed_on)
        destroy(memory);
}

MODEL(cuStreamCreateWithPriority)(CUstream *handle, unsigned flags, int priority)
{
    ENTER(CONTEXT);
    return create_stream(handle, current_context(), flags, priority);
}

MODEL(cuStreamCreate)(CUstream *handle, unsigned flags)
{
    return standin_cuStreamCreateWithPriority(handle, flags, 0);
}

MODEL(cuStreamDestroy_v2)(CUstream handle)
{
    return destroy_handle(handle, STREAM, CUDA_ERROR_INVALID_HANDLE);
}
SAME_AS(cuStreamDestroy, cuStreamDestroy_v2);

static CUresult look_at(CUstream handle, enum waiting waiting)
{
    struct stream *stream;
    ENTER(INIT);
    TRY(open_stream(&stream, handle));
    TRY(refuse_capture(stream));
    TRY(unsafe_during_capture());
    struct task *task = NULL;
    if (is_legacy(stream))
        task = start_task(next_task(stream));
    else
        keep_task(&task, stream->last);
    CUresult result = waiting == BLOCKING ? wait_for(task) : poll_task(task);
    drop_task(task);
    return result;
}

MODEL(cuStreamSynchronize)(CUstream stream)
{
    return look_at(stream, BLOCKING);
}

MODEL(cuStreamQuery)(CUstream stream)
{
    return look_at(stream, QUEUED);
}

#define STREAM(name, handle) ENTER(INIT); struct stream *name; TRY(find_stream(&name, handle))
/* Some questions spoil a capture of that stream. The rest fail only once it is spoiled, or of the legacy stream. */
#define ASKED(name, handle) STREAM(name, handle); TRY(check_capture(name))
#define SPOILED(name, handle) STREAM(name, handle); TRY(refuse_capture(name) ?: check_capture(name))
#define PROPERTY(name, how, type, value)       \
    MODEL(name)(CUstream handle, type *output) \
    {                                          \
        how(stream, handle);                   \
        ANSWER(output, (type)(value));         \
    }
PROPERTY(cuStreamGetFlags, SPOILED, unsigned, stream->flags)
PROPERTY(cuStreamGetDevice, SPOILED, CUdevice, stream->context->device)
PROPERTY(cuStreamGetId, SPOILED, unsigned long long, stream->head.id)
PROPERTY(cuStreamGetPriority, ASKED, int, stream->attributes.of[CU_LAUNCH_ATTRIBUTE_PRIORITY].priority)
PROPERTY(cuStreamGetCtx, ASKED, CUcontext, stream->context)
PROPERTY(cuStreamGetGreenCtx, ASKED, CUgreenCtx, stream->context->parent ? stream->context : NULL)

MODEL(cuStreamGetCtx_v2)(CUstream handle, CUcontext *context, CUgreenCtx *green)
{
    ASKED(stream, handle);
    GIVE(green, stream->context->parent ? (CUgreenCtx)stream->context : NULL);
    ANSWER(context, (CUcontext)whole(stream->context));
}

MODEL(cuStreamGetAttribute)(CUstream handle, CUstreamAttrID id, CUstreamAttrValue *value)
{
    ASKED(stream, handle);
    return get_attribute(value, &stream->attributes, id, OF_STREAM);
}

MODEL(cuStreamSetAttribute)(CUstream handle, CUstreamAttrID id, const CUstreamAttrValue *value)
{
    STREAM(stream, handle);
    REQUIRE(is_attribute(id, OF_STREAM), INVALID_VALUE);
    return set_attribute(&stream->attributes, id, value);
}

MODEL(cuStreamCopyAttributes)(CUstream to, CUstream from)
{
    struct stream *source;
    STREAM(target, to);
    TRY(find_stream(&source, from));
    REQUIRE(source->context == target->context, INVALID_VALUE);
    target->attributes = source->attributes;
    return CUDA_SUCCESS;
}

MODEL(cuLaunchHostFunc)(CUstream handle, CUhostFn function, void *data)
{
    struct stream *stream;
    ENTER(INIT);
    TRY(open_stream(&stream, handle));
    return submit(stream, &(CUgraphNodeParams){.type = CU_GRAPH_NODE_TYPE_HOST, .host = {function, data, 0}}, NULL);
}

MODEL(cuStreamAddCallback)(CUstream handle, CUstreamCallback callback, void *data, unsigned flags)
{
    struct stream *stream;
    ENTER(INIT);
    REQUIRE(callback && !flags, INVALID_VALUE);
    TRY(open_stream(&stream, handle));
    TRY(refuse_capture(stream));
    struct task *task = next_task(stream);
    task->work.given = (CUgraphNodeParams){.type = CU_GRAPH_NODE_TYPE_HOST, .host.userData = data};
    task->callback = callback;
    task->callback_stream = handle;
    return queue_task(stream, task);
}
