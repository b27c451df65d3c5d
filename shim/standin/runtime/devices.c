/* The runtime's start, its last error, its devices, streams, events and graphs. */
#include <dlfcn.h>

#include "runtime.h"

static __thread cudaError_t last_error;

cudaError_t noted(CUresult result)
{
    if (result && result != CUDA_ERROR_NOT_READY && result != UNMODELLED)
        last_error = (cudaError_t)result;
    return (cudaError_t)result;
}

/* A user's own program finds the driver's functions as runtimes up to CUDA 11.2 do. No lock of ours may be held. */
void *layered(const char *name, void *model)
{
    void *driver = cuconform_link->options & OPTION_LAYERED ? dlopen("libcuda.so.1", RTLD_NOW) : NULL;
    return (driver ? dlsym(driver, name) : NULL) ?: model;
}

/* Once through the hook, which may call the runtime meanwhile. */
static CUresult start_driver(void)
{
    static _Atomic bool has_begun;
    return atomic_exchange(&has_begun, true) ? standin_cuInit(0) : LAYERED(cuInit)(0);
}

RUNTIME(cudaPeekAtLastError)(void)
{
    return last_error;
}

RUNTIME(cudaGetLastError)(void)
{
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

const char *standin_cudaGetErrorName(cudaError_t code)
{
    return runtime_error(code).name ?: "no such code";
}

const char *standin_cudaGetErrorString(cudaError_t code)
{
    return runtime_error(code).words ?: standin_cudaGetErrorName(code);
}

/* The runtime keeps one reference to each primary context that it has used. */
static CUresult start_device(CUcontext *context, int device)
{
    static bool is_retained[MAX_CARDS];
    TRY(start_driver());
    TRY(LAYERED(cuDevicePrimaryCtxRetain)(context, device));
    ENTER(INIT);
    if (is_retained[device] && primary_of(device)->attachments > 1)
        standin_cuDevicePrimaryCtxRelease_v2(device);
    is_retained[device] = true;
    return CUDA_SUCCESS;
}

RUNTIME(cudaSetDevice)(int device)
{
    CUcontext context;
    return noted(start_device(&context, device) ?: LAYERED(cuCtxSetCurrent)(context));
}

/* The device whose primary context this thread needs, or -1 if it has an active context. */
static int device_to_start(void)
{
    LOCK(NOTHING);
    const struct context *current = find(current_context(), CTX);
    return !current ? 0 : current->is_active ? -1 : current->device;
}

/* The witness calls this before every runtime function, since a real runtime starts the driver on its first call. */
EXPORT void start_runtime(bool with_context)
{
    CUcontext context;
    int device = start_driver() || !with_context ? -1 : device_to_start();
    if (device >= 0 && !start_device(&context, device))
        LAYERED(cuCtxSetCurrent)(context);
}

RUNTIME(cudaInitDevice)(int device, unsigned device_flags, unsigned flags)
{
    return noted(start_device(&(CUcontext){NULL}, device) ?: flags ? standin_cuDevicePrimaryCtxSetFlags_v2(device, device_flags) : CUDA_SUCCESS);
}

/* A thread with no context is on the first device. */
RUNTIME(cudaGetDevice)(int *device)
{
    REFUSE_UNLESS(device, cudaErrorInvalidValue);
    if (standin_cuCtxGetDevice(device))
        *device = 0;
    return cudaSuccess;
}

RUNTIME(cudaGetDeviceFlags)(unsigned *flags)
{
    return standin_cuCtxGetFlags(flags) ? DRIVER(cuDevicePrimaryCtxGetState, 0, flags, &(int){0}) : cudaSuccess;
}

RUNTIME(cudaDeviceReset)(void)
{
    int device;
    return standin_cudaGetDevice(&device) ?: DRIVER(cuDevicePrimaryCtxReset_v2, device);
}

static CUcontext primary_or_null(int device)
{
    CUcontext context = NULL;
    return start_device(&context, device) ? NULL : context;
}

/* With no visible device, the driver's start gives the error. */
RUNTIME(cudaGetDeviceCount)(int *count)
{
    GIVE(count, 0);
    return noted(start_driver()) ?: DRIVER(cuDeviceGetCount, count);
}

/* The struct is CUDA 13's. An older runtime's has other offsets. */
RUNTIME(cudaGetDeviceProperties)(cudaDeviceProp *all, int device)
{
    if (cuconform_link->options & OPTION_OLDER_RUNTIME)
        return (cudaError_t)UNMODELLED;
    REFUSE_UNLESS(all, cudaErrorInvalidValue);
    REFUSE_UNLESS((unsigned)device < (unsigned)device_count, cudaErrorInvalidDevice);
    memset(all, 0, sizeof *all);
#define FROM(field, name) { int value = 0; standin_cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_##name, device); all->field = value; }
    FROM(major, COMPUTE_CAPABILITY_MAJOR) FROM(minor, COMPUTE_CAPABILITY_MINOR) FROM(multiProcessorCount, MULTIPROCESSOR_COUNT)
    FROM(warpSize, WARP_SIZE) FROM(maxThreadsPerBlock, MAX_THREADS_PER_BLOCK) FROM(regsPerBlock, MAX_REGISTERS_PER_BLOCK)
    FROM(maxThreadsDim[0], MAX_BLOCK_DIM_X) FROM(maxThreadsDim[1], MAX_BLOCK_DIM_Y) FROM(maxThreadsDim[2], MAX_BLOCK_DIM_Z)
    FROM(maxGridSize[0], MAX_GRID_DIM_X) FROM(maxGridSize[1], MAX_GRID_DIM_Y) FROM(maxGridSize[2], MAX_GRID_DIM_Z)
    FROM(sharedMemPerBlock, MAX_SHARED_MEMORY_PER_BLOCK) FROM(sharedMemPerBlockOptin, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
    FROM(sharedMemPerMultiprocessor, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) FROM(regsPerMultiprocessor, MAX_REGISTERS_PER_MULTIPROCESSOR)
    FROM(maxThreadsPerMultiProcessor, MAX_THREADS_PER_MULTIPROCESSOR) FROM(maxBlocksPerMultiProcessor, MAX_BLOCKS_PER_MULTIPROCESSOR)
    FROM(totalConstMem, TOTAL_CONSTANT_MEMORY) FROM(memPitch, MAX_PITCH) FROM(l2CacheSize, L2_CACHE_SIZE)
    FROM(memoryBusWidth, GLOBAL_MEMORY_BUS_WIDTH) FROM(textureAlignment, TEXTURE_ALIGNMENT) FROM(integrated, INTEGRATED)
    FROM(pciBusID, PCI_BUS_ID) FROM(pciDeviceID, PCI_DEVICE_ID) FROM(pciDomainID, PCI_DOMAIN_ID) FROM(ECCEnabled, ECC_ENABLED)
    FROM(canMapHostMemory, CAN_MAP_HOST_MEMORY) FROM(unifiedAddressing, UNIFIED_ADDRESSING) FROM(managedMemory, MANAGED_MEMORY)
    FROM(concurrentKernels, CONCURRENT_KERNELS) FROM(asyncEngineCount, ASYNC_ENGINE_COUNT) FROM(cooperativeLaunch, COOPERATIVE_LAUNCH)
    FROM(streamPrioritiesSupported, STREAM_PRIORITIES_SUPPORTED) FROM(memoryPoolsSupported, MEMORY_POOLS_SUPPORTED)
    return DRIVER(cuDeviceGetName, all->name, sizeof all->name, device) ?: DRIVER(cuDeviceGetUuid_v2, IT(&all->uuid), device)
           ?: DRIVER(cuDeviceTotalMem_v2, &all->totalGlobalMem, device);
}

RUNTIME(cudaRuntimeGetVersion)(int *version)
{
    cudaError_t error = DRIVER(cuDriverGetVersion, version);
    if (!error && *cuconform_link->runtime_version)
        *version = *cuconform_link->runtime_version;
    return error;
}

AS(cudaDeviceGetCacheConfig, cuCtxGetCacheConfig, (cudaFuncCache *setting), IT(setting))
AS(cudaDeviceSetCacheConfig, cuCtxSetCacheConfig, (cudaFuncCache setting), (int)setting)
AS(cudaSetDeviceFlags, cuCtxSetFlags, (unsigned flags), flags)
AS(cudaDriverGetVersion, cuDriverGetVersion, (int *version), version)
AS(cudaDeviceGetAttribute, cuDeviceGetAttribute, (int *value, cudaDeviceAttr attribute, int device), value, (int)attribute, device)
AS(cudaDeviceGetPCIBusId, cuDeviceGetPCIBusId, (char *id, int length, int device), id, length, device)
AS(cudaDeviceGetByPCIBusId, cuDeviceGetByPCIBusId, (int *device, const char *id), device, id)
AS(cudaDeviceGetLimit, cuCtxGetLimit, (size_t *value, cudaLimit limit), value, (int)limit)
AS(cudaDeviceSetLimit, cuCtxSetLimit, (cudaLimit limit, size_t value), (int)limit, value)
AS(cudaDeviceGetStreamPriorityRange, cuCtxGetStreamPriorityRange, (int *least, int *greatest), least, greatest)
AS(cudaDeviceCanAccessPeer, cuDeviceCanAccessPeer, (int *can, int device, int peer), can, device, peer)
AS(cudaDeviceSynchronize, cuCtxSynchronize, (void), )

RUNTIME(cudaDeviceEnablePeerAccess)(int peer, unsigned flags)
{
    REFUSE_UNLESS(primary_or_null(peer) && peer != current_context()->device, cudaErrorInvalidDevice);
    return DRIVER(cuCtxEnablePeerAccess, primary_or_null(peer), flags);
}

RUNTIME(cudaDeviceDisablePeerAccess)(int peer)
{
    REFUSE_UNLESS(primary_or_null(peer), cudaErrorInvalidDevice);
    return DRIVER(cuCtxDisablePeerAccess, primary_or_null(peer));
}

#define S cudaStream_t stream
AS(cudaStreamCreate, cuStreamCreate, (cudaStream_t *made), IT(made), 0)
AS(cudaStreamCreateWithFlags, cuStreamCreate, (cudaStream_t *made, unsigned flags), IT(made), flags)
AS(cudaStreamCreateWithPriority, cuStreamCreateWithPriority, (cudaStream_t *made, unsigned flags, int priority), IT(made), flags, priority)
AS(cudaStreamDestroy, cuStreamDestroy_v2, (S), IT(stream))
AS(cudaStreamSynchronize, cuStreamSynchronize, (S), IT(stream))
AS(cudaStreamQuery, cuStreamQuery, (S), IT(stream))
AS(cudaStreamGetFlags, cuStreamGetFlags, (S, unsigned *flags), IT(stream), flags)
AS(cudaStreamGetPriority, cuStreamGetPriority, (S, int *priority), IT(stream), priority)
AS(cudaStreamGetDevice, cuStreamGetDevice, (S, int *device), IT(stream), device)
AS(cudaStreamGetId, cuStreamGetId, (S, unsigned long long *id), IT(stream), id)
AS(cudaStreamWaitEvent, cuStreamWaitEvent, (S, cudaEvent_t event, unsigned flags), IT(stream), IT(event), flags)
AS(cudaStreamAddCallback, cuStreamAddCallback, (S, cudaStreamCallback_t callback, void *data, unsigned flags), IT(stream), callback, data, flags)
AS(cudaLaunchHostFunc, cuLaunchHostFunc, (S, cudaHostFn_t function, void *data), IT(stream), function, data)
AS(cudaStreamBeginCapture, cuStreamBeginCapture_v2, (S, cudaStreamCaptureMode mode), IT(stream), (int)mode)
AS(cudaStreamEndCapture, cuStreamEndCapture, (S, cudaGraph_t *graph), IT(stream), IT(graph))
AS(cudaStreamIsCapturing, cuStreamIsCapturing, (S, cudaStreamCaptureStatus *status), IT(stream), IT(status))
AS(cudaThreadExchangeStreamCaptureMode, cuThreadExchangeStreamCaptureMode, (cudaStreamCaptureMode *mode), IT(mode))

AS(cudaEventCreate, cuEventCreate, (cudaEvent_t *made), IT(made), 0)
AS(cudaEventCreateWithFlags, cuEventCreate, (cudaEvent_t *made, unsigned flags), IT(made), flags)
AS(cudaEventDestroy, cuEventDestroy_v2, (cudaEvent_t event), IT(event))
AS(cudaEventRecord, cuEventRecord, (cudaEvent_t event, S), IT(event), IT(stream))
AS(cudaEventRecordWithFlags, cuEventRecordWithFlags, (cudaEvent_t event, S, unsigned flags), IT(event), IT(stream), flags)
AS(cudaEventQuery, cuEventQuery, (cudaEvent_t event), IT(event))
AS(cudaEventSynchronize, cuEventSynchronize, (cudaEvent_t event), IT(event))
AS(cudaEventElapsedTime, cuEventElapsedTime_v2, (float *time, cudaEvent_t start, cudaEvent_t end), time, IT(start), IT(end))
SAME_AS(cudaEventElapsedTime_v2, cudaEventElapsedTime);
