/* Work, and the streams and events that put it in order. */
#pragma once
#include "../code/code.h"

enum { LEGACY = 1, PER_THREAD = 2, NON_BLOCKING = 1, NO_TIMING = 2, GREATEST_PRIORITY = -5 };
/* A call that names no stream has two forms, which use `stream`. */
#define BOTH_MODES(name, parameters, ...)                                                     \
    MODEL(name) parameters { CUstream stream = (CUstream)LEGACY; return __VA_ARGS__; }        \
    MODEL(name##_ptds) parameters { CUstream stream = (CUstream)PER_THREAD; return __VA_ARGS__; }

/* work.c. What a stream or a graph's node is to do, with its own copy of all that the caller pointed to. */
struct work {
    CUgraphNodeParams given;
    struct context *context;
    char *bytes; /* a kernel's parameters, a batch's operations, or what a copy has staged */
    size_t size;
    void **pointers;
    struct run run;
    bool was_known[2]; /* a copy's source and target, to the driver */
};
CUresult make_work(struct work *work, const CUgraphNodeParams *given, struct context *context, const struct attributes *attributes);
CUresult begin_work(const struct work *work);
struct work copy_work(const struct work *work);
void clear_work(struct work *work);

/* copy.c, fill.c and values.c */
enum waiting { BLOCKING, QUEUED };
CUresult check_copy(struct work *work);
void do_copy(const struct work *work);
CUresult submit_copy(CUDA_MEMCPY3D copy, CUstream stream, enum waiting waiting);
bool is_worth_moving(uint64_t bytes);
CUresult check_fill(const CUDA_MEMSET_NODE_PARAMS_v2 *fill);
void do_fill(const CUDA_MEMSET_NODE_PARAMS_v2 *fill);
CUresult submit_fill(CUDA_MEMSET_NODE_PARAMS_v2 fill, CUstream stream, enum waiting waiting);
CUresult check_operation(const CUstreamBatchMemOpParams *operation);
bool try_operation(const CUstreamBatchMemOpParams *operation);

/* queue.c. A task is made, told what it follows, and started. `time` is when it could begin, and later when it ended. */
struct task {
    unsigned references, waits, step;
    bool is_done, has_begun;
    uint64_t time, submitted, left;
    struct list followers;
    struct work work;
    void (*then)(void *); /* under the lock, once it is done */
    void *data;
    CUstreamCallback callback; /* in place of a host function */
    CUstream callback_stream;
    struct shared_event *gate, *signal; /* events that it waits to reach `ticket`, or moves there */
    uint64_t ticket;
};
struct task *new_task(struct context *context); /* the caller has one reference */
void follow(struct task *task, struct task *earlier);
struct task *start_task(struct task *task);
void keep_task(struct task **place, struct task *task);
void drop_task(struct task *task);
struct task *after_context(struct context *context);
void run_due_work(void);
CUresult wait_for(struct task *task);
CUresult poll_task(const struct task *task);
CUresult wait_for_context(struct context *context);
extern __thread bool in_host_function;

/* stream.c. While it is captured, new nodes follow its `tails`. */
struct tails {
    struct list nodes;
    CUgraphEdgeData *edges;
};
struct stream {
    struct object head;
    struct context *context;
    unsigned flags, submitted;
    uint64_t thread; /* of a per-thread stream */
    struct attributes attributes;
    struct task *last, *checkpoint;
    struct task *inherited, *barrier; /* of the legacy stream: what destroyed streams left, and what new ones follow */
    struct capture *capture;
    struct tails tails;
};
uint64_t this_thread(void);
struct stream *legacy_stream_of(struct context *context);
bool is_legacy(const struct stream *stream);
CUresult create_stream(CUstream *handle, struct context *context, unsigned flags, int priority);
CUresult find_stream(struct stream **stream, CUstream handle);
CUresult open_stream(struct stream **stream, CUstream handle); /* to put work on */
struct task *next_task(struct stream *stream);
CUresult queue_task(struct stream *stream, struct task *task);
CUresult submit(struct stream *stream, CUgraphNodeParams *given, const struct attributes *attributes);
CUresult after_stream(struct stream *stream, void (*then)(void *), void *data);
void destroy_if_live(void *memory);

/* event.c */
struct event {
    struct object head;
    struct context *context;
    unsigned flags;
    struct task *last;
    struct shared_event *shared;
    uint64_t capture; /* the id of the one in which it was last recorded */
    struct tails tails;
};
void record_in(struct event *event, struct task *task);
void follow_event(struct task *task, struct event *event);

/* graph/capture.c */
CUresult spoil(struct capture *capture, CUresult error);
CUresult check_capture(const struct stream *stream);
CUresult refuse_capture(const struct stream *stream);
CUresult refuse_captures_of(const struct context *context);
CUresult refuse_captured_event(const struct event *event);
CUresult unsafe_during_capture(void);
CUresult capture_node(struct stream *stream, CUgraphNodeParams *given, const struct attributes *attributes);
void capture_record(struct event *event, const struct stream *stream);
CUresult capture_wait(struct stream *stream, const struct event *event);
void leave_capture(struct stream *stream);
void clear_tails(struct tails *tails);
