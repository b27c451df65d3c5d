/* Answers that a real card gave, for the same choice of arguments. Every card of the node gives them. */
#include "nvml.h"

static const struct nvml_part *parts_of(const struct nvml_answer *answer)
{
    return table_at(cuconform_link->table, answer->parts);
}

static bool is_asked(const struct nvml_answer *answer, const uint64_t *words)
{
    for (const struct nvml_part *part = parts_of(answer); part < parts_of(answer) + answer->part_count; part++) {
        const uint32_t *given = part->is_version ? (const uint32_t *)words[part->word] : (const uint32_t *)&words[part->word];
        if (!part->is_output && given && *given != part->value)
            return false;
    }
    return true;
}

static nvmlReturn_t give(const struct nvml_answer *answer, const uint64_t *words)
{
    STARTED();
    CHECK(!answer->is_of_card || card_with_handle((nvmlDevice_t)words[0]) >= 0, INVALID_ARGUMENT);
    for (const struct nvml_part *part = parts_of(answer); part < parts_of(answer) + answer->part_count; part++) {
        char *output = (char *)words[part->word];
        bool is_text = part->room_word != NO_WORD;
        CHECK(!part->is_output || output, INVALID_ARGUMENT);
        if (!part->is_output || answer->result)
            continue;
        CHECK(!is_text || (uint32_t)words[part->room_word] > part->kept, INSUFFICIENT_SIZE);
        memset(output, 0, is_text ? part->kept + 1 : part->size);
        memcpy(output, table_at(cuconform_link->table, part->value), part->kept);
    }
    return (nvmlReturn_t)answer->result;
}

/* Each valid constant and index was asked for, but only the newest version of a struct. */
static int unasked(const struct nvml_answer *answer)
{
    for (unsigned index = 0; index < answer->part_count; index++)
        if (parts_of(answer)[index].is_version)
            return STANDIN_UNMODELLED;
    return nvml_users ? NVML_ERROR_INVALID_ARGUMENT : NVML_ERROR_UNINITIALIZED;
}

int captured_answer(unsigned entry, const uint64_t *words)
{
    int otherwise = STANDIN_UNMODELLED;
    const struct nvml_answer *answers = table_at(cuconform_link->table, device_facts()->nvml_answers);
    for (const struct nvml_answer *answer = answers; answer < answers + device_facts()->nvml_answer_count; answer++) {
        if (answer->entry == entry && is_asked(answer, words))
            return (int)give(answer, words);
        otherwise = answer->entry == entry ? unasked(answer) : otherwise;
    }
    return otherwise;
}

NVML(nvmlDeviceGetTemperatureV)(nvmlDevice_t handle, nvmlTemperature_t *reading)
{
    CARD(card, handle);
    CHECK(reading, INVALID_ARGUMENT);
    CHECK(reading->version == VERSION(*reading, 1), ARGUMENT_VERSION_MISMATCH);
    return CAPTURED(nvmlDeviceGetTemperature, (uintptr_t)handle, reading->sensorType, (uintptr_t)&reading->temperature);
}
