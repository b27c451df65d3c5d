/* Both sides' view of a call: its arguments, the memory behind them, and its result. */
#include <errno.h>
#include <time.h>

#include "faults.h"

struct outcome { /* see trampolines.S */
    uint64_t value;
    uintptr_t go_on_to;
};

static THREAD_LOCAL uint32_t open_call; /* the innermost call that this thread is in */
static THREAD_LOCAL struct peeked *peeking;
static THREAD_LOCAL bool hook_has_run; /* since the last peek */

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static __attribute__((noinline)) void write_pattern(void)
{
    char below_caller[4096];
    memset(below_caller, 0x5a, sizeof below_caller);
    __asm__ volatile("" : : "r"(below_caller) : "memory");
}

/* So that a variable which the hook has not set has the same value each time. It is neither a device nor an address. */
static inline void fill_stack(void)
{
    if (trace->options & OPTION_STANDIN)
        write_pattern();
}

static void learn(const struct entry *entry, const uint64_t *words)
{
    if (entry->special == GIVES_TABLE && trace->options & OPTION_TABLES)
        tables_observe(*(uintptr_t **)words[0], (const unsigned char *)words[1]);
    else if ((entry->special == GIVES_FUNCTION || entry->special == GIVES_KERNEL) && !(trace->options & OPTION_SHALLOW))
        parameters_learn(*(uint64_t *)words[0], entry->special == GIVES_KERNEL);
    else if (trace->options & OPTION_PAYLOAD)
        payload_settle(entry, words);
}

/* Takes room for a call, with `extra` bytes after its words, and notes how it was made. */
static inline struct call_record *begin_call(unsigned id, struct lookup_record *lookup, unsigned flags, unsigned words,
                                             uint64_t extra)
{
    struct call_record *call = trace_append(RECORD_CALL, flags, id, sizeof *call + 8 * words + extra);
    if (call) {
        call->lookup = reference(lookup);
        call->parent = open_call;
        call->words = words;
    }
    return call;
}

bool is_in_program_call(void)
{
    const struct call_record *call = NULL;
    for (uint32_t at = open_call; at; at = call->parent)
        call = (const struct call_record *)((const uint64_t *)trace + at);
    return call && !(call->head.flags & CALL_BELOW);
}

static uint64_t trapped_call(unsigned id, const struct entry *entry, void *target, uint64_t *words, uint8_t *flags)
{
    enum trap_mode mode = trace->trap.mode ? trap_for(entry, open_call) : TRAP_OFF;
    bool has_points = trace->options & OPTION_POINTS;
    if (mode == TRAP_FAIL_OWN) {
        *flags |= CALL_SCRIPTED;
        return UNKNOWN_ERROR;
    }
    if (mode == TRAP_HOLD_BEFORE)
        trap_hold();
    if (has_points)
        point_of_driver(table_name(table, id), is_in_program_call());
    uint64_t result = answer_below(id, target, words, flags);
    if (has_points)
        point_of_driver(table_name(table, id), is_in_program_call());
    if (mode == TRAP_HOLD_AFTER)
        trap_hold();
    return result;
}

static inline uint64_t pass_on(unsigned id, const struct entry *entry, void *target, bool below, uint64_t *words,
                               uint8_t *flags)
{
    if (below && (atomic_load_explicit(&trace->trap.mode, memory_order_relaxed) || trace->options & OPTION_POINTS))
        return trapped_call(id, entry, target, words, flags);
    if (below && (trace->arm.mode || trace->options & OPTION_STANDIN))
        return answer_below(id, target, words, flags);
    fill_stack();
    return invoke_entry(table, entry, target, words);
}

/* Where the trace stands, as a reference. */
static inline uint32_t here(void)
{
    return (uint32_t)(atomic_load_explicit(&trace->next, memory_order_relaxed) / 8);
}

static inline uint64_t end_call(struct call_record *call, uint64_t result, uint8_t flags)
{
    call->result = (int32_t)result;
    call->end = here();
    call->head.flags |= flags | CALL_RETURNED;
    if (!(call->head.flags & CALL_BELOW) && !open_call)
        atomic_store_explicit(&trace->progress, reference(call), memory_order_relaxed);
    return result;
}

/* `side` is CALL_BELOW, CALL_HOOKED or neither. */
static uint64_t any_call(unsigned id, void *target, struct lookup_record *lookup, unsigned side, uint64_t *words,
                         const uint64_t *stack)
{
    bool below = side & CALL_BELOW;
    static const struct entry undescribed = {.words = UNKNOWN_WORDS, .library = RUNTIME};
    const struct entry *entry = id == NO_ENTRY ? &undescribed : table_entry(table, id);
    frame_take(entry, words, stack);

    struct capture plan;
    capture_plan(&plan, entry, words, below);
    unsigned times = trace->options & OPTION_TIME ? 2 : 0, count = id == NO_ENTRY ? 0 : entry->words;
    struct call_record *call = begin_call(id, lookup, side, count, 8 * times + plan.input_size + plan.output_size);
    uint8_t flags = 0;
    if (!call)
        return pass_on(id, entry, target, below, words, &flags);

    uint64_t *rest = (uint64_t *)(call + 1);
    call->input_size = (uint32_t)plan.input_size;
    for (unsigned word = 0; word < count; word++)
        rest[times + word] = words[word];
    char *blobs = (char *)(rest + times + count);
    if (plan.inputs)
        capture_store(blobs, plan.input, plan.inputs);
    if (below && trace->options & OPTION_STACKS)
        faults_note_stack(reference(call), id, open_call);
    if (times)
        rest[0] = now();

    uint32_t parent = open_call;
    open_call = reference(call);
    uint64_t result = pass_on(id, entry, target, below, words, &flags);
    open_call = parent;

    if (times)
        rest[1] = now();
    if (below && !(int32_t)result && !flags)
        learn(entry, words);
    if (plan.outputs)
        capture_store(blobs + plan.input_size, plan.output, plan.outputs);
    return end_call(call, result, flags);
}

/* Most cheap calls are simple, and a plan for their outputs would cost more than they do. */
#define INLINED static inline __attribute__((always_inline))
enum { SMALL_BLOB = sizeof(struct blob) + 8 };

INLINED const struct pointee *outputs_of(const struct entry *entry)
{
    return (const struct pointee *)table_at(table, table->pointees) + entry->first_pointee;
}

INLINED void store_small_outputs(char *to, const struct entry *entry, const uint64_t *words)
{
    const struct pointee *output = outputs_of(entry);
    for (unsigned left = entry->pointees; left; left--, output++) {
        const void *address = (const void *)words[output->word];
        struct blob *blob = (struct blob *)to;
        if (!address)
            continue;
        to += SMALL_BLOB;
        *blob = (struct blob){.word = output->word, .size = output->element};
        if (!is_on_stack(address, 8))
            blob->state = read_memory(blob + 1, address, output->element) ? BLOB_BYTES : BLOB_UNREADABLE;
        else if (output->element == 4)
            memcpy(blob + 1, address, 4);
        else
            memcpy(blob + 1, address, 8);
    }
}

INLINED uint64_t simple_call_above(const struct binding *binding, unsigned side, uint64_t *words)
{
    const struct entry *entry = table_entry(table, binding->entry);
    unsigned count = entry->words, blobs = 0;
    for (unsigned index = 0; index < entry->pointees; index++)
        blobs += words[outputs_of(entry)[index].word] ? SMALL_BLOB : 0;
    struct call_record *call =
        begin_call(binding->entry, binding->lookup, side | CALL_ECHO_ROOM, count, 2 * blobs + sizeof(struct echo));
    if (!call)
        return invoke((void *)binding->target, words, count);
    volatile uint64_t *kept = (uint64_t *)(call + 1); /* volatile: a call of memcpy would take longer */
    for (unsigned word = 0; word < count; word++)
        kept[word] = words[word];
    uint32_t parent = open_call;
    open_call = reference(call);
    fill_stack();
    uint64_t result = invoke((void *)binding->target, words, count);
    open_call = parent;
    store_small_outputs((char *)(kept + count), entry, words);
    return end_call(call, result, 0);
}

/* The call above that this one below is the echo of, or null. */
INLINED struct call_record *echoed_call(unsigned id, const uint64_t *words)
{
    struct call_record *above = (struct call_record *)((uint64_t *)trace + open_call);
    if (!open_call || (above->head.flags & ~CALL_HOOKED) != CALL_ECHO_ROOM || above->head.entry != id ||
        here() != open_call + above->head.size / 8)
        return NULL;
    for (unsigned word = 0; word < above->words; word++)
        if (((const uint64_t *)(above + 1))[word] != words[word])
            return NULL;
    return above;
}

INLINED uint64_t echo_call(unsigned id, struct call_record *above, uint64_t *words)
{
    const struct entry *entry = table_entry(table, id);
    uint64_t blobs = (above->head.size - sizeof *above - 8 * above->words - sizeof(struct echo)) / 2;
    struct echo *echo = (struct echo *)((char *)above + above->head.size - blobs) - 1;
    uint8_t flags = above->head.flags | CALL_ECHOED;
    above->head.flags = flags;
    uint64_t result = pass_on(id, entry, function_behind(id), true, words, &flags);
    store_small_outputs((char *)(echo + 1), entry, words);
    above->head.flags = flags;
    *echo = (struct echo){here(), (int32_t)result};
    return result;
}

static inline bool is_simple(unsigned id)
{
    return id != NO_ENTRY && table_entry(table, id)->is_simple && !(trace->options & ~OPTION_STANDIN);
}

/* Whose code a call through this binding would run at this moment. */
INLINED enum owner present_owner(const struct binding *binding)
{
    if (!binding->is_stub || !is_patched(binding->stub))
        return binding->owner;
    patches_notice(binding->stub);
    return OWNER_HOOK;
}

/* dlsym and dlopen. The witness stays for the return only if it has something to learn from it. */
static struct outcome call_loader(struct binding *binding, uint64_t *words, uintptr_t return_address)
{
    bool hooked = binding->owner == OWNER_HOOK;
    uintptr_t result;
    got_scan_deferred();
    if (binding->kind == BINDING_DLOPEN && hooked) {
        result = search_through_hook(binding, words, return_address);
    } else if (binding->kind == BINDING_DLOPEN) {
        words[0] = (uintptr_t)search_name_for_program((const char *)words[0]);
        return (struct outcome){.go_on_to = binding->target};
    } else if (words[1] && lookup_is_wanted((const char *)words[1])) {
        result = lookup_dlsym(binding, words, return_address);
    } else if (hooked) {
        result = invoke_from(return_address, binding->target, words);
    } else {
        return (struct outcome){.go_on_to = binding->target};
    }
    if (hooked) {
        got_scan_deferred();
        slots_refresh();
    }
    return (struct outcome){.value = result};
}

static struct outcome call_through(struct binding *binding, unsigned side, uint64_t *words, const uint64_t *stack)
{
    unsigned special = binding->entry == NO_ENTRY ? PLAIN : table_entry(table, binding->entry)->special;
    bool counting = trace->options & OPTION_COUNT;
    if (counting && binding->lookup)
        atomic_fetch_add_explicit(&binding->lookup->calls, 1, memory_order_relaxed);
    if (special == RESOLVER || special == RESOLVER_V2)
        return (struct outcome){.value = lookup_resolver(binding, words)};
    if (!counting)
        return (struct outcome){.value = any_call(binding->entry, (void *)binding->target, binding->lookup, side, words, stack)};
    /* Without a frame of the witness's, the hook's tail call to a thunk would look like the program's. */
    if (side != CALL_HOOKED || (binding->has_run && !binding->underneath))
        return (struct outcome){.go_on_to = binding->target};
    const struct entry *entry = table_entry(table, binding->entry);
    frame_take(entry, words, stack);
    return (struct outcome){.value = invoke_entry(table, entry, (void *)binding->target, words)};
}

static inline struct outcome call_by_kind(struct binding *binding, unsigned side, uint64_t *words, const uint64_t *stack)
{
    return side != CALL_BELOW && is_simple(binding->entry) ? (struct outcome){.value = simple_call_above(binding, side, words)}
                                                           : call_through(binding, side, words, stack);
}

/* Hooks set themselves up in a first call. To look after every one would cost too much. */
static __attribute__((noinline)) struct outcome first_call(struct binding *binding, uint64_t *words, const uint64_t *stack)
{
    struct process_state before;
    process_read(&before);
    struct outcome outcome = call_by_kind(binding, CALL_HOOKED, words, stack);
    int error = errno;
    hook_has_run = binding->has_run = true;
    slots_refresh();
    process_compare(&before);
    errno = error;
    return outcome;
}

struct outcome on_thunk(unsigned number, uint64_t *words, const uint64_t *stack)
{
    struct binding *binding = &bindings[number];
    if (binding->is_in_slot && !peeking) {
        uintptr_t real = slots_real_function(binding, stack);
        if (real)
            return (struct outcome){.go_on_to = real};
        if (binding->is_displaced && binding->lookup && binding->lookup->target != binding->target)
            lookup_anew(binding);
    }
    if (binding->kind == BINDING_POINT) {
        uint64_t result;
        bool fails = point_fails(binding, words, stack[-1], is_in_program_call(), &result);
        return fails ? (struct outcome){.value = result} : (struct outcome){.go_on_to = binding->target};
    }
    if (binding->kind == BINDING_CONSTRUCTOR)
        return (struct outcome){.go_on_to = constructors_enter(binding, words)};
    if (binding->kind == BINDING_DLSYM || binding->kind == BINDING_DLOPEN)
        return call_loader(binding, words, stack[-1]);

    enum owner owner = present_owner(binding);
    if (peeking) {
        *peeking = (struct peeked){binding->target, owner};
        return (struct outcome){0};
    }
    unsigned side = binding->kind == BINDING_BELOW ? CALL_BELOW : owner == OWNER_HOOK ? CALL_HOOKED : 0;
    if (node_clock && side == CALL_HOOKED)
        node_clock->charge_call();
    if (side == CALL_HOOKED && trace->options & OPTION_POINTS && !is_in_program_call())
        points_begin_call();
    if (side == CALL_HOOKED && !binding->has_run)
        return first_call(binding, words, stack);
    struct outcome outcome = call_by_kind(binding, side, words, stack);
    hook_has_run |= side == CALL_HOOKED;
    if (!side && !binding->has_run_unhooked) { /* the driver's own dlopen may have gone through the hook */
        binding->has_run_unhooked = true;
        slots_refresh();
    }
    return outcome;
}

/* Where calls are only counted, those below are counted on a lookup record of their own. */
static void count_below(unsigned id)
{
    static struct lookup_record *_Atomic counters[MAX_ENTRIES];
    struct lookup_record *counter = atomic_load_explicit(&counters[id], memory_order_acquire);
    if (!counter) {
        counter = lookup_begin(ROUTE_BELOW, id, table_name(table, id), NULL);
        atomic_store_explicit(&counters[id], counter, memory_order_release);
    }
    atomic_fetch_add_explicit(&counter->calls, 1, memory_order_relaxed);
}

static uint64_t unwatched_call(unsigned id, void *target, uint64_t *words, const uint64_t *stack)
{
    static _Atomic bool is_marked[MAX_ENTRIES];
    uint8_t flags = 0;
    frame_take(table_entry(table, id), words, stack);
    uint64_t result = answer_below(id, target, words, &flags);
    if (flags & CALL_UNMODELLED && !atomic_exchange(&is_marked[id], true))
        trace_mark(MARK_FACT, table_name(table, id), 0);
    return result;
}

struct outcome on_export(unsigned id, uint64_t *words, const uint64_t *stack)
{
    id = entry_in_use(id);
    struct call_record *above = echoed_call(id, words);
    if (above)
        return (struct outcome){.value = echo_call(id, above, words)};
    unsigned special = table_entry(table, id)->special;
    if (special == RESOLVER || special == RESOLVER_V2)
        return (struct outcome){.value = resolver_below(id, words)};
    void *target = function_behind(id);
    if (trace->options & OPTION_OFF) {
        uint8_t flags = 0;
        return target ? (struct outcome){.go_on_to = (uintptr_t)target} : (struct outcome){.value = answer_below(id, NULL, words, &flags)};
    }
    if ((trace->options & (OPTION_COUNT | OPTION_STANDIN)) == OPTION_COUNT && special != GIVES_TABLE) {
        count_below(id);
        return (struct outcome){.go_on_to = (uintptr_t)target};
    }
    if (trace->options & (OPTION_UNWATCHED | OPTION_MARKS_ONLY))
        return (struct outcome){.value = unwatched_call(id, target, words, stack)};
    if (!open_call) {
        slots_refresh(); /* the program may have come by a slot that the hook overwrote unnoticed */
        if (trace->arm.delay)
            wait_out_delay(table_entry(table, id));
    }
    return (struct outcome){.value = any_call(id, target, NULL, CALL_BELOW, words, stack)};
}

struct peeked call_peek(void *function)
{
    static const uint64_t nothing[FIRST_STACK_WORD];
    struct peeked found = {0};
    if (hook_has_run) /* a slot without a thunk would lead into the hook */
        slots_refresh();
    hook_has_run = false;
    peeking = &found;
    invoke(function, nothing, 0);
    peeking = NULL;
    return found;
}
