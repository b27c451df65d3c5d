/* More objects, more bytes and longer lives than a short program has. A hook with a limit may refuse any memory. */
#include <pthread.h>

#include "common.h"

enum { THOUSANDS = 4200, HUNDREDS = 300, STRIDE = 11, TURNS = 24 };

static int is_granted(CUresult result, const char *function)
{
    DEMAND(!result || result == CUDA_ERROR_OUT_OF_MEMORY, "memory is granted, or refused as out of memory", "%s gives %d", function, result);
    return !result;
}

/* They end in another order than they began in. A slow hook gets fewer. */
static void crowd(unsigned most, int (*make)(uint64_t *), CUresult (*end)(uint64_t))
{
    static uint64_t made[THOUSANDS];
    unsigned count = 0;
    start();
    for (double until = seconds_now() + 2; count < most && seconds_now() < until && make(&made[count]);)
        count++;
    for (unsigned first = 0; first < STRIDE; first++)
        for (unsigned index = first; index < count; index += STRIDE)
            OK(end(made[index]));
}

static int make_memory(uint64_t *made) { return is_granted(cuMemAlloc_v2((CUdeviceptr *)made, 512), "cuMemAlloc_v2"); }
static int make_pinned(uint64_t *made) { return is_granted(cuMemHostAlloc((void **)made, 512, 0), "cuMemHostAlloc"); }
static int make_event(uint64_t *made) { return is_granted(cuEventCreate((CUevent *)made, 0), "cuEventCreate"); }
static int make_stream(uint64_t *made) { return is_granted(cuStreamCreate((CUstream *)made, 0), "cuStreamCreate"); }
static int make_module(uint64_t *made)
{
    if (!is_granted(cuModuleLoadData((CUmodule *)made, ADD_PTX), "cuModuleLoadData"))
        return 0;
    OK(cuModuleGetFunction(&(CUfunction){0}, *(CUmodule *)made, KERNEL_NAME));
    return 1;
}

static CUresult end_memory(uint64_t made) { return cuMemFree_v2(made); }
static CUresult end_pinned(uint64_t made) { return cuMemFreeHost((void *)made); }
static CUresult end_event(uint64_t made) { return cuEventDestroy_v2((CUevent)made); }
static CUresult end_stream(uint64_t made) { return cuStreamDestroy_v2((CUstream)made); }
static CUresult end_module(uint64_t made) { return cuModuleUnload((CUmodule)made); }

static void allocations(void) { crowd(THOUSANDS, make_memory, end_memory); }
static void pinned(void) { crowd(HUNDREDS, make_pinned, end_pinned); }
static void events(void) { crowd(THOUSANDS / 3, make_event, end_event); }
static void streams(void) { crowd(HUNDREDS, make_stream, end_stream); }
static void modules(void) { crowd(HUNDREDS, make_module, end_module); }

/* Each is small enough for 32 bits, and their sum is not. */
static void turnover(void)
{
    CUdeviceptr memory;
    start();
    for (int turn = 0; turn < TURNS && is_granted(cuMemAlloc_v2(&memory, 200 * MIB), "cuMemAlloc_v2"); turn++)
        OK(cuMemFree_v2(memory));
}

struct estate {
    CUdeviceptr memory;
    CUstream stream;
    CUevent event;
    void *pinned;
};

static void *bequeath(void *given)
{
    struct estate *estate = given;
    start();
    OK(cuMemAlloc_v2(&estate->memory, sizeof KERNEL_NAME));
    OK(cuMemHostAlloc(&estate->pinned, sizeof KERNEL_NAME, 0));
    OK(cuStreamCreate(&estate->stream, 0));
    OK(cuMemcpyHtoD_v2(estate->memory, KERNEL_NAME, sizeof KERNEL_NAME));
    OK(cuEventCreate(&estate->event, 0));
    return NULL;
}

static void outlive_their_thread(void)
{
    struct estate estate = {0};
    pthread_t thread;
    start();
    OK(pthread_create(&thread, NULL, bequeath, &estate));
    pthread_join(thread, NULL);
    EXPECT(estate.event);
    OK(cuMemcpyDtoHAsync_v2(estate.pinned, estate.memory, sizeof KERNEL_NAME, estate.stream));
    OK(cuEventRecord(estate.event, estate.stream));
    OK(cuEventSynchronize(estate.event));
    DEMAND(!memcmp(estate.pinned, KERNEL_NAME, sizeof KERNEL_NAME), "memory keeps its data when the thread that made it ends", "it has other data");
    OK(cuEventDestroy_v2(estate.event));
    OK(cuStreamDestroy_v2(estate.stream));
    OK(cuMemFreeHost(estate.pinned));
    OK(cuMemFree_v2(estate.memory));
}

STEPS({"allocations", allocations}, {"pinned", pinned}, {"events", events}, {"streams", streams}, {"modules", modules},
      {"turnover", turnover}, {"outlive", outlive_their_thread})
