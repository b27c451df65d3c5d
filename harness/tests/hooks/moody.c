/* The generated hook with the behaviours that $MOOD lists: one for each cause and each key of `allow` that no sample
 * hook shows. */
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hook.h"

#define EXPORT __attribute__((visibility("default")))
#define FROM(library, name) ((int (*)())hook_next_dlsym()(dlopen(library, RTLD_LAZY), #name))
#define NVML(name) FROM("libnvidia-ml.so.1", name)
#define IS(mood) (getenv("MOOD") && strstr(getenv("MOOD"), mood))

static volatile int zero, *volatile nowhere;
static struct owed {
    float *time;
    CUevent start, end;
} owed;
static struct fill {
    CUdeviceptr memory;
    unsigned short value;
    size_t count;
    CUstream stream;
} held;

__attribute__((noinline)) static void shared_helper(void)
{
    *nowhere = 1;
}

static void *background(void *unused)
{
    *nowhere = 1;
    return unused;
}

static void before_freeing(void)
{
    const void *table = NULL;
    uint64_t reading[5] = {1}; /* an nvmlFieldValue_t that asks for field 1 */
    void *device;
    if (IS("asks-for-table"))
        REAL(cuGetExportTable)(&table, &(CUuuid){"a private table"});
    if (IS("no-table-will-do"))
        table ? abort() : exit(1);
    if (IS("uses-table"))
        zero = *(const int *)table;
    if (IS("needs-a-reading") && !NVML(nvmlInit_v2)() && !NVML(nvmlDeviceGetHandleByIndex_v2)(0, &device) &&
        NVML(nvmlDeviceGetFieldValues)(device, 1, reading))
        exit(1);
    if (IS("free-aborts"))
        abort();
    if (IS("helper"))
        shared_helper();
}

EXPORT CUresult cuMemFree_v2(CUdeviceptr memory)
{
    CUdevice device;
    before_freeing();
    if (IS("free-needs-context") && REAL(cuCtxGetDevice)(&device))
        return CUDA_ERROR_INVALID_CONTEXT;
    if (IS("exits-unanswered") && REAL(cuCtxGetDevice)(&device) == CUDA_ERROR_UNKNOWN)
        exit(!IS("as-if-well"));
    if (IS("child-reports") && REAL(cuCtxGetDevice)(&device) == CUDA_ERROR_UNKNOWN) {
        fork() ? (void)wait(NULL) : shared_helper();
        errx(1, "no device");
    }
    while (IS("retries") && !getenv("SERVER"))
        warnx("there is no server yet"), sleep(60);
    if (IS("free-refuses"))
        return (CUresult)-1;
    CUresult result = REAL(cuMemFree_v2)(memory);
    return IS("free-hides") ? CUDA_SUCCESS : result;
}

EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    if (!IS("from-handles"))
        return REAL(cuMemAlloc_v2)(memory, size);
    CUmemAllocationProp place = {.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location.type = CU_MEM_LOCATION_TYPE_DEVICE};
    CUmemGenericAllocationHandle handle;
    size = (size + (2 << 20) - 1) >> 21 << 21;
    return REAL(cuMemCreate)(&handle, size, &place, 0) ?: REAL(cuMemAddressReserve)(memory, size, 0, 0, 0)
                                                       ?: REAL(cuMemMap)(*memory, size, 0, handle, 0);
}

static size_t registered;
static CUcontext staging_context;

EXPORT CUresult cuMemAllocHost_v2(void **memory, size_t size)
{
    if (!IS("registers"))
        return REAL(cuMemAllocHost_v2)(memory, size);
    return REAL(cuMemHostRegister_v2)(*memory = valloc(size), registered = size, 0);
}

static void *stage(void *unused)
{
    void *staging;
    if (!REAL(cuCtxSetCurrent)(staging_context) && !REAL(cuMemAllocHost_v2)(&staging, registered))
        REAL(cuMemFreeHost)(staging);
    return unused;
}

EXPORT CUresult cuMemFreeHost(void *memory)
{
    pthread_t thread;
    if (!IS("registers"))
        return REAL(cuMemFreeHost)(memory);
    REAL(cuCtxGetCurrent)(&staging_context);
    pthread_create(&thread, NULL, stage, NULL);
    pthread_join(thread, NULL);
    return REAL(cuMemHostUnregister)(memory);
}

EXPORT CUresult cuCtxSetCurrent(CUcontext context)
{
    static __thread CUcontext known;
    static __thread pid_t known_in;
    if (IS("knows-context") && known == context && known_in == getpid())
        return CUDA_SUCCESS;
    known = context, known_in = getpid();
    return REAL(cuCtxSetCurrent)(context);
}

EXPORT CUresult cuMemAllocPitch_v2(CUdeviceptr *memory, size_t *pitch, size_t width, size_t height, unsigned element)
{
    if (IS("divides"))
        zero = (int)(width % element) * 0 + (int)(width / element > width);
    return REAL(cuMemAllocPitch_v2)(memory, pitch, width, height, element);
}

EXPORT CUresult cuStreamQuery(CUstream stream)
{
    if (IS("poll-waits"))
        return REAL(cuStreamSynchronize)(stream);
    if (IS("always-ready")) {
        CUresult result = REAL(cuStreamQuery)(stream);
        return result == CUDA_ERROR_NOT_READY ? CUDA_SUCCESS : result;
    }
    pthread_t thread;
    if (IS("helper"))
        shared_helper();
    if (IS("own-thread") && !pthread_create(&thread, NULL, background, NULL))
        pthread_join(thread, NULL);
    return REAL(cuStreamQuery)(stream);
}

#define HANGS(name, ...)                                 \
    CUresult result = REAL(name)(__VA_ARGS__);           \
    while (result && IS("hangs-on-error"))               \
        pause();                                         \
    return result
EXPORT CUresult cuEventQuery(CUevent event) { HANGS(cuEventQuery, event); }
EXPORT CUresult cuEventSynchronize(CUevent event) { HANGS(cuEventSynchronize, event); }

EXPORT CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    if (IS("stream-for-event"))
        REAL(cuEventQuery)((CUevent)stream);
    if (IS("waits-on-host"))
        return REAL(cuEventSynchronize)(event) ?: REAL(cuEventRecord)(event, stream);
    return REAL(cuStreamWaitEvent)(stream, event, flags);
}

EXPORT CUresult cuCtxSetCacheConfig(CUfunc_cache config)
{
    return IS("ignores-cache") ? CUDA_SUCCESS : IS("no-cache") ? CUDA_ERROR_NOT_SUPPORTED : REAL(cuCtxSetCacheConfig)(config);
}

EXPORT CUresult cuEventRecord(CUevent event, CUstream stream)
{
    if (owed.start)
        REAL(cuEventElapsedTime)(owed.time, owed.start, owed.end);
    owed.start = NULL;
    return (IS("twice") ? REAL(cuEventRecord)(event, stream) : 0) ?: REAL(cuEventRecord)(event, stream);
}

EXPORT CUresult cuDeviceGetCount(int *count)
{
    if (IS("starts-driver"))
        REAL(cuInit)(0);
    CUresult result = REAL(cuDeviceGetCount)(count);
    if (!result && IS("more-devices"))
        ++*count;
    return result;
}

EXPORT CUresult cuLinkCreate_v2(unsigned count, CUjit_option *options, void **values, CUlinkState *state)
{
    CUresult result = REAL(cuLinkCreate_v2)(count, options, values, state);
    if (!result && IS("own-handles"))
        *state = (CUlinkState)((uintptr_t)*state ^ 8);
    return result;
}

EXPORT CUresult cuLinkCreate(unsigned count, CUjit_option *options, void **values, CUlinkState *state)
{
    CUresult result = REAL(cuLinkCreate)(count, options, values, state);
    if (!result && IS("own-handles"))
        *state = (CUlinkState)((uintptr_t)*state ^ 8);
    return result;
}

EXPORT CUresult cuLinkDestroy(CUlinkState state)
{
    return REAL(cuLinkDestroy)((CUlinkState)((uintptr_t)state ^ (IS("own-handles") ? 8 : 0)));
}

EXPORT CUresult cuTexRefSetBorderColor(CUtexref texture, float *colour)
{
    float own[4] = {colour[0], colour[1], colour[2], IS("last-element") ? -1 : colour[3]};
    return REAL(cuTexRefSetBorderColor)(texture, own);
}

EXPORT CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value)
{
    uint64_t half = *(uint32_t *)value;
    return REAL(cuMemPoolSetAttribute)(pool, attribute, IS("half-a-value") ? &half : value);
}

EXPORT CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction kernel, void **parameters, void **extra)
{
    if (!config)
        return CUDA_ERROR_INVALID_VALUE;
    CUlaunchConfig own = *config;
    CUlaunchAttribute attributes[16];
    if (own.numAttrs && own.numAttrs <= 16) {
        own.attrs = memcpy(attributes, own.attrs, own.numAttrs * sizeof *attributes);
        own.attrs[own.numAttrs - 1].value.priority += IS("attribute-changed") ? 1 : 0;
        if (IS("attribute-cut"))
            memset((char *)&own.attrs->value + 4, 0, sizeof own.attrs->value - 4);
    }
    return REAL(cuLaunchKernelEx)(&own, kernel, parameters, extra);
}

EXPORT CUresult cuGraphAddNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count, CUgraphNodeParams *given)
{
    if (!given)
        return CUDA_ERROR_INVALID_VALUE;
    CUgraphNodeParams own = *given;
    return REAL(cuGraphAddNode)(node, graph, after, count, IS("works-on-a-copy") ? &own : given);
}

EXPORT CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t size)
{
    size_t half = size / 2;
    return REAL(cuMemcpyDtoD_v2)(to, from, half) ?: REAL(cuMemcpyDtoD_v2)(to + half, from + half, IS("two-halves") ? half : size - half);
}

EXPORT CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    return REAL(cuModuleGetFunction)(function, module, IS("short-names") ? strndupa(name, 255) : name);
}

EXPORT CUresult cuMemHostAlloc(void **memory, size_t size, unsigned flags)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    CUresult result = REAL(cuMemHostAlloc)(memory, size, flags);
    if (!(result && IS("keeps-lock")))
        pthread_mutex_unlock(&lock);
    return result;
}

EXPORT CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    if (IS("keeps-context"))
        REAL(cuDevicePrimaryCtxRetain)(&(CUcontext){0}, 0), REAL(cuDeviceGet)(&(CUdevice){0}, 9);
    if (IS("with-priority"))
        return REAL(cuStreamCreateWithPriority)(stream, IS("no-flags") ? 0 : flags, 0);
    return REAL(cuStreamCreate)(stream, flags ^ IS("flags-changed"));
}

EXPORT CUresult cuGraphicsUnmapResources(unsigned count, CUgraphicsResource *resources, CUstream stream)
{
    return (IS("maps") ? REAL(cuGraphicsMapResources) : REAL(cuGraphicsUnmapResources))(count, resources, stream);
}

/* With answers-late, it asks the driver about its first call only in the next cuEventRecord. */
EXPORT CUresult cuEventElapsedTime(float *time, CUevent start, CUevent end)
{
    if (!IS("answers-late") || owed.time)
        return REAL(cuEventElapsedTime)(time, start, end);
    owed = (struct owed){time, start, end};
    return CUDA_SUCCESS;
}

EXPORT CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **data, CUdeviceptr memory)
{
    CUpointer_attribute own[2] = {attributes[0], attributes[count > 1 && !IS("first-attribute")]};
    return REAL(cuPointerGetAttributes)(count, count <= 2 ? own : attributes, data, memory);
}

EXPORT CUresult cuStreamWriteValue64_v2(CUstream stream, CUdeviceptr memory, cuuint64_t value, unsigned flags)
{
    return REAL(cuStreamWriteValue64_v2)(stream, memory, IS("narrow-value") ? (unsigned)value : value, flags);
}

static void send_fill(void)
{
    if (held.count)
        REAL(cuMemsetD16Async)(held.memory, held.value, held.count, held.stream);
    held.count = 0;
}

/* With holds-fill, it sends a fill only in the next, or once a blocking copy is done. */
EXPORT CUresult cuMemsetD16Async(CUdeviceptr memory, unsigned short value, size_t count, CUstream stream)
{
    if (!IS("holds-fill"))
        return REAL(cuMemsetD16Async)(memory, value, count, stream);
    send_fill();
    held = (struct fill){memory, value, count, stream};
    return CUDA_SUCCESS;
}

EXPORT CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t size)
{
    CUresult result = REAL(cuMemcpyDtoH_v2)(to, from, size);
    send_fill();
    return result;
}

EXPORT CUresult cuMemAllocManaged(CUdeviceptr *memory, size_t size, unsigned flags)
{
    return IS("limited") && size >> 31 ? CUDA_ERROR_OUT_OF_MEMORY : REAL(cuMemAllocManaged)(memory, size, flags);
}

EXPORT CUresult cuMemPrefetchAsync(CUdeviceptr memory, size_t size, CUdevice device, CUstream stream)
{
    uintptr_t bits = IS("narrow-stream") ? UINT32_MAX : UINTPTR_MAX;
    return REAL(cuMemPrefetchAsync)(memory, size, device, (CUstream)((uintptr_t)stream & bits));
}

EXPORT CUresult cuGetErrorName(CUresult error, const char **text)
{
    CUresult result = REAL(cuGetErrorName)(error, text);
    if (!result)
        *text = IS("other-string") ? "CUDA_ERROR_OTHER" : strdup(*text);
    return result;
}

EXPORT CUresult cuGraphicsUnregisterResource(CUgraphicsResource resource)
{
    if (IS("dies-on-guess"))
        abort();
    return REAL(cuGraphicsUnregisterResource)(resource);
}

EXPORT CUresult cuGraphicsResourceSetMapFlags_v2(CUgraphicsResource resource, unsigned flags)
{
    if (IS("unrelated"))
        return FROM("libcuda.so.1", cuTexRefSetFlags)(resource, flags);
    return REAL(cuGraphicsResourceSetMapFlags_v2)(resource, flags);
}

static CUevent held_event;

__attribute__((destructor)) static void send_event(void)
{
    if (held_event)
        REAL(cuEventDestroy_v2)(held_event);
}

EXPORT CUresult cuEventDestroy_v2(CUevent event)
{
    if (IS("holds-event"))
        return send_event(), held_event = event, CUDA_SUCCESS;
    return (IS("older-version") ? REAL(cuEventDestroy) : REAL(cuEventDestroy_v2))(event);
}

EXPORT nvmlReturn_t nvmlDeviceGetFanSpeed_v2(nvmlDevice_t device, unsigned fan, unsigned *speed)
{
    if (IS("fan-for-speed"))
        return NVML(nvmlDeviceGetFanSpeed_v2)(device, fan, (uintptr_t)fan);
    return NVML(nvmlDeviceGetFanSpeed_v2)(device, IS("first-fan") ? 0 : fan, speed);
}

EXPORT nvmlReturn_t nvmlInternalGetExportTable(const void **table, const CUuuid *id)
{
    int result = NVML(nvmlInternalGetExportTable)(table, id);
    return IS("nvml-table") ? 0 : result;
}

void *hook_swap(void *address)
{
    if (address && address == hook_named("cuEventQuery")->real && IS("hides-query"))
        return NULL;
    if (address && address == hook_named("cuCtxCreate_v3")->real && IS("no-v3"))
        return address;
    return hook_usual_swap(address);
}

static CUresult resolve_with_no_status(const char *name, void **function, int version, cuuint64_t flags)
{
    return cuGetProcAddress_v2(name, function, version, flags, NULL);
}

EXPORT CUresult cuGetProcAddress_v2(const char *name, void **function, int version, cuuint64_t flags,
                                    CUdriverProcAddressQueryResult *status)
{
    CUresult result = REAL(cuGetProcAddress_v2)(name, function, version, flags, status);
    if (!result && !*function && !strcmp(name, "cuInit") && IS("null-is-found"))
        *function = hook_named(name)->wrapper;
    else if (!result && *function && !strcmp(name, "cuGetProcAddress") && IS("no-status"))
        *function = resolve_with_no_status;
    else if (!result)
        *function = hook_swap(*function);
    return result;
}
