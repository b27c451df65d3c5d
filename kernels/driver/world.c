/* What a hook must leave as it was: a thread's state after each call, and the process's resources after many. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "everyday.h"

enum { WARM_ROUNDS = 20, ROUNDS = 40, FEW_WINDOWS = 3, MANY_WINDOWS = 20, LONG_NAME = 6000 };

static struct state {
    CUcontext context;
    CUstreamCaptureMode mode;
    sigset_t blocked;
} expected;

static struct state state_now(void)
{
    struct state state = {.mode = CU_STREAM_CAPTURE_MODE_RELAXED};
    OK(cuCtxGetCurrent(&state.context));
    OK(cuThreadExchangeStreamCaptureMode(&state.mode));
    OK(cuThreadExchangeStreamCaptureMode(&(CUstreamCaptureMode){state.mode}));
    pthread_sigmask(SIG_BLOCK, NULL, &state.blocked);
    return state;
}

static void check_state(const char *function)
{
    struct state now = state_now();
    const char *changed = now.context != expected.context ? "current context" : now.mode != expected.mode ? "capture mode"
                          : memcmp(&now.blocked, &expected.blocked, sizeof(long)) ? "blocked signals" : NULL;
    if (changed)
        probe_explain(NULL, function);
    DEMAND(!changed, "a call leaves the thread's state alone", "%s has changed its %s", function, changed);
}

static void watch(void (*calls)(void))
{
    expected = state_now();
    after_each = check_state;
    calls();
    after_each = NULL;
}

static void in_own_context(void)
{
    CUcontext primary = start(), own, popped, below;
    CUresult made = cuCtxCreate_v2(&own, 0, 0);
    if (made == CUDA_ERROR_OUT_OF_MEMORY)
        probe_skip("there is no room for a second context");
    OK(made);
    watch(everyday_calls);
    OK(cuCtxPopCurrent_v2(&popped));
    OK(cuCtxGetCurrent(&below));
    DEMAND(popped == own && below == primary, "the stack of contexts is as the program left it", "cuCtxPopCurrent or cuCtxGetCurrent gives another context");
    OK(cuCtxDestroy_v2(own));
}

static void in_thread_local_mode(void)
{
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
    start();
    OK(cuThreadExchangeStreamCaptureMode(&mode));
    watch(everyday_calls);
    OK(cuThreadExchangeStreamCaptureMode(&mode));
}

static void with_no_context(void)
{
    start();
    OK(cuCtxSetCurrent(NULL));
    watch(ask_about_device);
}

static void first_call(void)
{
    CUcontext context = NULL;
    OK(cuInit(0));
    OK(cuCtxGetCurrent(&context));
    DEMAND(!context, "cuInit leaves no context current", "one is");
}

static void batch_agrees(CUdeviceptr address, const char *what)
{
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                   CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_RANGE_SIZE, CU_POINTER_ATTRIBUTE_CONTEXT};
    const char *names[] = {"MEMORY_TYPE", "IS_MANAGED", "DEVICE_ORDINAL", "DEVICE_POINTER", "RANGE_SIZE", "CONTEXT"};
    uint64_t together[COUNT_OF(asked)] = {0};
    void *places[COUNT_OF(asked)];
    for (unsigned index = 0; index < COUNT_OF(asked); index++)
        places[index] = &together[index];
    OK(cuPointerGetAttributes(COUNT_OF(asked), asked, places, address));
    for (unsigned index = 0; index < COUNT_OF(asked); index++) {
        uint64_t alone = 0;
        OK(cuPointerGetAttribute(&alone, asked[index], address));
        DEMAND(alone == together[index], "a pointer's attribute is the same by both queries",
               "for %s, CU_POINTER_ATTRIBUTE_%s is %#" PRIx64 " alone and %#" PRIx64 " among others", what, names[index], alone, together[index]);
    }
}

static void pointer_queries(void)
{
    CUdeviceptr memory;
    void *pinned;
    start();
    OK(cuMemAlloc_v2(&memory, MIB));
    OK(cuMemAllocHost_v2(&pinned, MIB));
    batch_agrees(memory + 64, "device memory");
    batch_agrees((CUdeviceptr)pinned, "pinned memory");
    OK(cuMemFreeHost(pinned));
    OK(cuMemFree_v2(memory));
}

static void managed_queries(void)
{
    CUdeviceptr memory;
    start();
    OK(cuMemAllocManaged(&memory, MIB, 1));
    batch_agrees(memory, "managed memory");
    OK(cuMemFree_v2(memory));
}

/* Templates give names of thousands of characters. */
static void long_name(void)
{
    static char name[LONG_NAME + 1], ptx[LONG_NAME + 128];
    CUmodule module;
    CUfunction kernel;
    memset(name, 'k', LONG_NAME);
    snprintf(ptx, sizeof ptx, ".version 6.3\n.target sm_52\n.address_size 64\n.visible .entry %s() { ret; }\n", name);
    start();
    OK(cuModuleLoadData(&module, ptx));
    OK(cuModuleGetFunction(&kernel, module, name));
    OK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
    OK(cuCtxSynchronize());
    OK(cuModuleUnload(module));
}

static long entries_in(const char *folder)
{
    long count = 0;
    DIR *listing = opendir(folder);
    EXPECT(listing);
    while (readdir(listing))
        count++;
    closedir(listing);
    return count;
}

static long descriptors_now(void) { return entries_in("/proc/self/fd"); }
static long threads_now(void) { return entries_in("/proc/self/task"); }
static long device_bytes_now(void) { return (long)probe_used_memory(); }
static long heap_now(void) { return (long)probe_heap(); }
static long objects_now(void) { return (long)probe_objects(); }

/* The program itself opens no file and starts no thread, so the call that does is the one that leaks. */
static long (*watched)(void), last_seen;

static void blame_growth(const char *function)
{
    if (watched() > last_seen)
        probe_explain(NULL, function);
    last_seen = watched();
}

/* A cache or a pool stops growing, so only what grows in every window is a leak. */
static void leaks(long (*measure)(void), long allowed, int windows, const char *what)
{
    long least = LONG_MAX;
    if (probe_on_gpu())
        probe_skip("a real driver's own resources cannot be told from the hook's");
    start();
    after_each = NULL;
    for (int round = 0; round < WARM_ROUNDS; round++)
        everyday_calls();
    for (int window = 0; window < windows && least > allowed; window++) {
        long before = measure();
        for (int round = 0; round < ROUNDS; round++)
            everyday_calls();
        long grown = measure() - before;
        least = grown < least ? grown : least;
    }
    if (least > allowed && (measure == descriptors_now || measure == threads_now)) {
        watched = measure, last_seen = measure(), after_each = blame_growth;
        everyday_calls();
    }
    if (least > allowed)
        probe_explain(NULL, "");
    DEMAND(least <= allowed, "a program that frees what it makes does not grow", "it gains %ld %s in every %d rounds of everyday calls",
           least, what, ROUNDS);
}

static void descriptors(void) { leaks(descriptors_now, 2, FEW_WINDOWS, "open descriptors"); }
static void threads(void) { leaks(threads_now, 2, FEW_WINDOWS, "threads"); }
static void device_memory(void) { leaks(device_bytes_now, 0, FEW_WINDOWS, "bytes of the device"); }
static void objects(void) { leaks(objects_now, 2, FEW_WINDOWS, "of the driver's objects, such as events or streams,"); }
static void host_memory(void) { leaks(heap_now, ROUNDS * 512, FEW_WINDOWS, "bytes of the heap"); }
/* What a thread frees stays in malloc's cache for that thread, and counts as used. One that seldom runs fills its cache slowly. */
static void small_records(void) { leaks(heap_now, ROUNDS * 8, MANY_WINDOWS, "bytes of the heap"); }

/* A file that has been read to its end is of no more use. */
static void spent_files(void)
{
    start();
    everyday_calls();
    for (int file = STDERR_FILENO + 1; file < 256; file++) {
        struct stat status;
        char link[32], path[256] = "";
        if (fstat(file, &status) || !S_ISREG(status.st_mode) || !status.st_size || (fcntl(file, F_GETFL) & O_ACCMODE) != O_RDONLY)
            continue;
        snprintf(link, sizeof link, "/proc/self/fd/%d", file);
        DEMAND(readlink(link, path, sizeof path - 1) < 0 || lseek(file, 0, SEEK_CUR) < status.st_size,
               "a file that has been read is closed", "%s is still open", path);
    }
}

STEPS({"spent-files", spent_files}, {"own-context", in_own_context}, {"capture-mode", in_thread_local_mode}, {"no-context", with_no_context}, {"first-call", first_call},
      {"pointers", pointer_queries}, {"managed-pointers", managed_queries}, {"long-name", long_name}, {"descriptors", descriptors},
      {"threads", threads}, {"device-memory", device_memory}, {"objects", objects}, {"host-memory", host_memory}, {"small-records", small_records})
