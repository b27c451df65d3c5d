/* Who has had how much of a card's time. A card takes a sample every 200 ms, each for one process, and keeps the last 72. */
#include <time.h>

#include "nvml.h"

/* The latest sample that is complete. Its time is when it ended. */
static uint64_t latest_sample(void)
{
    return clock_now() / SAMPLE_NANOSECONDS - 1;
}

/* In microseconds of the calendar. It changes only when that is set, so a sample has the same time whenever it is asked for. */
static uint64_t time_of(uint64_t sample)
{
    static _Atomic int64_t offset;
    int64_t present = (int64_t)(time_on(CLOCK_REALTIME) / 1000) - (int64_t)(clock_now() / 1000);
    if (llabs(present - offset) > 1000000)
        offset = present;
    return (uint64_t)((int64_t)((sample + 1) * (SAMPLE_NANOSECONDS / 1000)) + offset);
}

static uint64_t busy_in(const struct process *process, int card, uint64_t sample)
{
    uint64_t busy = process->shares[card].busy[sample % SAMPLES];
    return busy >> 32 == sample ? (uint32_t)busy : 0;
}

static unsigned percent(uint64_t busy)
{
    return (unsigned)MIN((busy * 100 + SAMPLE_NANOSECONDS / 2) / SAMPLE_NANOSECONDS, 100);
}

static unsigned card_percent(int card, uint64_t sample)
{
    uint64_t busy = 0;
    for (unsigned slot = 0; slot < the_node()->head.process_count; slot++)
        busy += busy_in(&the_node()->processes[slot], card, sample);
    return percent(busy);
}

/* Those that were busy have a sample in turn. If none was, those that had a context do. */
static int sampled_slot(int card, uint64_t sample)
{
    int slots[2][MAX_PROCESSES], counts[2] = {0};
    for (unsigned slot = 0; slot < the_node()->head.process_count; slot++) {
        const struct process *process = &the_node()->processes[slot];
        bool was_busy = busy_in(process, card, sample);
        if (process->pid && (was_busy || (process->shares[card].contexts && process->shares[card].first_sample <= sample)))
            slots[was_busy][counts[was_busy]++] = (int)slot;
    }
    bool any_busy = counts[true];
    return counts[any_busy] ? slots[any_busy][sample % (uint64_t)counts[any_busy]] : -1;
}

struct samples {
    int card;
    uint64_t since;
    unsigned count;
    nvmlProcessUtilizationSample_t items[SAMPLES];
};

/* One item for each process: the mean of its samples since that time, and the time of its latest. */
static void read_samples(void *data)
{
    struct samples *samples = data;
    struct { uint64_t busy, count, time; } sums[MAX_PROCESSES] = {0};
    for (uint64_t latest = latest_sample(), sample = latest; latest - sample < SAMPLES - 1 && time_of(sample) > samples->since; sample--) {
        int slot = sampled_slot(samples->card, sample);
        if (slot >= 0) {
            sums[slot].busy += busy_in(&the_node()->processes[slot], samples->card, sample);
            sums[slot].time = sums[slot].count++ ? sums[slot].time : time_of(sample);
        }
    }
    for (unsigned slot = 0; slot < MAX_PROCESSES; slot++)
        if (sums[slot].count)
            samples->items[samples->count++] = (nvmlProcessUtilizationSample_t){
                .pid = the_node()->processes[slot].pid + the_node()->head.pid_offset, .timeStamp = sums[slot].time,
                .smUtil = percent(sums[slot].busy / sums[slot].count)};
}

/* A real card asks for room for its whole ring, and refuses less. Here any room that holds the answer will do. */
static nvmlReturn_t find_samples(struct samples *samples, unsigned *count, const void *room)
{
    CHECK(count, INVALID_ARGUMENT);
    read_ledger(read_samples, samples);
    if (!room || *count < MAX(samples->count, 1))
        return *count = SAMPLES, NVML_ERROR_INSUFFICIENT_SIZE;
    CHECK(samples->count, NOT_FOUND);
    REPLY(count, samples->count);
}

NVML(nvmlDeviceGetProcessUtilization)(nvmlDevice_t handle, nvmlProcessUtilizationSample_t *items, unsigned *count, unsigned long long since)
{
    CARD(card, handle);
    struct samples samples = {.card = card, .since = since};
    nvmlReturn_t result = find_samples(&samples, count, items);
    if (!result)
        memcpy(items, samples.items, samples.count * sizeof *items);
    return result;
}

NVML(nvmlDeviceGetProcessesUtilizationInfo)(nvmlDevice_t handle, nvmlProcessesUtilizationInfo_t *info)
{
    CARD(card, handle);
    CHECK(info, INVALID_ARGUMENT);
    CHECK(info->version == VERSION(*info, 1), ARGUMENT_VERSION_MISMATCH);
    struct samples samples = {.card = card, .since = info->lastSeenTimeStamp};
    nvmlReturn_t result = find_samples(&samples, &info->processSamplesCount, info->procUtilArray);
    for (unsigned index = 0; !result && index < samples.count; index++)
        info->procUtilArray[index] = (nvmlProcessUtilizationInfo_v1_t){
            .timeStamp = samples.items[index].timeStamp, .pid = samples.items[index].pid, .smUtil = samples.items[index].smUtil};
    return result;
}

/* No kernel here moves memory. */
NVML(nvmlDeviceGetUtilizationRates)(nvmlDevice_t handle, nvmlUtilization_t *rates)
{
    CARD(card, handle);
    REPLY(rates, ((nvmlUtilization_t){.gpu = card_percent(card, latest_sample())}));
}

NVML(nvmlDeviceGetSamples)(nvmlDevice_t handle, nvmlSamplingType_t type, unsigned long long since, nvmlValueType_t *value_type, unsigned *count,
                           nvmlSample_t *items)
{
    CARD(card, handle);
    CHECK(value_type && count && (!items || *count), INVALID_ARGUMENT);
    if (type != NVML_GPU_UTILIZATION_SAMPLES)
        return (nvmlReturn_t)STANDIN_UNMODELLED;
    *value_type = NVML_VALUE_TYPE_UNSIGNED_INT;
    if (!items)
        REPLY(count, SAMPLES);
    unsigned found = 0;
    for (uint64_t latest = latest_sample(), sample = latest + 1 - MIN(*count, SAMPLES - 1); sample <= latest; sample++)
        if (time_of(sample) > since)
            items[found++] = (nvmlSample_t){time_of(sample), {.ullVal = card_percent(card, sample)}};
    CHECK(found, NOT_FOUND);
    REPLY(count, found);
}
