/* Streams, events, and the rules of stream capture. All work is finished as soon as it is submitted. */
#include "standin.h"

enum { LEGACY = 1, PER_THREAD = 2 };
static __thread struct object *per_thread_stream;
static __thread CUstreamCaptureMode thread_mode;

static CUresult invalidate(struct object *stream, CUresult error)
{
    stream->stream.status = CU_STREAM_CAPTURE_STATUS_INVALIDATED;
    return error;
}

/* Null in `found` is the legacy stream. */
static CUresult find_stream(struct object **found, CUstream handle)
{
    *found = NULL;
    if ((uintptr_t)handle > PER_THREAD) {
        REQUIRE(*found = find(handle, STREAM), INVALID_HANDLE);
        return CUDA_SUCCESS;
    }
    REQUIRE(current_context(), INVALID_CONTEXT);
    if ((uintptr_t)handle == PER_THREAD) {
        if (!find(per_thread_stream, STREAM))
            per_thread_stream = create(STREAM, current_context());
        *found = per_thread_stream;
    }
    return CUDA_SUCCESS;
}

/* The legacy stream waits for every blocking stream, which one that is being captured cannot allow. */
static struct object *capture_that_blocks(void)
{
    EACH(stream, STREAM)
        if (stream->stream.status && !(stream->flags & CU_STREAM_NON_BLOCKING))
            return stream;
    return NULL;
}

CUresult submit(CUstream handle, CUgraphNodeType type, struct object *subject, bool *captured)
{
    struct object *stream;
    TRY(find_stream(&stream, handle));
    if (!stream && capture_that_blocks())
        return invalidate(capture_that_blocks(), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    *captured = stream && stream->stream.status;
    REQUIRE(!*captured || stream->stream.status == CU_STREAM_CAPTURE_STATUS_ACTIVE, STREAM_CAPTURE_INVALIDATED);
    if (*captured && type != CU_GRAPH_NODE_TYPE_EMPTY)
        add_node(stream->stream.graph, type, subject);
    return CUDA_SUCCESS;
}

CUresult unsafe_during_capture(void)
{
    EACH(stream, STREAM) {
        CUstreamCaptureMode mode = stream->stream.mode;
        if (!stream->stream.status || mode == CU_STREAM_CAPTURE_MODE_RELAXED || thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED)
            continue;
        bool both_global = mode == CU_STREAM_CAPTURE_MODE_GLOBAL && thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
        if (both_global || pthread_equal(stream->stream.thread, pthread_self()))
            return invalidate(stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    }
    return CUDA_SUCCESS;
}

CUresult wait_for_everything(void)
{
    EACH(stream, STREAM)
        if (stream->stream.status)
            return invalidate(stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    return CUDA_SUCCESS;
}

MODEL(cuStreamCreateWithPriority)(CUstream *handle, unsigned flags, int priority)
{
    ENTER(CONTEXT);
    REQUIRE(handle && flags <= CU_STREAM_NON_BLOCKING, INVALID_VALUE);
    struct object *stream = create(STREAM, current_context());
    stream->flags = flags;
    stream->stream.priority = priority;
    *handle = (CUstream)stream;
    return CUDA_SUCCESS;
}

MODEL(cuStreamCreate)(CUstream *handle, unsigned flags)
{
    return standin_cuStreamCreateWithPriority(handle, flags, 0);
}

MODEL(cuStreamDestroy_v2)(CUstream handle)
{
    ENTER(INIT);
    REQUIRE(find(handle, STREAM), INVALID_HANDLE);
    destroy((struct object *)handle);
    return CUDA_SUCCESS;
}
SAME_AS(cuStreamDestroy, cuStreamDestroy_v2);

MODEL(cuStreamSynchronize)(CUstream handle)
{
    struct object *stream;
    ENTER(INIT);
    TRY(find_stream(&stream, handle));
    if (!stream && capture_that_blocks())
        return invalidate(capture_that_blocks(), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    if (stream && stream->stream.status)
        return invalidate(stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    return unsafe_during_capture();
}
SAME_AS(cuStreamQuery, cuStreamSynchronize);

#define STREAM_PROPERTY(name, type, value)                  \
    MODEL(name)(CUstream handle, type *output)              \
    {                                                       \
        struct object *stream;                              \
        ENTER(INIT);                                        \
        TRY(find_stream(&stream, handle));                  \
        REQUIRE(output, INVALID_VALUE);                     \
        *output = (type)(value);                            \
        return CUDA_SUCCESS;                                \
    }
STREAM_PROPERTY(cuStreamGetFlags, unsigned, stream ? stream->flags : 0)
STREAM_PROPERTY(cuStreamGetPriority, int, stream ? stream->stream.priority : 0)
STREAM_PROPERTY(cuStreamGetCtx, CUcontext, stream ? stream->owner : current_context())
STREAM_PROPERTY(cuStreamGetDevice, CUdevice, 0)
STREAM_PROPERTY(cuStreamGetId, unsigned long long, stream ? (uintptr_t)stream : LEGACY)

MODEL(cuStreamBeginCapture_v2)(CUstream handle, CUstreamCaptureMode mode)
{
    struct object *stream;
    ENTER(INIT);
    TRY(find_stream(&stream, handle));
    REQUIRE(stream, STREAM_CAPTURE_UNSUPPORTED);
    REQUIRE(!stream->stream.status, ILLEGAL_STATE);
    stream->stream.status = CU_STREAM_CAPTURE_STATUS_ACTIVE;
    stream->stream.mode = mode;
    stream->stream.thread = pthread_self();
    stream->stream.graph = create(GRAPH, NULL);
    return CUDA_SUCCESS;
}

MODEL(cuStreamBeginCapture)(CUstream handle)
{
    return standin_cuStreamBeginCapture_v2(handle, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

MODEL(cuStreamEndCapture)(CUstream handle, CUgraph *graph)
{
    struct object *stream;
    ENTER(INIT);
    TRY(find_stream(&stream, handle));
    REQUIRE(stream && stream->stream.status, ILLEGAL_STATE);
    bool valid = stream->stream.status == CU_STREAM_CAPTURE_STATUS_ACTIVE;
    stream->stream.status = CU_STREAM_CAPTURE_STATUS_NONE;
    GIVE(graph, valid ? (CUgraph)stream->stream.graph : NULL);
    return valid ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}

MODEL(cuStreamGetCaptureInfo_v3)(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
                                 const CUgraphNode **nodes, const CUgraphEdgeData **edges, size_t *count)
{
    struct object *stream;
    ENTER(INIT);
    TRY(find_stream(&stream, handle));
    REQUIRE(status, INVALID_VALUE);
    REQUIRE(stream || !capture_that_blocks(), STREAM_CAPTURE_IMPLICIT);
    *status = stream ? stream->stream.status : CU_STREAM_CAPTURE_STATUS_NONE;
    struct object *capturing = *status ? stream->stream.graph : NULL;
    GIVE(id, (uintptr_t)capturing);
    GIVE(graph, (CUgraph)capturing);
    GIVE(nodes, NULL);
    GIVE(edges, NULL);
    GIVE(count, 0);
    return CUDA_SUCCESS;
}

MODEL(cuStreamGetCaptureInfo_v2)(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
                                 const CUgraphNode **nodes, size_t *count)
{
    return standin_cuStreamGetCaptureInfo_v3(handle, status, id, graph, nodes, NULL, count);
}

MODEL(cuStreamGetCaptureInfo)(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id)
{
    return standin_cuStreamGetCaptureInfo_v3(handle, status, id, NULL, NULL, NULL, NULL);
}

MODEL(cuStreamIsCapturing)(CUstream handle, CUstreamCaptureStatus *status)
{
    return standin_cuStreamGetCaptureInfo(handle, status, NULL);
}

MODEL(cuThreadExchangeStreamCaptureMode)(CUstreamCaptureMode *mode)
{
    REQUIRE(mode && *mode <= CU_STREAM_CAPTURE_MODE_RELAXED, INVALID_VALUE);
    CUstreamCaptureMode old = thread_mode;
    thread_mode = *mode;
    *mode = old;
    return CUDA_SUCCESS;
}

static CUresult submit_host_work(CUstream stream, bool *captured)
{
    ENTER(INIT);
    return submit(stream, CU_GRAPH_NODE_TYPE_HOST, NULL, captured);
}

MODEL(cuLaunchHostFunc)(CUstream stream, CUhostFn function, void *data)
{
    bool captured;
    REQUIRE(function, INVALID_VALUE);
    TRY(submit_host_work(stream, &captured));
    if (!captured)
        ((void (*)(void *))function)(data);
    return CUDA_SUCCESS;
}

MODEL(cuStreamAddCallback)(CUstream stream, CUstreamCallback callback, void *data, unsigned flags)
{
    bool captured;
    REQUIRE(callback && !flags, INVALID_VALUE);
    TRY(submit_host_work(stream, &captured));
    REQUIRE(!captured, STREAM_CAPTURE_UNSUPPORTED);
    ((void (*)(CUstream, CUresult, void *))callback)(stream, CUDA_SUCCESS, data);
    return CUDA_SUCCESS;
}

MODEL(cuEventCreate)(CUevent *event, unsigned flags)
{
    ENTER(CONTEXT);
    REQUIRE(event && flags < 8, INVALID_VALUE);
    *event = (CUevent)create(EVENT, current_context());
    return CUDA_SUCCESS;
}

MODEL(cuEventDestroy_v2)(CUevent event)
{
    ENTER(INIT);
    REQUIRE(find(event, EVENT), INVALID_HANDLE);
    destroy((struct object *)event);
    return CUDA_SUCCESS;
}
SAME_AS(cuEventDestroy, cuEventDestroy_v2);

MODEL(cuEventRecordWithFlags)(CUevent event, CUstream stream, unsigned flags)
{
    (void)flags;
    ENTER(INIT);
    REQUIRE(find(event, EVENT), INVALID_HANDLE);
    return submit(stream, CU_GRAPH_NODE_TYPE_EMPTY, NULL, &((struct object *)event)->event.captured);
}

MODEL(cuEventRecord)(CUevent event, CUstream stream)
{
    return standin_cuEventRecordWithFlags(event, stream, 0);
}

MODEL(cuEventSynchronize)(CUevent event)
{
    ENTER(INIT);
    REQUIRE(find(event, EVENT), INVALID_HANDLE);
    if (((struct object *)event)->event.captured && wait_for_everything())
        return CUDA_ERROR_CAPTURED_EVENT;
    return unsafe_during_capture();
}
SAME_AS(cuEventQuery, cuEventSynchronize);

MODEL(cuEventElapsedTime_v2)(float *milliseconds, CUevent start, CUevent end)
{
    ENTER(INIT);
    REQUIRE(milliseconds && find(start, EVENT) && find(end, EVENT), INVALID_HANDLE);
    *milliseconds = 0.01f;
    return CUDA_SUCCESS;
}
SAME_AS(cuEventElapsedTime, cuEventElapsedTime_v2);

MODEL(cuStreamWaitEvent)(CUstream stream, CUevent event, unsigned flags)
{
    (void)flags;
    bool captured;
    ENTER(INIT);
    REQUIRE(find(event, EVENT), INVALID_HANDLE);
    TRY(submit(stream, CU_GRAPH_NODE_TYPE_EMPTY, NULL, &captured));
    /* Waiting for a captured event draws this stream into the capture, which is beyond the model. */
    return ((struct object *)event)->event.captured && !captured ? UNMODELLED : CUDA_SUCCESS;
}
