/* Events. One stands for the task of its latest record, or for counters in the node if other processes have it too. */
#include <unistd.h>

#include "work.h"

enum { BETWEEN_PROCESSES = 4, ALL_FLAGS = 7, EXTERNAL = 1 };

static void end_event(void *object)
{
    drop_task(((struct event *)object)->last);
    clear_tails(&((struct event *)object)->tails);
}

MODEL(cuEventCreate)(CUevent *handle, unsigned flags)
{
    ENTER(CONTEXT);
    REQUIRE(handle && flags <= ALL_FLAGS && (!(flags & BETWEEN_PROCESSES) || flags & NO_TIMING), INVALID_VALUE);
    struct event *event = CREATE(event, EVENT, whole(current_context()), end_event);
    event->context = whole(current_context());
    event->flags = flags;
    if (flags & BETWEEN_PROCESSES) {
        event->shared = &the_node()->events[the_node()->head.events_made++ % MAX_SHARED_EVENTS];
        event->shared->reached = event->shared->recorded;
    }
    ANSWER(handle, (CUevent)event);
}

MODEL(cuEventDestroy_v2)(CUevent event)
{
    return destroy_handle(event, EVENT, CUDA_ERROR_INVALID_HANDLE);
}
SAME_AS(cuEventDestroy, cuEventDestroy_v2);

#define EVENT(name, handle) ENTER(INIT); FIND(event, name, handle, EVENT, INVALID_HANDLE)

void record_in(struct event *event, struct task *task)
{
    event->capture = 0;
    keep_task(&event->last, task);
    if (event->shared) {
        task->signal = event->shared;
        event->shared->recorder = (uint64_t)getpid();
        task->ticket = ++event->shared->recorded;
    }
}

void follow_event(struct task *task, struct event *event)
{
    if (event->shared) {
        task->gate = event->shared;
        task->ticket = event->shared->recorded;
    }
    follow(task, event->last);
}

MODEL(cuEventRecordWithFlags)(CUevent handle, CUstream given, unsigned flags)
{
    struct stream *stream;
    EVENT(event, handle);
    REQUIRE(flags <= EXTERNAL, INVALID_VALUE);
    TRY(open_stream(&stream, given));
    REQUIRE(event->context == whole(stream->context), INVALID_HANDLE);
    REQUIRE(!flags || stream->capture, ILLEGAL_STATE);
    if (flags)
        return capture_node(stream, &(CUgraphNodeParams){.type = CU_GRAPH_NODE_TYPE_EVENT_RECORD, .eventRecord = {handle}}, NULL);
    if (stream->capture) {
        capture_record(event, stream);
        return CUDA_SUCCESS;
    }
    struct task *task = next_task(stream);
    record_in(event, task);
    return queue_task(stream, task);
}

MODEL(cuEventRecord)(CUevent event, CUstream stream)
{
    return standin_cuEventRecordWithFlags(event, stream, 0);
}

MODEL(cuStreamWaitEvent)(CUstream given, CUevent handle, unsigned flags)
{
    struct stream *stream;
    EVENT(event, handle);
    REQUIRE(flags <= EXTERNAL, INVALID_VALUE);
    TRY(open_stream(&stream, given));
    REQUIRE(!flags || stream->capture, ILLEGAL_STATE);
    if (flags)
        return capture_node(stream, &(CUgraphNodeParams){.type = CU_GRAPH_NODE_TYPE_WAIT_EVENT, .eventWait = {handle}}, NULL);
    if (stream->capture || event->capture)
        return capture_wait(stream, event);
    struct task *task = next_task(stream);
    follow_event(task, event);
    return queue_task(stream, task);
}

static CUresult look_at(CUevent handle, enum waiting waiting)
{
    EVENT(event, handle);
    TRY(refuse_captured_event(event));
    TRY(unsafe_during_capture());
    if (waiting == QUEUED)
        return poll_task(event->last) ?: event->shared && !has_reached(event->shared, event->shared->recorded) ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
    struct task *task = new_task(event->context);
    follow_event(task, event);
    CUresult result = wait_for(start_task(task));
    drop_task(task);
    return result;
}

MODEL(cuEventSynchronize)(CUevent event)
{
    return look_at(event, BLOCKING);
}

MODEL(cuEventQuery)(CUevent event)
{
    return look_at(event, QUEUED);
}

MODEL(cuEventElapsedTime_v2)(float *milliseconds, CUevent first, CUevent second)
{
    EVENT(start, first);
    FIND(event, end, second, EVENT, INVALID_HANDLE);
    TRY(refuse_captured_event(start));
    TRY(refuse_captured_event(end));
    REQUIRE(milliseconds && start->last && end->last && !((start->flags | end->flags) & NO_TIMING), INVALID_HANDLE);
    REQUIRE(start->context == end->context, INVALID_HANDLE);
    TRY(poll_task(start->last));
    TRY(poll_task(end->last));
    ANSWER(milliseconds, (float)(int64_t)(end->last->time - start->last->time) / 1e6f);
}
SAME_AS(cuEventElapsedTime, cuEventElapsedTime_v2);

MODEL(cuCtxRecordEvent)(CUcontext given, CUevent handle)
{
    struct context *context;
    EVENT(event, handle);
    TRY(named_context(&context, given));
    REQUIRE(event->context == whole(context), INVALID_HANDLE);
    TRY(refuse_captures_of(context));
    struct task *task = after_context(context);
    record_in(event, task);
    drop_task(start_task(task));
    return CUDA_SUCCESS;
}

MODEL(cuCtxWaitEvent)(CUcontext given, CUevent handle)
{
    struct context *context;
    EVENT(event, handle);
    TRY(named_context(&context, given));
    TRY(refuse_captures_of(context));
    REQUIRE(!event->capture, STREAM_CAPTURE_UNSUPPORTED);
    struct stream *legacy = legacy_stream_of(context);
    for (size_t index = live[STREAM].count; index-- > 0;) {
        struct stream *stream = live[STREAM].items[index];
        if (stream->context != context && stream->context->parent != context)
            continue;
        struct task *task = new_task(stream->context);
        follow(task, stream->last);
        follow_event(task, event);
        drop_task(stream->last);
        stream->last = start_task(task);
    }
    struct task *barrier = new_task(context);
    follow(barrier, legacy->barrier);
    follow_event(barrier, event);
    drop_task(legacy->barrier);
    legacy->barrier = start_task(barrier);
    return CUDA_SUCCESS;
}

struct ticket {
    uint64_t pid, number;
};

MODEL(cuIpcGetEventHandle)(CUipcEventHandle *output, CUevent handle)
{
    EVENT(event, handle);
    REQUIRE(output, INVALID_VALUE);
    REQUIRE(event->shared, INVALID_HANDLE);
    *output = (CUipcEventHandle){0};
    memcpy(output, &(struct ticket){(uint64_t)getpid(), (uint64_t)(event->shared - the_node()->events)}, sizeof(struct ticket));
    return CUDA_SUCCESS;
}

MODEL(cuIpcOpenEventHandle)(CUevent *handle, CUipcEventHandle given)
{
    struct ticket ticket;
    ENTER(CONTEXT);
    memcpy(&ticket, &given, sizeof ticket);
    REQUIRE(ticket.pid && ticket.number < MAX_SHARED_EVENTS, INVALID_VALUE);
    REQUIRE(ticket.pid != (uint64_t)getpid(), INVALID_CONTEXT);
    TRY(standin_cuEventCreate(handle, NO_TIMING));
    ((struct event *)*handle)->shared = &the_node()->events[ticket.number];
    return CUDA_SUCCESS;
}
