/* Who answers a call that has reached the lower witness: the driver, the stand-in, or a probe's script. */
#include "witness.h"

enum { PER_THREAD_STREAM = 2, INVALID_HANDLE = 400, NOT_READY = 600 };
enum { MOST_PIECES = 8192 }; /* a hook that splits gigabytes more finely than this gets an error, and so an end */
static const uint64_t NOT_SUPPORTED[] = {[DRIVER] = 801, [NVML] = 3, [RUNTIME] = 801};

static const struct pointee *pointees_of(const struct entry *entry)
{
    return (const struct pointee *)table_at(table, table->pointees) + entry->first_pointee;
}

/* No more than this call has room for: the hook may have passed a buffer of its own. */
static void write_output(const struct entry *entry, const uint64_t *words, const struct blob *blob)
{
    for (const struct pointee *output = pointees_of(entry); output < pointees_of(entry) + entry->pointees; output++) {
        if (output->word != blob->word || output->part || !words[output->word])
            continue;
        uint64_t room = capture_length(output, words);
        write_memory((void *)words[output->word], blob + 1, blob->size < room ? blob->size : room);
    }
}

static uint64_t scripted(const struct entry *entry, const uint64_t *words, uint8_t *flags)
{
    const struct arm *arm = &trace->arm;
    *flags |= CALL_SCRIPTED;
    if (arm->patience && arm->hits > MOST_PIECES)
        return UNKNOWN_ERROR;
    /* Another version of the function has other outputs, which the script knows nothing of. */
    uint32_t size = table_entry(table, arm->entry)->plain == entry->plain ? arm->size : 0;
    for (uint32_t at = 0; at < size;) {
        const struct blob *blob = (const struct blob *)(arm->outputs + at);
        write_output(entry, words, blob);
        at += sizeof *blob + padded(blob->size);
    }
    return (uint32_t)arm->result;
}

/* With OPTION_OTHER_ANSWERS: a failure that stays the same under both answers depends on neither. */
static uint64_t unmodelled(const struct entry *entry, const uint64_t *words, uint8_t *flags)
{
    *flags |= CALL_UNMODELLED;
    if (!(trace->options & OPTION_OTHER_ANSWERS) || !entry->gives_only_pointers)
        return NOT_SUPPORTED[entry->library];
    for (const struct pointee *output = pointees_of(entry); output < pointees_of(entry) + entry->pointees; output++)
        if (output->role == ROLE_OUT || output->role == ROLE_STRING)
            write_memory((void *)words[output->word], &(uint64_t){NOWHERE}, sizeof(uint64_t));
    return 0;
}

static bool has_made_up_argument(const struct entry *entry, const uint64_t *words)
{
    for (unsigned word = 0; word < entry->words; word++)
        if (words[word] - ZEROES < ZEROES_SIZE && (word < FIRST_VECTOR_WORD || word >= FIRST_STACK_WORD))
            return true;
    return false;
}

static uint64_t modelled(unsigned id, void *target, uint64_t *words)
{
    const struct entry *entry = table_entry(table, id);
    /* The stand-in has one function for both stream modes, and is told of the per-thread one by its handle. */
    if (entry->plain != id && entry->stream_word != NO_WORD && !words[entry->stream_word])
        words[entry->stream_word] = PER_THREAD_STREAM;
    uint32_t (*captured)(unsigned, const uint64_t *) = !target && entry->library == NVML ? standin_service(NVML, "captured_answer") : NULL;
    uint64_t result = target ? invoke_entry(table, entry, target, words) : captured ? captured(id, words) : STANDIN_UNMODELLED;
    /* The stand-in cannot say what a real driver makes of a handle that only a script has given out. */
    return (uint32_t)result && has_made_up_argument(entry, words) ? STANDIN_UNMODELLED : result;
}

static uint64_t own_answer(unsigned id, void *target, uint64_t *words)
{
    if (!(trace->options & OPTION_STANDIN))
        return invoke_entry(table, table_entry(table, id), target, words);
    uint64_t result = modelled(id, target, words);
    if (node_clock && (uint32_t)result == NOT_READY)
        node_clock->charge_poll();
    return result;
}

/* Whether the armed error is for this function too, since a hook may call it in the meant one's place. */
static bool fails_instead(const struct arm *arm, unsigned id)
{
    const struct entry *meant = table_entry(table, arm->entry), *entry = table_entry(table, id);
    if (arm->mode == ARM_WITH_ITS_LIKE && meant->capability == entry->capability && meant->library == entry->library)
        return true;
    bool is_error = (arm->mode == ARM_ALWAYS || arm->mode == ARM_WITH_ITS_LIKE) && arm->result == UNKNOWN_ERROR;
    return is_error && trace->becomes[arm->entry] & BECOMES_SOURCE && trace->becomes[id] & BECOMES_TARGET;
}

uint64_t answer_below(unsigned id, void *target, uint64_t *words, uint8_t *flags)
{
    const struct entry *entry = table_entry(table, id);
    struct arm *arm = &trace->arm;
    if (node_clock)
        node_clock->charge_call();
    const struct entry *meant = arm->mode ? table_entry(table, arm->entry) : NULL;
    bool armed = meant && meant->family == entry->family;
    arm->hits += armed;
    if (meant && fails_instead(arm, id))
        return scripted(entry, words, flags);
    if (entry->library == RUNTIME && trace->options & OPTION_STANDIN)
        ((void (*)(bool))standin_service(DRIVER, "start_runtime"))(!entry->no_context);
    if (armed && arm->mode == ARM_ALWAYS)
        return scripted(entry, words, flags);
    uint64_t result = armed && arm->mode == ARM_AS_IF_UNMODELLED ? STANDIN_UNMODELLED : own_answer(id, target, words);
    for (; armed && arm->mode == ARM_WHEN_READY && (uint32_t)result == NOT_READY; result = own_answer(id, target, words))
        nap(100);
    if (!(trace->options & OPTION_STANDIN))
        return result;
    if (armed && arm->mode == ARM_IF_REFUSED && (uint32_t)result)
        return scripted(entry, words, flags);
    /* What this card does not support, a script answers for: other cards do, and a hook must pass that on too. */
    bool is_unknown = (uint32_t)result == STANDIN_UNMODELLED || (armed && (uint32_t)result == NOT_SUPPORTED[entry->library]);
    /* A script stands in for a call whose handles the stand-in never made, so the hook's use of them is no fault:
     * neither in another call with the same effect, nor in one of its own. */
    if (arm->mode == ARM_ALWAYS && !arm->result && (target && (is_unknown || (uint32_t)result == INVALID_HANDLE))) {
        if (meant->capability == entry->capability)
            return scripted(entry, words, flags);
        is_unknown = true;
    }
    return !is_unknown ? result : armed ? scripted(entry, words, flags) : unmodelled(entry, words, flags);
}
