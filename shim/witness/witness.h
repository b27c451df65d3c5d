/* The witness is one audit module (LD_AUDIT). It lives in a namespace of its own, so the hook can neither
 * interpose on what it calls nor find it. It takes no lock and does not use the heap. */
#pragma once
#include <link.h>
#include <stdbool.h>

#include "processor.h"
#include "witness_link.h"

#pragma GCC visibility push(hidden)
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* trace.c */
extern struct trace_header *trace;
extern const struct table *table;
extern uintptr_t page_size;
bool trace_open(void);
const char *trace_path(unsigned index);
void trace_mark(enum mark kind, const char *text, int64_t value);
uint32_t process_id(void);
/* The entry with the signature that this one's name has in this process. */
static inline unsigned entry_in_use(unsigned id)
{
    return trace->options & OPTION_OLDER_RUNTIME && id != NO_ENTRY ? table_entry(table, id)->older : id;
}
static inline unsigned entry_named(const char *name)
{
    return entry_in_use(table_find(table, name));
}
static inline uint32_t reference(const void *record)
{
    return record ? (uint32_t)(((const char *)record - (const char *)trace) / 8) : 0;
}

/* The kernel zeroes this page in a forked child, which is how the child is noticed without a system call. */
extern struct process {
    _Atomic uint32_t pid;    /* stays 0 where the kernel cannot do that */
    _Atomic uint64_t backed; /* the trace has pages up to here */
    _Atomic uint32_t refreshes; /* see slots_refresh */
} *process;
extern THREAD_LOCAL uint32_t thread_pid, thread_tid;
extern _Atomic uint32_t last_record; /* a forked child starts with its parent's */
bool trace_prepare(uint64_t start, uint64_t end);

static inline void *trace_append(enum record_type type, unsigned flags, unsigned entry, uint64_t size)
{
    enum { FETCHED_AHEAD = 512 }; /* the next addition waits for this record's stores, so they must not miss */
    if (atomic_load_explicit(&trace->problems, memory_order_relaxed))
        return NULL;
    size = padded(size);
    uint64_t start = atomic_fetch_add_explicit(&trace->next, size, memory_order_relaxed);
    bool is_ready = start + size <= atomic_load_explicit(&process->backed, memory_order_relaxed) && thread_pid &&
                    thread_pid == atomic_load_explicit(&process->pid, memory_order_relaxed);
    if (__builtin_expect(!is_ready, 0) && !trace_prepare(start, start + size))
        return NULL;
    struct record *record = (struct record *)((char *)trace + start);
    __builtin_prefetch((char *)record + FETCHED_AHEAD, 1);
    *record = (struct record){(uint32_t)size, type, (uint8_t)flags, (uint16_t)entry, thread_pid, thread_tid};
    atomic_store_explicit(&last_record, (uint32_t)(start / 8), memory_order_relaxed);
    return record;
}

/* objects.c */
struct object {
    struct link_map *map; /* NULL once it is closed. At exit its code can still run, and bind calls */
    enum route route;     /* of the calls that the loader binds for it */
    const Elf64_Phdr *segments;
    size_t segment_count;
    uintptr_t start, end, code_start, code_end, relro_start, relro_end;
    enum side side;
    uint32_t record;
    struct object *next_unscanned;
    uintptr_t diverted_array; /* see constructors.c */
    size_t diverted_count;
};
bool object_maps(const struct object *object, uintptr_t address);
static inline bool object_holds(const struct object *object, uintptr_t address)
{
    return address >= object->start && address < object->end && object_maps(object, address);
}
struct object *object_add(struct link_map *map);
bool object_is_ours(const void *cookie);
struct object *object_at(uintptr_t address);
Elf64_Dyn *object_item(const struct object *object, int64_t tag);
uintptr_t object_dynamic(const struct object *object, int64_t tag);
void *object_symbol(const struct object *object, const char *name);
bool object_is_c_library(const struct object *object);
void *symbol_past_program(const char *name);
uint64_t objects_hook_digest(void);

/* sanitizers.c */
uintptr_t past_sanitizer(const char *name, uintptr_t target);

/* search.c */
#define DRIVER_TELLTALE "cudbgApiClientPid" /* every driver exports it */
struct binding;
struct found {
    const char *path;
    enum side side;
};
extern int runtime_version;
extern enum side own_side; /* a remoting hook's server is the hook's, all of it */
bool is_hook(const char *path);
struct found search_library(const char *name, const struct object *asker);
void search_note_loaded(struct object *object);
const char *search_name_for_program(const char *name);
uintptr_t search_through_hook(const struct binding *binding, const uint64_t *words, uintptr_t return_address);

/* exports.c: the generated libraries that carry the driver's and NVML's names */
bool exports_adopt(struct object *object, enum library library);
void exports_behind(struct object *object, enum library library);
void *exports_address(unsigned entry);
unsigned exports_entry(uintptr_t address);
void *function_behind(unsigned entry);
void *standin_service(enum library library, const char *name);
void *function_named(const char *name);

/* patches.c */
extern struct stub {
    const uint64_t *code;
    uint64_t sum; /* of its code as it was built */
} stubs[];
static inline uint64_t stub_sum(const uint64_t *code)
{
    return code[0] + 3 * code[1] + 5 * code[2] + 7 * code[3];
}
static inline bool is_patched(unsigned entry)
{
    return stub_sum(stubs[entry].code) != stubs[entry].sum;
}
void patches_expect(unsigned entry, const void *code);
void patches_watch(struct lookup_record *lookup);
void patches_notice(unsigned entry);
void patches_notice_all(void);

/* bindings.c */
enum binding_kind { BINDING_ABOVE, BINDING_BELOW, BINDING_DLSYM, BINDING_DLOPEN, BINDING_CONSTRUCTOR, BINDING_POINT };
struct binding {
    uintptr_t target;
    struct lookup_record *lookup;
    struct object *caller;
    uint32_t via;
    uint16_t entry;
    uint8_t route, kind;
    uint8_t owner; /* of the target, but for patches */
    bool is_stub;
    uint16_t stub; /* the entry point whose stub the target is */
    _Atomic bool has_run;      /* a call through it has come back from the hook */
    _Atomic bool has_run_unhooked; /* one has come back from the driver */
    _Atomic bool is_in_slot;   /* a hook could have taken its thunk from the program's GOT */
    _Atomic bool is_displaced; /* a hook has overwritten it there */
    _Atomic uintptr_t underneath; /* what the slot led to, if a hook wrote the target into it */
};
extern struct binding bindings[];
struct binding *binding_at(uintptr_t address);
uintptr_t binding_thunk(struct binding wanted);

/* lookups.c */
struct lookup_record *lookup_begin(enum route route, unsigned entry, const char *name, struct object *caller);
uintptr_t lookup_linked(struct object *caller, enum route route, const char *name, uintptr_t target,
                        struct lookup_record **record);
void lookup_anew(struct binding *binding);
uintptr_t lookup_from_hook(struct object *hook, const char *name, uintptr_t target);
bool lookup_is_wanted(const char *name);
bool lookup_is_wrapped(const char *name);
uintptr_t lookup_dlsym(struct binding *binding, const uint64_t *words, uintptr_t return_address);
uint64_t lookup_resolver(struct binding *binding, uint64_t *words);
uint64_t resolver_below(unsigned entry, uint64_t *words);

/* got.c */
void got_defer(struct object *object);
void got_scan_deferred(void);

/* slots.c */
struct slot {
    uintptr_t *address, seen;
    struct object *object;
    const char *name;
    struct lookup_record *lookup;
    enum route route;
    unsigned entry;
    bool is_variable; /* a pointer in the program's data, and no part of its GOT */
};
void slots_watch(struct slot slot);
void slots_refresh(void);
void slots_wait(void);
uintptr_t slots_bind_lazily(struct object *caller, const char *name, uintptr_t target);
uintptr_t slots_real_function(const struct binding *binding, const uint64_t *stack);

/* constructors.c */
void constructors_divert(struct object *object);
uintptr_t constructors_enter(const struct binding *binding, const uint64_t *words);

/* process.c */
enum { LAST_SIGNAL = 64 };
struct process_state {
    uintptr_t handlers[LAST_SIGNAL];
    uint64_t blocked, folder;
};
void process_read(struct process_state *state);
void process_compare(const struct process_state *before);

/* pages.c */
struct opened_page {
    uintptr_t start;
    bool was_guarded;
};
bool page_open(struct opened_page *page, const void *address, const struct object *object);
void page_close(struct opened_page *page);
void patch_word(uintptr_t *word, uintptr_t value, const struct object *object);

/* calls.c */
struct peeked call_peek(void *function);

/* traps.c */
enum trap_mode trap_for(const struct entry *entry, uint32_t open_call);
bool trap_is_due(void);
void trap_hold(void);

/* points.c */
uintptr_t point_for(struct object *caller, const char *name, uintptr_t target);
bool point_fails(const struct binding *binding, uint64_t *words, uintptr_t caller, bool is_in_call, uint64_t *result);
void point_of_driver(const char *name, bool is_in_call);
void point_of_store(uintptr_t address, bool is_in_call);
void points_begin_call(void);
bool is_in_program_call(void);

/* waits.c */
extern const struct clock_services *node_clock; /* null where time is real */
void nap(long microseconds);
void wait_until_settled(void);
void wait_out_delay(const struct entry *entry);

/* zeroes.c */
void zeroes_map(void);

/* behind.c */
uint64_t answer_below(unsigned entry, void *target, uint64_t *words, uint8_t *flags);

/* capture.c */
enum { MAX_PIECES = 16 };
struct piece {
    uint8_t word, part, role;
    const void *address;
    uint64_t length;
    const struct parameters *parameters;
};
struct capture {
    unsigned inputs, outputs;
    uint64_t input_size, output_size;
    struct piece input[MAX_PIECES], output[MAX_PIECES];
};
bool read_memory(void *to, const void *from, uint64_t size);
bool write_memory(void *to, const void *from, uint64_t size);
/* What lies just above this frame is the callers' stack, which needs no system call to be safe. */
static inline bool is_on_stack(const void *address, uint64_t size)
{
    enum { NEAR = 16 << 10 };
    uintptr_t above_us = (uintptr_t)address - (uintptr_t)__builtin_frame_address(0);
    return above_us <= NEAR && size <= NEAR - above_us;
}
uint64_t capture_length(const struct pointee *pointee, const uint64_t *words);
void capture_plan(struct capture *plan, const struct entry *entry, const uint64_t *words, bool below);
void capture_add(struct capture *plan, struct piece piece);
void capture_store(char *to, const struct piece *pieces, unsigned count);

/* parameters.c */
struct parameters {
    uint32_t count, size;
    struct {
        uint16_t offset, size;
    } each[];
};
const struct parameters *parameters_of(uint64_t function, bool may_ask);
void parameters_learn(uint64_t function, bool is_kernel);

/* payload.c */
uint64_t image_size(const void **image);
void payload_plan(struct capture *plan, const struct entry *entry, const uint64_t *words);
void payload_settle(const struct entry *entry, const uint64_t *words);

/* sources.c */
void sources_add(const void *address, uint64_t length);
void sources_write(void);

/* tables.c */
void tables_observe(uintptr_t *slots, const unsigned char *id);

/* trampolines.S and callers.c, in the processor's folder */
enum { THUNKS = 32768, THUNK_SIZE = 16 };
extern char thunks[], enter_below[], invoke_returns[];
/* Calls dlsym or dlopen so that it takes the object with this address for its caller. */
uintptr_t invoke_from(uintptr_t return_address, uintptr_t target, const uint64_t *words);
bool is_invoked_from(const uint64_t *stack);
#pragma GCC visibility pop
