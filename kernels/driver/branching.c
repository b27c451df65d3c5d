/* Steps whose next call, or whose check, depends on an answer. */
#include "limit.h"

/* CUDA's number for a device need not be NVML's. */
static nvmlDevice_t card_of(CUdevice device)
{
    char bus[32];
    nvmlDevice_t card;
    OK(cuDeviceGetPCIBusId(bus, sizeof bus, device));
    OK(NVML(nvmlInit_v2)());
    OK(NVML(nvmlDeviceGetHandleByPciBusId_v2)(bus, &card));
    return card;
}

/* The driver refuses this. A hook that oversubscribes the card grants it, and must still show sums that can be. */
static void whole_card(void)
{
    CUdeviceptr memory;
    size_t total = 0;
    if (probe_on_gpu())
        probe_skip("a real card is never oversubscribed");
    start();
    OK(cuDeviceTotalMem_v2(&total, 0));
    CUresult refused = cuMemAlloc_v2(&memory, total + 2 * MIB);
    OK(cuMemGetInfo_v2(&(size_t){0}, &(size_t){0}));
    OK(NVML(nvmlDeviceGetMemoryInfo)(card_of(0), &(nvmlMemory_t){0}));
    OK(NVML(nvmlDeviceGetMemoryInfo_v2)(card_of(0), &(nvmlMemory_v2_t){.version = sizeof(nvmlMemory_v2_t) | 2 << 24}));
    if (!refused)
        OK(cuMemFree_v2(memory));
}

/* The event is seen to be complete, and is then recorded again in each way that there is. */
static void query_again(void)
{
    CUstream stream;
    CUevent event;
    start();
    CUfunction spinner = new_spinner();
    OK(cuStreamCreate(&stream, 1));
    OK(cuEventCreate(&event, 0));
    for (int way = 0; way < 4; way++) {
        launch_spinner(spinner, stream);
        OK(way == 0 ? cuEventRecord(event, stream) : way == 1 ? cuEventRecordWithFlags(event, stream, 0)
           : way == 2 ? cuEventRecord_ptsz(event, stream) : cuEventRecordWithFlags_ptsz(event, stream, 0));
        DEMAND(cuEventQuery(event) || !cuStreamQuery(stream), "an event stands for the work before its latest record, by any function",
               "cuEventQuery says that it is complete, while that work goes on");
        OK(cuEventSynchronize(event));
        OK(cuEventQuery(event));
    }
}

static void join(void *unused)
{
    (void)unused;
    start();
    allocate_and_free();
}

typedef nvmlReturn_t (*lister)(nvmlDevice_t, unsigned *, void *);

/* As pynvml does, it asks with no room, and then with as much as it is told. On a GPU other processes come meanwhile. */
static void list_processes(const char *function)
{
    static nvmlProcessInfo_t processes[1024];
    nvmlDevice_t card = card_of(0);
    unsigned count = 0;
    nvmlReturn_t result = ((lister)of_nvml(function))(card, &count, NULL);
    for (int tries = 0; result == NVML_ERROR_INSUFFICIENT_SIZE && count <= COUNT_OF(processes) && tries < 20; tries++)
        result = ((lister)of_nvml(function))(card, &count, processes);
    if (result)
        probe_explain(NULL, function);
    DEMAND(!result, "a list fits in the room that the call before has asked for", "%s gives %d, and a count of %u", function, result, count);
}

/* The entries of each version have another size. Each answer is held to the driver's. */
static void process_lists(void)
{
    struct probe_actor *other = probe_actor(PROBE_AFRESH);
    join(NULL);
    ON(other, join, other);
    list_processes("nvmlDeviceGetComputeRunningProcesses");
    list_processes("nvmlDeviceGetComputeRunningProcesses_v2");
    list_processes("nvmlDeviceGetComputeRunningProcesses_v3");
}

STEPS({"whole-card", whole_card}, {"query-again", query_again}, {"process-lists", process_lists})
