/* From a call's registers and stack to its frame. */
#include "witness.h"

void frame_take(const struct entry *entry, uint64_t *words, const uint64_t *stack)
{
    if (!entry->places) {
        for (unsigned word = FIRST_PUSHED_WORD; word < entry->words; word++)
            words[word] = stack[word - FIRST_PUSHED_WORD];
        return;
    }
    uint64_t registers[FIRST_PUSHED_WORD];
    unsigned count = 0;
    memcpy(registers, words, sizeof registers);
    for (const struct place *place = table_at(table, entry->places); place->word != NO_WORD; place++) {
        unsigned at = passed_word(count++);
        uint64_t value = at < FIRST_PUSHED_WORD ? registers[at] : stack[at - FIRST_PUSHED_WORD];
        if (!place->referred)
            words[place->word] = value;
        else if (!read_memory(&words[place->word], (const void *)value, place->referred))
            memset(&words[place->word], 0, place->referred);
    }
    if (entry->gives_struct)
        words[0] = words[RESULT_WORD];
}
