/* Stream capture: work becomes nodes, events draw other streams in, and what cannot be captured spoils it. */
#include "graph.h"

enum { REPLACE_DEPENDENCIES = 1 };

struct capture {
    uint64_t id, thread;
    CUstreamCaptureMode mode;
    bool is_spoiled, is_to_graph;
    struct graph *graph;
    struct stream *origin;
    struct list streams;
};
static struct list captures;
static __thread CUstreamCaptureMode thread_mode;

void clear_tails(struct tails *tails)
{
    list_clear(&tails->nodes);
    free(tails->edges);
    tails->edges = NULL;
}

static void add_tails(struct tails *tails, void *const *nodes, const CUgraphEdgeData *edges, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        if (list_index(tails->nodes, nodes[index]) < tails->nodes.count)
            continue;
        list_add(&tails->nodes, nodes[index]);
        tails->edges = resized(tails->edges, tails->nodes.count * sizeof *edges);
        tails->edges[tails->nodes.count - 1] = edges ? edges[index] : (CUgraphEdgeData){0};
    }
}

CUresult spoil(struct capture *capture, CUresult error)
{
    capture->is_spoiled = true;
    return error;
}

/* The legacy stream waits for every blocking stream, which one that is being captured cannot allow. */
static bool holds_up(const struct capture *capture, const struct stream *legacy)
{
    EACH(stream, stream, capture->streams)
        if (is_legacy(legacy) && stream->context == legacy->context && !(stream->flags & NON_BLOCKING))
            return true;
    return false;
}

CUresult check_capture(const struct stream *stream)
{
    CUresult result = CUDA_SUCCESS;
    EACH(capture, capture, captures)
        if (holds_up(capture, stream))
            result = spoil(capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    REQUIRE(!stream->capture || !stream->capture->is_spoiled, STREAM_CAPTURE_INVALIDATED);
    return result;
}

CUresult refuse_capture(const struct stream *stream)
{
    return stream->capture ? spoil(stream->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED) : CUDA_SUCCESS;
}

CUresult refuse_captures_of(const struct context *context)
{
    CUresult result = CUDA_SUCCESS;
    EACH(stream, stream, live[STREAM])
        if (stream->context == context || stream->context->parent == context)
            result = refuse_capture(stream) ?: result;
    return result;
}

static struct capture *capture_of(const struct event *event)
{
    EACH(capture, capture, captures)
        if (capture->id == event->capture)
            return capture;
    return NULL;
}

CUresult refuse_captured_event(const struct event *event)
{
    if (capture_of(event))
        return spoil(capture_of(event), CUDA_ERROR_CAPTURED_EVENT);
    return event->capture ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

/* For calls that a graph could not repeat, such as an allocation. */
CUresult unsafe_during_capture(void)
{
    CUresult result = CUDA_SUCCESS;
    EACH(capture, capture, captures) {
        bool both_global = capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL && thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
        bool is_relaxed = capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED || thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED;
        if (!is_relaxed && (both_global || capture->thread == this_thread()))
            result = spoil(capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    }
    return result;
}

CUresult capture_node(struct stream *stream, CUgraphNodeParams *given, const struct attributes *attributes)
{
    CUgraphNode node;
    struct tails *tails = &stream->tails;
    CUresult result = add_node(&node, (CUgraph)stream->capture->graph, (CUgraphNode *)tails->nodes.items, tails->edges, tails->nodes.count, given, attributes);
    if (result)
        return result == UNMODELLED || given->type == CU_GRAPH_NODE_TYPE_MEM_FREE ? result : spoil(stream->capture, result);
    clear_tails(tails);
    add_tails(tails, &(void *){node}, NULL, 1);
    return CUDA_SUCCESS;
}

void capture_record(struct event *event, const struct stream *stream)
{
    event->capture = stream->capture->id;
    clear_tails(&event->tails);
    add_tails(&event->tails, stream->tails.nodes.items, stream->tails.edges, stream->tails.nodes.count);
}

static void join(struct stream *stream, struct capture *capture)
{
    stream->capture = capture;
    list_add(&capture->streams, stream);
}

/* The stream is being captured, or the event was recorded in a capture, or both. */
CUresult capture_wait(struct stream *stream, const struct event *event)
{
    struct capture *capture = capture_of(event);
    if (!event->capture)
        return event->last ? spoil(stream->capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION) : CUDA_SUCCESS;
    REQUIRE(capture, INVALID_VALUE);
    REQUIRE(!capture->is_spoiled, STREAM_CAPTURE_INVALIDATED);
    if (is_legacy(stream))
        return spoil(capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    if (stream->capture && stream->capture != capture)
        return spoil(capture, spoil(stream->capture, CUDA_ERROR_STREAM_CAPTURE_MERGE));
    if (!stream->capture)
        join(stream, capture);
    add_tails(&stream->tails, event->tails.nodes.items, event->tails.edges, event->tails.nodes.count);
    return CUDA_SUCCESS;
}

static void end_capture(struct capture *capture, bool keeps_graph)
{
    EACH(stream, stream, capture->streams) {
        stream->capture = NULL;
        clear_tails(&stream->tails);
    }
    capture->graph->is_captured = false;
    if (!keeps_graph && !capture->is_to_graph)
        destroy(capture->graph);
    list_remove(&captures, capture);
    list_clear(&capture->streams);
    free(capture);
}

/* For a stream that is being destroyed. */
void leave_capture(struct stream *stream)
{
    if (stream->capture && stream->capture->origin == stream)
        end_capture(stream->capture, false);
    else if (stream->capture)
        list_remove(&stream->capture->streams, stream);
    clear_tails(&stream->tails);
}

#define STREAM(name, handle) ENTER(INIT); struct stream *name; TRY(find_stream(&name, handle))

static CUresult begin_capture(struct stream *stream, CUstreamCaptureMode mode, struct graph *graph)
{
    static uint64_t begun;
    REQUIRE((unsigned)mode <= CU_STREAM_CAPTURE_MODE_RELAXED, INVALID_VALUE);
    REQUIRE(!is_legacy(stream), STREAM_CAPTURE_UNSUPPORTED);
    REQUIRE(!stream->capture, ILLEGAL_STATE);
    struct capture capture = {.id = ++begun, .thread = this_thread(), .mode = mode, .is_to_graph = graph, .graph = graph ?: new_graph(), .origin = stream};
    capture.graph->is_captured = true;
    join(stream, copy_of(&capture, sizeof capture));
    list_add(&captures, stream->capture);
    return CUDA_SUCCESS;
}

MODEL(cuStreamBeginCapture_v2)(CUstream handle, CUstreamCaptureMode mode)
{
    STREAM(stream, handle);
    return begin_capture(stream, mode, NULL);
}

MODEL(cuStreamBeginCapture)(CUstream handle)
{
    return standin_cuStreamBeginCapture_v2(handle, CU_STREAM_CAPTURE_MODE_RELAXED);
}

MODEL(cuStreamBeginCaptureToGraph)(CUstream handle, CUgraph given, const CUgraphNode *after, const CUgraphEdgeData *edges, size_t count,
                                   CUstreamCaptureMode mode)
{
    STREAM(stream, handle);
    FIND(graph, graph, given, GRAPH, INVALID_VALUE);
    TRY(check_tails(graph, after, count));
    REQUIRE(!graph->is_captured, ILLEGAL_STATE);
    TRY(begin_capture(stream, mode, graph));
    add_tails(&stream->tails, (void *const *)after, edges, count);
    return CUDA_SUCCESS;
}

/* Whatever another stream did last must come before the end of the one that began. */
static bool is_joined(const struct capture *capture)
{
    struct tails reached = {0};
    bool joined = true;
    add_tails(&reached, capture->origin->tails.nodes.items, NULL, capture->origin->tails.nodes.count);
    for (size_t index = 0; index < reached.nodes.count && capture->streams.count > 1; index++)
        EACH(edge, edge, ((struct node_of_graph *)reached.nodes.items[index])->inward)
            add_tails(&reached, &(void *){edge->from}, NULL, 1);
    EACH(stream, stream, capture->streams)
        EACH(node_of_graph, tail, stream->tails.nodes)
            joined &= list_index(reached.nodes, tail) < reached.nodes.count;
    clear_tails(&reached);
    return joined;
}

MODEL(cuStreamEndCapture)(CUstream handle, CUgraph *graph)
{
    STREAM(stream, handle);
    struct capture *capture = stream->capture;
    GIVE(graph, NULL);
    REQUIRE(capture, ILLEGAL_STATE);
    if (capture->origin != stream)
        return spoil(capture, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
    CUresult result = capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED && capture->thread != this_thread() ? CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD
                      : capture->is_spoiled ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED
                      : is_joined(capture)  ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
    GIVE(result ? NULL : graph, (CUgraph)capture->graph);
    end_capture(capture, !result && graph);
    return result;
}

MODEL(cuStreamGetCaptureInfo_v3)(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph, const CUgraphNode **nodes,
                                 const CUgraphEdgeData **edges, size_t *count)
{
    STREAM(stream, handle);
    static const CUgraphNode no_node;
    static const CUgraphEdgeData no_edge;
    const struct capture *capture = stream->capture;
    REQUIRE(status && (nodes || !edges), INVALID_VALUE);
    EACH(capture, other, captures)
        REQUIRE(!holds_up(other, stream), STREAM_CAPTURE_IMPLICIT);
    *status = !capture ? CU_STREAM_CAPTURE_STATUS_NONE : capture->is_spoiled ? CU_STREAM_CAPTURE_STATUS_INVALIDATED : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    if (*status != CU_STREAM_CAPTURE_STATUS_ACTIVE)
        return CUDA_SUCCESS;
    for (size_t index = 0; nodes && !edges && index < stream->tails.nodes.count; index++)
        REQUIRE(!memcmp(&stream->tails.edges[index], &no_edge, sizeof no_edge), LOSSY_QUERY);
    GIVE(id, capture->id);
    GIVE(graph, (CUgraph)capture->graph);
    GIVE(nodes, (const CUgraphNode *)stream->tails.nodes.items ?: &no_node);
    GIVE(edges, stream->tails.edges ?: &no_edge);
    GIVE(count, stream->tails.nodes.count);
    return CUDA_SUCCESS;
}

MODEL(cuStreamGetCaptureInfo_v2)(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph, const CUgraphNode **nodes, size_t *count)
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

MODEL(cuStreamUpdateCaptureDependencies_v2)(CUstream handle, CUgraphNode *nodes, const CUgraphEdgeData *edges, size_t count, unsigned flags)
{
    STREAM(stream, handle);
    struct tails tails = {0};
    REQUIRE(flags <= REPLACE_DEPENDENCIES, INVALID_VALUE);
    REQUIRE(stream->capture, ILLEGAL_STATE);
    TRY(check_capture(stream));
    TRY(check_tails(stream->capture->graph, nodes, count));
    add_tails(&tails, stream->tails.nodes.items, stream->tails.edges, flags ? 0 : stream->tails.nodes.count);
    add_tails(&tails, (void **)nodes, edges, count); /* these may be the stream's own list */
    clear_tails(&stream->tails);
    stream->tails = tails;
    return CUDA_SUCCESS;
}

MODEL(cuStreamUpdateCaptureDependencies)(CUstream stream, CUgraphNode *nodes, size_t count, unsigned flags)
{
    return standin_cuStreamUpdateCaptureDependencies_v2(stream, nodes, NULL, count, flags);
}

MODEL(cuThreadExchangeStreamCaptureMode)(CUstreamCaptureMode *mode)
{
    ENTER(INIT);
    REQUIRE(mode, INVALID_VALUE);
    CUstreamCaptureMode old = thread_mode;
    thread_mode = *mode;
    ANSWER(mode, old);
}
