/* The stand-in: a model of a node with GPUs, in host memory. It keeps handles, sizes, bytes and time, and runs no device
 * code. The witness calls `standin_<entry point>`; what has no such function is reported as not modelled. */
#pragma once
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "cuda_api.h"
#include "models.h"
#include "node.h"
#include "witness_link.h"

#define EXPORT __attribute__((visibility("default")))
#define UNUSED __attribute__((unused))
/* Each is declared with the catalogue's type, so a wrong signature is a compile error. */
#define MODEL(name) CUresult standin_##name
#define SAME_AS(name, other) __typeof__(name) standin_##name __attribute__((alias("standin_" #other)))
#define UNMODELLED ((CUresult)STANDIN_UNMODELLED)

#define REQUIRE(condition, error) do { if (!(condition)) return CUDA_ERROR_##error; } while (0)
#define TRY(call) do { CUresult tried = (call); if (tried) return tried; } while (0)
#define GIVE(output, value) do { __auto_type given_to = (output); if (given_to) *given_to = (value); } while (0)
/* Ends a query that has one output. */
#define ANSWER(output, value) \
    do { __auto_type given_to = (output); REQUIRE(given_to, INVALID_VALUE); *given_to = (value); return CUDA_SUCCESS; } while (0)
#define ATTRIBUTE(name) device_attribute(CU_DEVICE_ATTRIBUTE_##name)
#define MIN(first, second) ((first) < (second) ? (first) : (second))
#define MAX(first, second) ((first) > (second) ? (first) : (second))

enum { GRANULE = 2 << 20, ALIGNMENT = 512, NO_DEVICE = -1 };
extern EXPORT struct cuconform_link *cuconform_link;

/* core/start.c. ENTER holds the one lock until the function returns, and refuses the call if the driver is not ready
 * for it. A model may call another. */
enum needs { NOTHING, INIT, CONTEXT };
#define LOCK(needs) __attribute__((cleanup(leave), unused)) CUresult entered = enter(needs)
#define ENTER(needs) LOCK(needs); TRY(entered)
CUresult enter(enum needs needs);
void leave(CUresult *entered);
extern pthread_mutex_t the_lock;
extern _Atomic bool has_ended;

/* core/heap.c */
void *zeroed(size_t size);
void *resized(void *memory, size_t size);
void counted_free(void *memory);
#define free(memory) counted_free(memory)

/* core/objects.c */
struct list {
    void **items;
    size_t count;
};
/* The list must not change meanwhile. */
#define EACH(type, item, list) \
    for (struct type *item, **item##_at = (struct type **)(list).items; \
         item##_at && (void **)item##_at < (list).items + (list).count && (item = *item##_at, true); item##_at++)
void *copy_of(const void *bytes, size_t size);
void list_insert(struct list *list, size_t index, void *item);
void list_add(struct list *list, void *item);
bool list_remove(struct list *list, const void *item);
size_t list_index(struct list list, const void *item); /* the count, if it is not there */
void list_clear(struct list *list);

enum kind { DEAD, CTX, RESOURCES, STREAM, EVENT, MEMORY, RESERVATION, PHYSICAL, POOL, ARRAY, MIPMAP, TEXTURE,
            SURFACE, TEXREF, SURFREF, MODULE, LIBRARY, FUNCTION, KERNEL, VARIABLE, LINKER, GRAPH, NODE, CONDITION,
            EXECUTABLE, USER_OBJECT, NOTIFICATION, EVENT_SET, KIND_COUNT };

/* What every handle points to starts with this. Destroying one calls `end`, and then destroys what it owns. */
struct object {
    enum kind kind;
    uint64_t id;
    void *owner;
    struct list owned;
    void (*end)(void *);
};
extern struct list live[KIND_COUNT]; /* oldest first */
#define CREATE(type, kind, owner, end) ((struct type *)create(sizeof(struct type), kind, owner, end))
/* Declares `name` as the live object behind a handle, or returns the error. */
#define FIND(type, name, handle, kind, error) \
    struct type *name = find((const void *)(handle), kind); REQUIRE(name, error)
void *create(size_t size, enum kind kind, void *owner, void (*end)(void *));
void *find(const void *handle, enum kind kind);
void destroy(void *object);
void destroy_owned(void *owner);
void disown(void *object);
CUresult destroy_handle(const void *handle, enum kind kind, CUresult error);

/* core/ledger.c. A card is numbered as NVML does, and a device as this process's CUDA does. */
struct node *the_node(void);
void read_ledger(void (*read)(void *), void *data); /* no other process changes it meanwhile */
uint64_t used_on_card(unsigned card);               /* only while the ledger is read */
CUresult join_node(void);
CUresult take_memory(int device, uint64_t bytes);
void give_memory(int device, uint64_t bytes);
CUresult count_context(int device, int change);
uint64_t free_memory(int device);
uint64_t take_time(int device, uint64_t earliest, uint64_t length);
bool has_reached(const struct shared_event *event, uint64_t ticket);
uint64_t time_on(clockid_t clock);
uint64_t clock_now(void);
int share_file(int device, uint64_t size, uint64_t charged, const void *properties, size_t length, struct shared **shared);
int open_shared(const struct shared *shared);
struct shared *shared_with_inode(uint64_t inode);
void leave_shared(struct shared *shared, int device, uint64_t own_charge);

/* core/device.c */
extern int device_count;
extern unsigned card_of[MAX_CARDS];
CUresult choose_devices(void);
int device_attribute(CUdevice_attribute attribute);
void uuid_text(char text[41], unsigned card);
int card_on_bus(const char *id);
#define REQUIRE_DEVICE(device) REQUIRE((unsigned)(device) < (unsigned)device_count, INVALID_DEVICE)

/* core/context.c. A green context has a `parent`, which owns what is made in it. */
struct context {
    struct object head;
    int device;
    bool is_active, is_legacy, has_heap, has_device_runtime;
    unsigned flags, attachments, peers, multiprocessors;
    unsigned primary_flags; /* cuCtxSetFlags leaves these alone */
    CUresult fault; /* once a kernel has faulted, every later call gives this */
    uint64_t limits[CU_LIMIT_MAX], charged, for_streams;
    CUfunc_cache cache;
    struct context *parent;
    struct stream *legacy_stream;
    struct list blocks[3]; /* see memory/store.c */
};
struct context *current_context(void);
struct context *primary_of(int device);
CUresult named_context(struct context **context, CUcontext handle);
CUresult check_context(const struct context *context);
CUresult charge_context(struct context *context, uint64_t bytes);

/* core/limits.c */
void reset_limits(struct context *context);

static inline struct context *whole(struct context *context)
{
    return context->parent ? context->parent : context;
}

static inline const struct device *device_facts(void)
{
    return &cuconform_link->table->device;
}

static inline uint64_t round_up(uint64_t size, uint64_t unit)
{
    return (size + unit - 1) / unit * unit;
}
