// The runtime map: the device, its streams and events, and its kernels.
#include <unistd.h>

#include <cstdio>
#include <initializer_list>

#include "map.h"

// Their header is in a package of its own.
extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();

static void versions()
{
    int driver = 0, runtime = 0, count = 0;
    start();
    OK(cudaDriverGetVersion(&driver));
    OK(cudaRuntimeGetVersion(&runtime));
    OK(cudaGetDeviceCount(&count));
    EXPECT(runtime == CUDART_VERSION && driver / 1000 >= runtime / 1000 && count > 0);
}

static void errors()
{
    start();
    EXPECT(cudaSetDevice(-1) == cudaErrorInvalidDevice);
    EXPECT(cudaPeekAtLastError() == cudaErrorInvalidDevice);
    EXPECT(cudaGetLastError() == cudaErrorInvalidDevice);
    OK(cudaGetLastError());
    EXPECT(!strcmp(cudaGetErrorName(cudaErrorInvalidDevice), "cudaErrorInvalidDevice"));
    EXPECT(strstr(cudaGetErrorString(cudaErrorInvalidDevice), "device"));
}

static void properties()
{
    cudaDeviceProp card;
    cudaChannelFormatDesc format = cudaCreateChannelDesc(32, 0, 0, 0, cudaChannelFormatKindFloat);
    int multiprocessors = 0, chosen = -1, is_peer = 1;
    size_t width = 0, available = 0, total = 0;
    start();
    OK(cudaGetDeviceProperties(&card, 0));
    OK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    OK(cudaChooseDevice(&chosen, &card));
    OK(cudaDeviceGetTexture1DLinearMaxWidth(&width, &format, 0));
    OK(cudaDeviceCanAccessPeer(&is_peer, 0, 0));
    OK(cudaMemGetInfo(&available, &total));
    EXPECT(multiprocessors == card.multiProcessorCount && chosen >= 0 && width && !is_peer && available <= total);
#if CUDART_VERSION >= 13000
    cudaAtomicOperation operation = cudaAtomicOperationIntegerAdd;
    unsigned capabilities = 0;
    OFFERED(cudaDeviceGetHostAtomicCapabilities(&capabilities, &operation, 1, 0));
#endif
}

static void bus_id()
{
    char id[32];
    int device = -1;
    start();
    OK(cudaDeviceGetPCIBusId(id, sizeof id, 0));
    OK(cudaDeviceGetByPCIBusId(&device, id));
    EXPECT(device == 0);
}

static void choice()
{
    int device = 0;
    unsigned flags = 0;
    start();
    OK(cudaSetValidDevices(&device, 1));
    OK(cudaInitDevice(0, 0, 0));
    OK(cudaSetDevice(0));
    OK(cudaSetDeviceFlags(cudaDeviceScheduleYield));
    OK(cudaGetDeviceFlags(&flags));
    OK(cudaSetDeviceFlags(cudaDeviceScheduleAuto));
    OK(cudaGetDevice(&device));
    EXPECT(device == 0 && (flags & cudaDeviceScheduleMask) == cudaDeviceScheduleYield);
}

static void settings()
{
    cudaFuncCache cache;
    cudaSharedMemConfig banks;
    size_t stack = 0, now = 0;
    start();
    OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
    OK(cudaDeviceGetCacheConfig(&cache));
    OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
    OK(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeFourByte));
    OK(cudaDeviceGetSharedMemConfig(&banks));
    OK(cudaDeviceGetLimit(&stack, cudaLimitStackSize));
    OK(cudaDeviceSetLimit(cudaLimitStackSize, stack));
    OK(cudaDeviceGetLimit(&now, cudaLimitStackSize));
    OK(cudaCtxResetPersistingL2Cache());
    EXPECT(cache == cudaFuncCachePreferL1 && banks == cudaSharedMemBankSizeFourByte && now == stack);
    OFFERED(cudaDeviceFlushGPUDirectRDMAWrites(cudaFlushGPUDirectRDMAWritesTargetCurrentDevice,
                                               cudaFlushGPUDirectRDMAWritesToOwner));
}

static void observers()
{
    cudaAsyncCallbackHandle_t notified;
    start();
    OK(cudaProfilerStart());
    OK(cudaProfilerStop());
    if (OFFERED(cudaDeviceRegisterAsyncNotification(0, [](cudaAsyncNotificationInfo_t *, void *, cudaAsyncCallbackHandle_t) {},
                                                    nullptr, &notified)))
        OK(cudaDeviceUnregisterAsyncNotification(0, notified));
#if CUDART_VERSION >= 13000
    cudaLogsCallbackHandle logged;
    cudaLogIterator place;
    char text[256];
    size_t size = sizeof text;
    OK(cudaLogsRegisterCallback([](void *, cudaLogLevel, char *, size_t) {}, nullptr, &logged));
    OK(cudaLogsCurrent(&place, 0));
    OK(cudaLogsDumpToMemory(&place, text, &size, 0));
    OK(cudaLogsDumpToFile(&place, "/dev/null", 0));
    OK(cudaLogsUnregisterCallback(logged));
#endif
}

static void entry_points()
{
    void *function = nullptr;
    start();
#if CUDART_VERSION < 13020
    OK(cudaGetDriverEntryPoint("cuMemAlloc", &function, cudaEnableDefault));
    EXPECT(function);
#endif
#if CUDART_VERSION >= 12050
    OK(cudaGetDriverEntryPointByVersion("cuMemFree", &function, 12000, cudaEnableDefault));
    EXPECT(function);
#endif
}

static void streams()
{
    cudaStream_t plain, apart, urgent;
    int least = 0, greatest = 0, priority = 1;
    unsigned flags = 0;
    unsigned long long ids[2] = {};
    start();
    OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    OK(cudaStreamCreate(&plain));
    OK(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
    OK(cudaStreamCreateWithPriority(&urgent, cudaStreamDefault, greatest));
    OK(cudaStreamGetFlags(apart, &flags));
    OK(cudaStreamGetPriority(urgent, &priority));
    OK(cudaStreamGetId(plain, &ids[0]));
    OK(cudaStreamGetId(apart, &ids[1]));
    OK(cudaStreamQuery(plain));
    EXPECT(flags == cudaStreamNonBlocking && priority == greatest && ids[0] != ids[1]);
#if CUDART_VERSION >= 12080
    int device = -1;
    OK(cudaStreamGetDevice(plain, &device));
    EXPECT(device == 0);
#endif
    for (cudaStream_t stream : {plain, apart, urgent})
        OK(cudaStreamDestroy(stream));
}

static void stream_attributes()
{
    cudaStream_t from, to;
    cudaStreamAttrValue given = {}, copied = {};
    given.syncPolicy = cudaSyncPolicyYield;
    OK(cudaStreamCreate(&from));
    OK(cudaStreamCreate(&to));
    OK(cudaStreamSetAttribute(from, cudaStreamAttributeSynchronizationPolicy, &given));
    OK(cudaStreamCopyAttributes(to, from));
    OK(cudaStreamGetAttribute(to, cudaStreamAttributeSynchronizationPolicy, &copied));
    EXPECT(copied.syncPolicy == cudaSyncPolicyYield);
    OK(cudaStreamDestroy(from));
    OK(cudaStreamDestroy(to));
}

static void callbacks()
{
    static int count;
    count = 0;
    start();
    OK(cudaLaunchHostFunc(0, count_call, &count));
    OK(cudaStreamAddCallback(0, [](cudaStream_t, cudaError_t, void *data) { count_call(data); }, &count, 0));
    OK(cudaStreamSynchronize(0));
    EXPECT(count == 2);
}

static void events()
{
    char *memory = filled(1);
    cudaEvent_t before, after;
    cudaStream_t other;
    float milliseconds = -1;
    OK(cudaEventCreate(&before));
    OK(cudaEventCreateWithFlags(&after, cudaEventBlockingSync));
    OK(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    OK(cudaEventRecord(before, 0));
    OK(cudaStreamWaitEvent(other, before));
    add<<<BYTES / 256, 256, 0, other>>>(memory, 2);
    OK(cudaEventRecordWithFlags(after, other, cudaEventRecordDefault));
    OK(cudaEventSynchronize(after));
    OK(cudaEventQuery(after));
    OK(cudaEventElapsedTime(&milliseconds, before, after));
    EXPECT(milliseconds >= 0);
    OK(cudaEventDestroy(before));
    OK(cudaEventDestroy(after));
    OK(cudaStreamDestroy(other));
    expect_and_free(memory, 3);
}

static void functions()
{
    const void *kernel = (void *)add;
    cudaFuncAttributes attributes;
    cudaFunction_t function = nullptr;
    const char *name = "";
    size_t offset = 0, size = 0;
    start();
    OK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024));
    OK(cudaFuncSetCacheConfig(kernel, cudaFuncCachePreferShared));
    OK(cudaFuncSetSharedMemConfig(kernel, cudaSharedMemBankSizeFourByte));
    OK(cudaFuncGetAttributes(&attributes, kernel));
    OK(cudaFuncGetName(&name, kernel));
    OK(cudaFuncGetParamInfo(kernel, 1, &offset, &size));
    OK(cudaGetFuncBySymbol(&function, kernel));
    EXPECT(attributes.maxDynamicSharedSizeBytes == 1024 && strstr(name, "add") && offset == 8 && size == 4 && function);
#if CUDART_VERSION >= 13020
    if (OFFERED(cudaFuncGetParamCount(kernel, &size)))
        EXPECT(size == 2);
#endif
}

static void occupancy()
{
    const void *kernel = (void *)add;
    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cudaLaunchConfig_t config = {16, 256, 0, 0, &cluster, 1};
    int blocks = 0, again = 0, clusters = 0, has_clusters = 0;
    size_t bytes = 0;
    start();
    cluster.val.clusterDim.x = cluster.val.clusterDim.y = cluster.val.clusterDim.z = 1;
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 256, 0));
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&again, kernel, 256, 0, cudaOccupancyDefault));
    OK(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, kernel, 1, 256));
    EXPECT(blocks > 0 && blocks == again && bytes > 0);
    OK(cudaDeviceGetAttribute(&has_clusters, cudaDevAttrClusterLaunch, 0));
    if (!has_clusters)
        probe_skip("the card has no clusters");
    OK(cudaOccupancyMaxPotentialClusterSize(&blocks, kernel, &config));
    OK(cudaOccupancyMaxActiveClusters(&clusters, kernel, &config));
    EXPECT(blocks > 0 && clusters > 0);
}

static void launches()
{
    char *memory = filled(0);
    int amount = 1;
    void *arguments[] = {&memory, &amount};
    cudaKernel_t kernel = nullptr;
    OK(cudaGetKernel(&kernel, (void *)add));
    OK(cudaLaunchKernel((void *)add, BYTES / 256, 256, arguments, 0, 0));
    EXPECT(kernel);
    expect_and_free(memory, 1);
}

#if CUDART_VERSION >= 12080
static const char PTX[] = ".version 7.0\n.target sm_52\n.address_size 64\n.visible .global .align 4 .u32 answer;\n"
                          ".visible .entry tell() { st.global.u8 [answer], 42; ret; }\n";

static void use_library(cudaLibrary_t library)
{
    cudaKernel_t named, listed;
    void *answer, *unified;
    size_t size = 0;
    unsigned count = 0;
    OK(cudaLibraryGetKernelCount(&count, library));
    OK(cudaLibraryEnumerateKernels(&listed, 1, library));
    OK(cudaLibraryGetKernel(&named, library, "tell"));
    OK(cudaLibraryGetGlobal(&answer, &size, library, "answer"));
    OK(cudaKernelSetAttributeForDevice(named, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024, 0));
    OK(cudaLaunchKernel((void *)named, 1, 1, nullptr, 0, 0));
    EXPECT(count == 1 && listed == named && size == 4 && holds(answer, 42, 1));
    EXPECT(cudaLibraryGetUnifiedFunction(&unified, library, "tell") != cudaSuccess); // it is a kernel
    cudaGetLastError();
    OK(cudaLibraryUnload(library));
}
#endif

static void libraries()
{
    start();
#if CUDART_VERSION >= 12080
    cudaLibrary_t library;
    char path[32];
    FILE *file = tmpfile();
    OK(cudaLibraryLoadData(&library, PTX, nullptr, nullptr, 0, nullptr, nullptr, 0));
    use_library(library);
    EXPECT(file && fputs(PTX, file) >= 0 && !fflush(file) && dup2(fileno(file), 200) == 200 && !fclose(file));
    snprintf(path, sizeof path, "/proc/self/fd/%d", 200); // the same name in every run
    OK(cudaLibraryLoadFromFile(&library, path, nullptr, nullptr, 0, nullptr, nullptr, 0));
    use_library(library);
    close(200);
#endif
}

#if CUDART_VERSION >= 13010
static void use_context(cudaExecutionContext_t context)
{
    cudaDevResource resource;
    cudaStream_t stream;
    cudaEvent_t event;
    unsigned long long id;
    int device = -1;
    OK(cudaEventCreate(&event));
    OFFERED(cudaExecutionCtxGetId(context, &id));
    OFFERED(cudaExecutionCtxGetDevResource(context, &resource, cudaDevResourceTypeSm));
    if (OFFERED(cudaExecutionCtxGetDevice(&device, context)))
        EXPECT(device == 0);
    if (OFFERED(cudaExecutionCtxRecordEvent(context, event)))
        OFFERED(cudaExecutionCtxWaitEvent(context, event));
    if (OFFERED(cudaExecutionCtxStreamCreate(&stream, context, cudaStreamNonBlocking, 0))) {
        OFFERED(cudaStreamGetDevResource(stream, &resource, cudaDevResourceTypeSm));
        OK(cudaStreamDestroy(stream));
    }
    OFFERED(cudaExecutionCtxSynchronize(context));
    OK(cudaEventDestroy(event));
}
#endif

static void execution_contexts()
{
    start();
#if CUDART_VERSION >= 13010
    cudaExecutionContext_t context;
    cudaDevResource whole = {}, part = {};
    cudaDevResourceDesc_t described;
    cudaDevSmResourceGroupParams group = {8};
    unsigned groups = 1;
    if (OFFERED(cudaDeviceGetExecutionCtx(&context, 0)))
        use_context(context);
    if (!OFFERED(cudaDeviceGetDevResource(0, &whole, cudaDevResourceTypeSm)))
        return;
    OFFERED(cudaDevSmResourceSplit(&part, 1, &whole, nullptr, 0, &group));
    if (OFFERED(cudaDevSmResourceSplitByCount(&part, &groups, &whole, nullptr, 0, 8)) &&
        OFFERED(cudaDevResourceGenerateDesc(&described, &part, 1)) && OFFERED(cudaGreenCtxCreate(&context, described, 0, 0))) {
        use_context(context);
        OK(cudaExecutionCtxDestroy(context));
    }
#endif
}

// CUDA 13 has none of these.
static void retired()
{
    start();
#if CUDART_VERSION < 13000
    char *memory = filled(0);
    int amount = 5;
    void *arguments[] = {&memory, &amount};
    cudaLaunchParams launch = {(void *)add, BYTES / 256, 256, arguments, 0, nullptr};
    cudaFuncCache cache;
    size_t stack = 0;
    double number = 1.5;
    OK(cudaThreadGetLimit(&stack, cudaLimitStackSize));
    OK(cudaThreadSetLimit(cudaLimitStackSize, stack));
    OK(cudaThreadGetCacheConfig(&cache));
    OK(cudaThreadSetCacheConfig(cache));
    OK(cudaSetDoubleForDevice(&number));
    OK(cudaSetDoubleForHost(&number));
    OK(cudaStreamCreate(&launch.stream));
    OK(cudaLaunchCooperativeKernelMultiDevice(&launch, 1));
    OK(cudaThreadSynchronize());
    OK(cudaStreamDestroy(launch.stream));
    EXPECT(number == 1.5);
    expect_and_free(memory, 5);
    OK(cudaThreadExit());
#endif
}

static void reset()
{
    cudaPointerAttributes attributes;
    char *memory = filled(0);
    OK(cudaDeviceReset());
    start();
    OK(cudaPointerGetAttributes(&attributes, memory));
    EXPECT(attributes.type == cudaMemoryTypeUnregistered);
}

STEPS({"versions", versions}, {"errors", errors}, {"properties", properties}, {"bus-id", bus_id}, {"choice", choice},
      {"settings", settings}, {"observers", observers}, {"entry-points", entry_points}, {"streams", streams},
      {"stream-attributes", stream_attributes}, {"callbacks", callbacks}, {"events", events}, {"functions", functions},
      {"occupancy", occupancy}, {"launches", launches}, {"libraries", libraries}, {"execution-contexts", execution_contexts},
      {"retired", retired}, {"reset", reset})
