/* Who answers a call that has reached the lower witness: the driver, the stand-in, or a probe's script. */
#include "witness.h"

enum { PER_THREAD_STREAM = 2, INVALID_HANDLE = 400 };
static const uint64_t NOT_SUPPORTED[] = {[DRIVER] = 801, [NVML] = 3, [RUNTIME] = 801};

static uint64_t scripted(const struct entry *entry, const uint64_t *words, uint8_t *flags)
{
    const struct arm *arm = &trace->arm;
    *flags |= CALL_SCRIPTED;
    /* Another version of the function has other outputs, which the script knows nothing of. */
    uint32_t size = table_entry(table, arm->entry)->plain == entry->plain ? arm->size : 0;
    for (uint32_t at = 0; at < size;) {
        const struct blob *blob = (const struct blob *)(arm->outputs + at);
        if (words[blob->word])
            write_memory((void *)words[blob->word], blob + 1, blob->size);
        at += sizeof *blob + padded(blob->size);
    }
    return (uint32_t)arm->result;
}

uint64_t answer_below(unsigned id, void *target, uint64_t *words, uint8_t *flags)
{
    const struct entry *entry = table_entry(table, id);
    const struct arm *arm = &trace->arm;
    bool armed = arm->mode && table_entry(table, arm->entry)->family == entry->family;
    if (armed && arm->mode == ARM_ALWAYS)
        return scripted(entry, words, flags);
    if (!(trace->options & OPTION_STANDIN))
        return invoke(target, words, entry->words);

    /* The stand-in has one function for both stream modes, and is told of the per-thread one by its handle. */
    if (entry->plain != id && entry->stream_word != NO_WORD && !words[entry->stream_word])
        words[entry->stream_word] = PER_THREAD_STREAM;
    uint64_t result = target ? invoke(target, words, entry->words) : STANDIN_UNMODELLED;
    /* A script stands in for a call whose handles the stand-in never made, so the hook's use of them is no fault:
     * neither in another call with the same effect, nor in one of its own. */
    if ((uint32_t)result == INVALID_HANDLE && arm->mode == ARM_ALWAYS && !arm->result) {
        if (table_entry(table, arm->entry)->capability == entry->capability)
            return scripted(entry, words, flags);
        *flags |= CALL_UNMODELLED;
    }
    if ((uint32_t)result != STANDIN_UNMODELLED)
        return result;
    if (armed)
        return scripted(entry, words, flags);
    *flags |= CALL_UNMODELLED;
    return NOT_SUPPORTED[entry->library];
}
