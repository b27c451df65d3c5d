/* Asking again after a change, and making an object after another has ended: what a cache or a pool can get wrong. */
#include "limit.h"

enum { NON_BLOCKING = 1, DISABLE_TIMING = 2, WRITE_COMBINED = 4, LAZY_PEER_ACCESS = 1 };

#define AS_IT_IS(now, due, what) \
    DEMAND((now) == (due), "a query gives what is so now", "it gives %#" PRIx64 " for " what ", which is %#" PRIx64, (uint64_t)(now), (uint64_t)(due))
#define AS_ASKED(got, asked, what) \
    DEMAND((got) == (asked), "a new object is as it was asked for", what " is %d, and %d was asked for", (int)(got), (int)(asked))

static void kernel_attribute(void)
{
    const CUfunction_attribute most = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    int usual = 0, now = 0;
    start();
    CUfunction changed = new_spinner();
    OK(cuFuncGetAttribute(&usual, most, changed));
    for (int size = 1024; size <= 2048; size *= 2) {
        OK(cuFuncSetAttribute(changed, most, size));
        OK(cuFuncGetAttribute(&now, most, changed));
        AS_IT_IS(now, size, "a kernel's dynamic shared memory");
    }
    OK(cuFuncGetAttribute(&now, most, new_spinner()));
    AS_IT_IS(now, usual, "another kernel's dynamic shared memory");
}

static void cache_setting(void)
{
    CUfunc_cache usual, now;
    start();
    OK(cuCtxGetCacheConfig(&usual));
    OK(cuCtxSetCacheConfig(CU_FUNC_CACHE_PREFER_L1));
    OK(cuCtxGetCacheConfig(&now));
    OK(cuCtxSetCacheConfig(usual));
    OK(cuCtxGetCacheConfig(&now));
    AS_IT_IS(now, usual, "the cache's setting");
}

static void pool_attribute(void)
{
    start();
    CUmemoryPool pool = new_pool();
    for (uint64_t kept = MIB, now = 0; kept <= 2 * MIB; kept += MIB) {
        OK(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept));
        OK(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &now));
        AS_IT_IS(now, kept, "a pool's release threshold");
    }
    OK(cuMemPoolDestroy(pool));
}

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

/* Other programs may use the device too, so the answers are only held to what the driver gave for each call. */
static void used_memory(void)
{
    CUdeviceptr memory[2];
    start();
    for (int round = 0; round < 2; round++) {
        OK(cuMemAlloc_v2(&memory[round], 4 * MIB));
        OK(cuMemGetInfo_v2(&(size_t){0}, &(size_t){0}));
        OK(NVML(nvmlDeviceGetMemoryInfo)(card_of(0), &(nvmlMemory_t){0}));
    }
    OK(cuMemFree_v2(memory[0]));
    OK(cuMemFree_v2(memory[1]));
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

static void expect_current(CUcontext due, const char *after)
{
    CUcontext now = NULL;
    OK(cuCtxGetCurrent(&now));
    DEMAND(now == due, "a query gives what is so now", "after %s, cuCtxGetCurrent gives %s", after, now ? "a context that is not current" : "none");
}

static void current_context(void)
{
    CUcontext primary = start(), popped;
    expect_current(primary, "cuCtxSetCurrent");
    OK(cuCtxPopCurrent_v2(&popped));
    expect_current(NULL, "cuCtxPopCurrent");
    OK(cuCtxPushCurrent_v2(primary));
    expect_current(primary, "cuCtxPushCurrent");
    OK(cuCtxPopCurrent_v2(&popped));
    OK(cuCtxSetCurrent(primary));
    expect_current(primary, "cuCtxSetCurrent");
    allocate_and_free();
}

static void events(void)
{
    CUevent pair[2];
    start();
    for (int round = 0; round < 3; round++) {
        unsigned flags = round % 2 ? 0 : DISABLE_TIMING;
        for (int index = 0; index < 2; index++) {
            OK(cuEventCreate(&pair[index], flags));
            OK(cuEventRecord(pair[index], NULL));
        }
        OK(cuEventSynchronize(pair[1]));
        CUresult timed = cuEventElapsedTime(&(float){0}, pair[0], pair[1]);
        DEMAND(!timed == !flags, "a new object is as it was asked for", "events that were made %s timing %s be timed",
               flags ? "without" : "with", flags ? "can" : "cannot");
        OK(cuEventDestroy_v2(pair[0]));
        OK(cuEventDestroy_v2(pair[1]));
    }
}

static void streams(void)
{
    int least = 0, greatest = 0;
    start();
    OK(cuCtxGetStreamPriorityRange(&least, &greatest));
    /* Each differs from the one before in one thing. */
    for (int round = 0; round < 5; round++) {
        int asked = round == 1 || round == 2 ? greatest : least, priority = 0;
        unsigned flags = round == 2 || round == 3 ? NON_BLOCKING : 0, given = 0;
        CUstream stream;
        OK(cuStreamCreateWithPriority(&stream, flags, asked));
        OK(cuStreamGetFlags(stream, &given));
        OK(cuStreamGetPriority(stream, &priority));
        AS_ASKED(given, flags, "a stream's flags");
        AS_ASKED(priority, asked, "a stream's priority");
        OK(cuStreamDestroy_v2(stream));
    }
}

static void pinned(void)
{
    start();
    for (int round = 0; round < 3; round++) {
        unsigned flags = round % 2 ? WRITE_COMBINED : 0, given = 0;
        void *memory;
        OK(cuMemHostAlloc(&memory, MIB, flags));
        OK(cuMemHostGetFlags(&given, memory));
        AS_ASKED(given & WRITE_COMBINED, flags, "pinned memory's flag for write-combining");
        OK(cuMemFreeHost(memory));
    }
}

/* The driver may give an ended module's handle to the next, and the program may keep both images in one buffer. */
static void modules(void)
{
    static char image[sizeof ADD_PTX + sizeof SPIN_PTX];
    const char *images[] = {ADD_PTX, SPIN_PTX}, *names[] = {KERNEL_NAME, SPINNER_NAME};
    start();
    for (int round = 0; round < 2; round++) {
        CUmodule module;
        CUfunction kernel;
        OK(cuModuleLoadData(&module, strcpy(image, images[round])));
        CUresult own = cuModuleGetFunction(&kernel, module, names[round]), other = cuModuleGetFunction(&kernel, module, names[!round]);
        DEMAND(!own && other == CUDA_ERROR_NOT_FOUND, "a module has its own image's kernels, and no others",
               "asking for its own gives %d, and for the other image's %d", own, other);
        OK(cuModuleUnload(module));
    }
}

struct offer {
    CUipcMemHandle handle;
    uint64_t value;
};

static void read_offered(void *data)
{
    struct offer *offer = data;
    CUdeviceptr memory = 0;
    uint64_t found = 0;
    start();
    OK(cuIpcOpenMemHandle_v2(&memory, offer->handle, LAZY_PEER_ACCESS));
    OK(cuMemcpyDtoH_v2(&found, memory, sizeof found));
    DEMAND(found == offer->value, "a process reads what another has shared", "it reads %" PRIu64 ", not %" PRIu64, found, offer->value);
    OK(cuIpcCloseMemHandle(memory));
}

static void shareable(void)
{
    CUdeviceptr memory;
    start();
    OK(cuMemAlloc_v2(&memory, 2 * MIB));
    CUresult result = cuIpcGetMemHandle(&(CUipcMemHandle){0}, memory);
    DEMAND(!result, "cuIpcGetMemHandle gives a handle for it", "it returns %d", result);
    OK(cuMemFree_v2(memory));
}

/* Each allocation is opened twice, and the second may have the first one's address. */
static void shared_memory(void)
{
    struct probe_actor *reader = probe_actor(PROBE_AFRESH);
    struct offer offer = {0};
    start();
    for (int round = 0; round < 2; round++) {
        CUdeviceptr memory;
        OK(cuMemAlloc_v2(&memory, 2 * MIB));
        int is_offered = !cuIpcGetMemHandle(&offer.handle, memory); /* the step `shareable` judges that */
        for (int turn = 0; is_offered && turn < 2; turn++) {
            offer.value++;
            OK(cuMemcpyHtoD_v2(memory, &offer.value, sizeof offer.value));
            OK(cuCtxSynchronize());
            ON(reader, read_offered, offer);
        }
        OK(cuMemFree_v2(memory));
    }
}

static void read_both(void *data)
{
    struct offer *offers = data;
    CUdeviceptr first = 0;
    start();
    OK(cuIpcOpenMemHandle_v2(&first, offers[0].handle, LAZY_PEER_ACCESS));
    read_offered(&offers[1]);
    read_offered(&offers[0]);
    OK(cuIpcCloseMemHandle(first));
}

static void two_at_once(void)
{
    struct probe_actor *reader = probe_actor(PROBE_AFRESH);
    struct offer offers[2] = {{.value = 1}, {.value = 2}};
    CUdeviceptr memory[2];
    int are_offered = 1;
    start();
    for (int index = 0; index < 2; index++) {
        OK(cuMemAlloc_v2(&memory[index], 2 * MIB));
        OK(cuMemcpyHtoD_v2(memory[index], &offers[index].value, sizeof(uint64_t)));
        are_offered &= !cuIpcGetMemHandle(&offers[index].handle, memory[index]);
    }
    OK(cuCtxSynchronize());
    if (are_offered)
        ON(reader, read_both, offers);
    OK(cuMemFree_v2(memory[0]));
    OK(cuMemFree_v2(memory[1]));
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

/* The entries of each version have another size. As in `used_memory`, each answer is held to the driver's. */
static void process_lists(void)
{
    struct probe_actor *other = probe_actor(PROBE_AFRESH);
    join(NULL);
    ON(other, join, other);
    list_processes("nvmlDeviceGetComputeRunningProcesses");
    list_processes("nvmlDeviceGetComputeRunningProcesses_v2");
    list_processes("nvmlDeviceGetComputeRunningProcesses_v3");
}

STEPS({"kernel-attribute", kernel_attribute}, {"cache-setting", cache_setting}, {"pool-attribute", pool_attribute},
      {"used-memory", used_memory}, {"whole-card", whole_card}, {"current-context", current_context},
      {"events", events}, {"streams", streams}, {"pinned", pinned}, {"modules", modules},
      {"shareable", shareable}, {"shared-memory", shared_memory}, {"two-at-once", two_at_once}, {"process-lists", process_lists})
