/* The stand-in: a model of one device in host memory. It keeps handles, sizes and bytes, and runs no device code.
 * The witness calls `standin_<entry point>`; what has no such function is reported as not modelled. */
#pragma once
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

#include "cuda_api.h"
#include "witness_link.h"

#define EXPORT __attribute__((visibility("default")))
/* Declaring the model with the catalogue's type makes a wrong signature a compile error. */
#define MODEL(name) EXPORT __typeof__(name) standin_##name; CUresult standin_##name
#define SAME_AS(name, other) EXPORT __typeof__(name) standin_##name __attribute__((alias("standin_" #other)))
#define UNMODELLED ((CUresult)STANDIN_UNMODELLED)

#define REQUIRE(condition, error) do { if (!(condition)) return CUDA_ERROR_##error; } while (0)
#define TRY(call) do { CUresult tried = (call); if (tried) return tried; } while (0)
#define GIVE(output, value) do { if (output) *(output) = (value); } while (0)

/* Holds the one lock until the function returns, and refuses the call if the driver is not ready for it. */
enum needs { NOTHING, INIT, CONTEXT };
#define ENTER(needs) __attribute__((cleanup(leave))) CUresult entered = enter(needs); TRY(entered)
CUresult enter(enum needs needs);
void leave(CUresult *entered);

enum { CU_MEM_ATTACH_GLOBAL = 1, CU_MEM_ATTACH_HOST = 2, CU_STREAM_NON_BLOCKING = 1 }; /* flags have no type */

enum kind { DEAD, CTX, STREAM, EVENT, MEMORY, PHYSICAL, POOL, ARRAY, MIPMAP, VIEW, MODULE, FUNCTION, VARIABLE,
            REFERENCE, GRAPH, NODE, EXECUTABLE };
enum memory_kind { DEVICE, MANAGED, HOST, REGISTERED, POOLED, OF_GRAPH, RESERVED, OF_MODULE };

/* What one launch of the probes' kernel adds, and where. Any other launch has none. */
struct sum {
    uint64_t address, amount;
};

struct object {
    enum kind kind;
    unsigned flags;
    struct object *owner, *next, *previous; /* owner: a context, module, graph, pool or mipmap */
    uint64_t charged;                       /* device bytes that it takes up */
    union {
        struct { uint64_t limits[16]; struct object *heap; } context;
        struct { CUstreamCaptureStatus status; CUstreamCaptureMode mode; pthread_t thread; struct object *graph; int priority; } stream;
        struct { bool captured; } event;
        struct { enum memory_kind kind; uint64_t address, size; char *bytes; } memory;
        struct { uint64_t attributes[16]; } pool;
        struct { CUDA_ARRAY3D_DESCRIPTOR shape; size_t row; char *bytes; unsigned level; } array;
        struct { CUDA_RESOURCE_DESC resource; } view;
        struct { bool opaque, uses_heap; } module;
        struct { char *name; struct object *memory; uint32_t count, (*layout)[2]; } symbol;
        struct { CUgraphNodeType type; struct object *subject; struct sum sum; } node;
    };
};

extern EXPORT struct cuconform_link *cuconform_link;

/* objects.c */
extern struct object *live[EXECUTABLE + 1];
extern uint64_t used_memory;
#define EACH(item, kind) for (struct object *item = live[kind], *later; item && (later = item->next, true); item = later)
struct object *create(enum kind kind, struct object *owner);
struct object *find(const void *handle, enum kind kind);
CUresult charge(struct object *object, uint64_t bytes);
void destroy(struct object *object);
void destroy_owned(struct object *owner);

/* context.c */
extern bool initialised;
struct object *current_context(void);

/* memory.c */
CUresult allocate(struct object **memory, enum memory_kind kind, uint64_t size, struct object *owner);
struct object *memory_at(uint64_t address);
char *reserve_bytes(uint64_t size);

/* stream.c */
CUresult submit(CUstream stream, CUgraphNodeType type, struct object *subject, bool *captured);
CUresult unsafe_during_capture(void);
CUresult wait_for_everything(void);

/* graph.c */
struct object *add_node(struct object *graph, CUgraphNodeType type, struct object *subject);

/* launch.c */
struct sum sum_of(const struct object *function, uint64_t threads, void **parameters, void **extra);
CUresult run_kernel(struct object *function, struct sum sum);

static inline const struct device *device_facts(void)
{
    return &cuconform_link->table->device;
}

static inline uint64_t round_up(uint64_t size, uint64_t unit)
{
    return (size + unit - 1) / unit * unit;
}
