/* Both sides' view of a call: its arguments, the memory behind them, and its result. */
#include <time.h>

#include "witness.h"

struct outcome { /* see x86_64/trampolines.S */
    uint64_t value;
    uintptr_t go_on_to;
};

static THREAD_LOCAL uint32_t open_call; /* the innermost call that this thread is in */
static THREAD_LOCAL struct peeked *peeking;

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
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

static uint64_t witness_call(unsigned id, void *target, struct lookup_record *lookup, bool below, uint64_t *words,
                             const uint64_t *stack)
{
    static const struct entry undescribed = {.words = UNKNOWN_WORDS, .library = RUNTIME};
    const struct entry *entry = id == NO_ENTRY ? &undescribed : table_entry(table, id);
    for (unsigned word = FIRST_STACK_WORD; word < entry->words; word++)
        words[word] = stack[word - FIRST_STACK_WORD];

    struct capture plan;
    capture_plan(&plan, entry, words, below);
    unsigned times = trace->options & OPTION_TIME ? 2 : 0, count = id == NO_ENTRY ? 0 : entry->words;
    uint64_t size = sizeof(struct call_record) + 8 * (times + count) + plan.input_size + plan.output_size;
    struct call_record *call = trace_append(RECORD_CALL, below ? CALL_BELOW : 0, id, size);
    uint8_t flags = 0;
    if (!call)
        return below ? answer_below(id, target, words, &flags) : invoke(target, words, entry->words);

    uint64_t *rest = (uint64_t *)(call + 1);
    uint32_t parent = open_call;
    call->lookup = reference(lookup);
    call->parent = parent;
    call->input_size = (uint32_t)plan.input_size;
    call->words = count;
    for (unsigned word = 0; word < count; word++)
        rest[times + word] = words[word];
    char *blobs = (char *)(rest + times + count);
    if (plan.inputs)
        capture_store(blobs, plan.input, plan.inputs);
    if (times)
        rest[0] = now();

    open_call = reference(call);
    uint64_t result = below ? answer_below(id, target, words, &flags) : invoke(target, words, entry->words);
    open_call = parent;

    if (times)
        rest[1] = now();
    if (below && !(int32_t)result && !flags)
        learn(entry, words);
    if (plan.outputs)
        capture_store(blobs + plan.input_size, plan.output, plan.outputs);
    call->result = (int32_t)result;
    call->end = (uint32_t)(atomic_load_explicit(&trace->next, memory_order_relaxed) / 8);
    call->head.flags |= flags | CALL_RETURNED;
    if (!below && !parent)
        atomic_store_explicit(&trace->progress, reference(call), memory_order_relaxed);
    return result;
}

struct outcome on_thunk(unsigned number, uint64_t *words, const uint64_t *stack)
{
    struct binding *binding = binding_numbered(number);
    if (binding->kind == BINDING_DLSYM) {
        const char *name = (const char *)words[1];
        got_scan_deferred();
        if (!name || !lookup_is_wanted(name))
            return (struct outcome){.go_on_to = binding->target};
        return (struct outcome){.value = lookup_dlsym(binding, (void *)words[0], name, stack[-1])};
    }
    if (peeking) {
        *peeking = (struct peeked){binding->target, binding->lookup ? binding->lookup->owner : OWNER_PENDING};
        return (struct outcome){0};
    }
    unsigned special = binding->entry == NO_ENTRY ? PLAIN : table_entry(table, binding->entry)->special;
    bool counting = trace->options & OPTION_COUNT;
    if (counting && binding->lookup)
        atomic_fetch_add_explicit(&binding->lookup->calls, 1, memory_order_relaxed);
    if (special == RESOLVER || special == RESOLVER_V2)
        return (struct outcome){.value = lookup_resolver(binding, words)};
    if (counting)
        return (struct outcome){.go_on_to = binding->target};
    bool below = binding->kind == BINDING_BELOW;
    return (struct outcome){
        .value = witness_call(binding->entry, (void *)binding->target, binding->lookup, below, words, stack)};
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

struct outcome on_export(unsigned id, uint64_t *words, const uint64_t *stack)
{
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
    return (struct outcome){.value = witness_call(id, target, NULL, true, words, stack)};
}

struct peeked call_peek(void *function)
{
    static const uint64_t nothing[FIRST_STACK_WORD];
    struct peeked found = {0};
    peeking = &found;
    invoke(function, nothing, 0);
    peeking = NULL;
    return found;
}
