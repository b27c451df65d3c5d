/* Who has how much of a card's memory, from the ledger. */
#include "nvml.h"

enum { NO_INSTANCE = -1, COMPUTE = 0, GRAPHICS = 1, LAST_MODE = 3 };

struct usage {
    unsigned card, count;
    uint64_t used;
    struct { unsigned pid; uint64_t held; } processes[MAX_PROCESSES + 1];
};

/* A process is listed only while it has a context. */
static void read_usage(void *data)
{
    const struct node *node = the_node();
    struct usage *usage = data;
    usage->used = used_on_card(usage->card);
    for (const struct process *process = node->processes; process < node->processes + node->head.process_count; process++) {
        if (process->pid && process->shares[usage->card].contexts) {
            usage->processes[usage->count].pid = process->pid + node->head.pid_offset;
            usage->processes[usage->count++].held = process->shares[usage->card].held;
        }
    }
}

#define USAGE(name, handle) CARD(card, handle); struct usage name = {.card = (unsigned)card}; read_ledger(read_usage, &name)

/* NVML's total has what the driver reserves, which is as on the real card. CUDA's total does not. */
NVML(nvmlDeviceGetMemoryInfo_v2)(nvmlDevice_t handle, nvmlMemory_v2_t *memory)
{
    nvmlMemory_v2_t real = {.version = VERSION(real, 2)};
    USAGE(usage, handle);
    CHECK(memory, INVALID_ARGUMENT);
    CHECK(memory->version == real.version, FUNCTION_NOT_FOUND);
    CHECK(!the_node()->head.unified_memory, NOT_SUPPORTED);
    CAPTURED(nvmlDeviceGetMemoryInfo_v2, (uintptr_t)handle, (uintptr_t)&real);
    uint64_t total = the_node()->head.cards[card].total_memory;
    memory->total = total + real.reserved;
    memory->reserved = real.reserved;
    memory->free = total - usage.used;
    memory->used = usage.used;
    return NVML_SUCCESS;
}

NVML(nvmlDeviceGetMemoryInfo)(nvmlDevice_t handle, nvmlMemory_t *memory)
{
    nvmlMemory_v2_t whole = {.version = VERSION(whole, 2)};
    nvmlReturn_t result = standin_nvmlDeviceGetMemoryInfo_v2(handle, &whole);
    if (result)
        return result;
    REPLY(memory, ((nvmlMemory_t){whole.total, whole.free, whole.used + whole.reserved}));
}

/* Each version's item starts as the first does, and those that are longer go on with the two instance ids. */
static nvmlReturn_t list_processes(nvmlDevice_t handle, unsigned *count, void *items, size_t size, enum stranger kind)
{
    USAGE(usage, handle);
    CHECK(count, INVALID_ARGUMENT);
    unsigned room = *count;
    usage.count = kind == STRANGER_COMPUTE ? usage.count : 0;
    if (kind && kind == the_node()->head.stranger) {
        usage.processes[usage.count].pid = STRANGER_PID;
        usage.processes[usage.count++].held = STRANGER_MEMORY;
    }
    *count = usage.count;
    CHECK(room >= *count && (items || !*count), INSUFFICIENT_SIZE);
    for (unsigned index = 0; index < *count; index++) {
        nvmlProcessDetail_v1_t item;
        memset(&item, 0, sizeof item);
        item.pid = usage.processes[index].pid;
        item.usedGpuMemory = usage.processes[index].held;
        item.gpuInstanceId = item.computeInstanceId = (unsigned)NO_INSTANCE;
        memcpy((char *)items + index * size, &item, size);
    }
    return NVML_SUCCESS;
}

/* Only a stranger draws, and nothing runs under MPS. */
#define LIST(name, type, listed) \
    NVML(name)(nvmlDevice_t handle, unsigned *count, type *items) { return list_processes(handle, count, items, sizeof *items, listed); }
#define LISTS(kind, listed)                                                    \
    LIST(nvmlDeviceGet##kind##RunningProcesses, nvmlProcessInfo_v1_t, listed)  \
    LIST(nvmlDeviceGet##kind##RunningProcesses_v2, nvmlProcessInfo_v2_t, listed) \
    LIST(nvmlDeviceGet##kind##RunningProcesses_v3, nvmlProcessInfo_t, listed)
LISTS(Compute, STRANGER_COMPUTE)
LISTS(Graphics, STRANGER_GRAPHICS)
LISTS(MPSCompute, STRANGER_NONE)

NVML(nvmlDeviceGetRunningProcessDetailList)(nvmlDevice_t handle, nvmlProcessDetailList_t *list)
{
    CARD(card, handle);
    CHECK(list, INVALID_ARGUMENT);
    CHECK(list->version == VERSION(*list, 1), ARGUMENT_VERSION_MISMATCH);
    CHECK(list->mode <= LAST_MODE, INVALID_ARGUMENT);
    return list_processes(handle, &list->numProcArrayEntries, list->procArray, sizeof *list->procArray,
                          list->mode == COMPUTE || list->mode == LAST_MODE ? STRANGER_COMPUTE : list->mode == GRAPHICS ? STRANGER_GRAPHICS : STRANGER_NONE);
}

NVML(nvmlSystemGetProcessName)(unsigned pid, char *name, unsigned room)
{
    const struct node *node = the_node();
    STARTED();
    CHECK(name && room, INVALID_ARGUMENT);
    read_ledger(read_usage, &(struct usage){0}); /* which forgets the dead */
    for (const struct process *process = node->processes; process < node->processes + node->head.process_count; process++)
        if (process->pid && process->pid + node->head.pid_offset == pid)
            return snprintf(name, room, "%s", process->name), NVML_SUCCESS;
    return NVML_ERROR_NOT_FOUND;
}
