// The runtime map: fills, copies, arrays, textures, pools, and memory that two processes share.
#include <fcntl.h>
#include <unistd.h>

#include "map.h"

enum { ROW = 512, ROWS = BYTES / ROW, DEPTH = 2 };
static const cudaChannelFormatDesc BYTE = {8, 0, 0, 0, cudaChannelFormatKindUnsigned};
static const cudaExtent VOLUME = {ROW, ROWS / DEPTH, DEPTH};

static cudaPitchedPtr as_volume(void *memory)
{
    return make_cudaPitchedPtr(memory, ROW, ROW, ROWS / DEPTH);
}

static void fills()
{
    start();
    char *memory = filled(0);
    OK(cudaMemsetAsync(memory, 1, BYTES));
    EXPECT(holds(memory, 1));
    OK(cudaMemset2D(memory, ROW, 2, ROW / 2, ROWS));
    OK(cudaMemset2DAsync(memory + ROW / 2, ROW, 2, ROW / 2, ROWS));
    EXPECT(holds(memory, 2));
    OK(cudaMemset3D(as_volume(memory), 3, {ROW / 2, ROWS / DEPTH, DEPTH}));
    OK(cudaMemset3DAsync(as_volume(memory + ROW / 2), 3, {ROW / 2, ROWS / DEPTH, DEPTH}));
    expect_and_free(memory, 3);
}

static void directions()
{
    char *from = filled(1), *to = filled(0), host[BYTES] = {};
    OK(cudaMemcpy(to, from, BYTES, cudaMemcpyDeviceToDevice));
    OK(cudaMemcpy(host, to, BYTES, cudaMemcpyDefault));
    EXPECT(is_all(host, 1));
    memset(host, 2, BYTES);
    OK(cudaMemcpyAsync(from, host, BYTES, cudaMemcpyHostToDevice));
    OK(cudaMemcpyAsync(to, from, BYTES, cudaMemcpyDeviceToDevice));
    OK(cudaMemcpyAsync(from, to, BYTES, cudaMemcpyDefault));
    OK(cudaMemcpyAsync(host, to, BYTES, cudaMemcpyDeviceToHost));
    OK(cudaStreamSynchronize(0));
    EXPECT(is_all(host, 2));
    expect_and_free(from, 2);
    expect_and_free(to, 2);
}

// One card is its own peer.
static void peer_copies()
{
    char *first = filled(4), *second = filled(0), *third = filled(0);
    cudaMemcpy3DPeerParms copy = {};
    OK(cudaMemcpyPeer(second, 0, first, 0, BYTES));
    OK(cudaMemcpyPeerAsync(third, 0, second, 0, BYTES));
    EXPECT(holds(third, 4));
    OK(cudaMemset(first, 5, BYTES));
    copy.extent = VOLUME, copy.srcPtr = as_volume(first), copy.dstPtr = as_volume(second);
    OK(cudaMemcpy3DPeer(&copy));
    copy.srcPtr = as_volume(second), copy.dstPtr = as_volume(third);
    OK(cudaMemcpy3DPeerAsync(&copy));
    expect_and_free(third, 5);
    OK(cudaFree(first));
    OK(cudaFree(second));
}

static void volumes()
{
    char *from = filled(6), *to = filled(0);
    cudaMemcpy3DParms there = {}, back = {};
    cudaArray_t array;
    OK(cudaMalloc3DArray(&array, &BYTE, VOLUME));
    there.srcPtr = as_volume(from), there.dstArray = array;
    back.srcArray = array, back.dstPtr = as_volume(to);
    there.extent = back.extent = VOLUME;
    there.kind = back.kind = cudaMemcpyDeviceToDevice;
    OK(cudaMemcpy3D(&there));
    OK(cudaMemcpy3DAsync(&back));
    expect_and_free(to, 6);
    OK(cudaFreeArray(array));
    OK(cudaFree(from));
}

// These take no default stream.
static void batches()
{
    char *from = filled(7), *to = filled(0), *last = filled(0);
#if CUDART_VERSION >= 12080
    cudaStream_t stream;
    cudaMemcpyAttributes attributes = {cudaMemcpySrcAccessOrderStream};
    cudaMemcpy3DBatchOp copy = {};
    void *sources[] = {from, from + BYTES / 2}, *targets[] = {to, to + BYTES / 2};
    size_t sizes[] = {BYTES / 2, BYTES / 2}, first = 0;
    copy.src.type = copy.dst.type = cudaMemcpyOperandTypePointer;
    copy.src.op.ptr.ptr = to, copy.dst.op.ptr.ptr = last;
    copy.extent = VOLUME, copy.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
    OK(cudaStreamCreate(&stream));
#if CUDART_VERSION >= 13000
    OK(cudaMemcpyBatchAsync(targets, sources, sizes, 2, &attributes, &first, 1, stream));
    OK(cudaMemcpy3DBatchAsync(1, &copy, 0, stream));
#else
    size_t failed;
    OK(cudaMemcpyBatchAsync(targets, sources, sizes, 2, &attributes, &first, 1, &failed, stream));
    OK(cudaMemcpy3DBatchAsync(1, &copy, &failed, 0, stream));
#endif
#if CUDART_VERSION >= 13020
    OFFERED(cudaMemcpyWithAttributesAsync(to, from, BYTES, &attributes, stream));
    OFFERED(cudaMemcpy3DWithAttributesAsync(&copy, 0, stream));
#endif
    OK(cudaStreamSynchronize(stream));
    OK(cudaStreamDestroy(stream));
    EXPECT(holds(last, 7));
#endif
    OK(cudaFree(from));
    OK(cudaFree(to));
    OK(cudaFree(last));
}

static void array_copies()
{
    const cudaMemcpyKind within = cudaMemcpyDeviceToDevice;
    char *from = filled(8), *to = filled(0);
    cudaArray_t first, second;
    OK(cudaMallocArray(&first, &BYTE, ROW, ROWS));
    OK(cudaMallocArray(&second, &BYTE, ROW, ROWS));
    OK(cudaMemcpy2DToArrayAsync(first, 0, 0, from, ROW, ROW, ROWS, within));
    OK(cudaMemcpy2DArrayToArray(second, 0, 0, first, 0, 0, ROW, ROWS));
    OK(cudaMemcpy2DFromArrayAsync(to, ROW, second, 0, 0, ROW, ROWS, within));
    EXPECT(holds(to, 8));
    OK(cudaMemset(from, 9, BYTES));
    OK(cudaMemcpyToArray(first, 0, 0, from, BYTES / 2, within));
    OK(cudaMemcpyToArrayAsync(first, 0, ROWS / 2, from, BYTES / 2, within));
    OK(cudaMemcpyArrayToArray(second, 0, 0, first, 0, 0, BYTES));
    OK(cudaMemcpyFromArray(to, second, 0, 0, BYTES / 2, within));
    OK(cudaMemcpyFromArrayAsync(to + BYTES / 2, second, 0, ROWS / 2, BYTES / 2, within));
    expect_and_free(to, 9);
    OK(cudaFreeArray(first));
    OK(cudaFreeArray(second));
    OK(cudaFree(from));
}

static void array_queries()
{
    cudaMipmappedArray_t mipmap;
    cudaArray_t level;
    cudaChannelFormatDesc format, again;
    cudaExtent extent;
    unsigned flags;
    OK(cudaMallocMipmappedArray(&mipmap, &BYTE, {64, 32, 0}, 2));
    OK(cudaGetMipmappedArrayLevel(&level, mipmap, 1));
    OK(cudaArrayGetInfo(&format, &extent, &flags, level));
    OK(cudaGetChannelDesc(&again, level));
    EXPECT(extent.width == 32 && extent.height == 16 && format.x == 8 && again.f == BYTE.f);
    OK(cudaFreeMipmappedArray(mipmap));
}

static void unbacked_arrays()
{
    cudaArray_t sparse, deferred;
    cudaMipmappedArray_t sparse_mipmap, deferred_mipmap;
    cudaArraySparseProperties tiles[2] = {};
    cudaArrayMemoryRequirements needs[2] = {};
    OK(cudaMallocArray(&sparse, &BYTE, 1024, 1024, cudaArraySparse));
    OK(cudaMallocArray(&deferred, &BYTE, 1024, 1024, cudaArrayDeferredMapping));
    OK(cudaMallocMipmappedArray(&sparse_mipmap, &BYTE, {1024, 1024, 0}, 2, cudaArraySparse));
    OK(cudaMallocMipmappedArray(&deferred_mipmap, &BYTE, {1024, 1024, 0}, 2, cudaArrayDeferredMapping));
    OK(cudaArrayGetSparseProperties(&tiles[0], sparse));
    OK(cudaMipmappedArrayGetSparseProperties(&tiles[1], sparse_mipmap));
    OK(cudaArrayGetMemoryRequirements(&needs[0], deferred, 0));
    OK(cudaMipmappedArrayGetMemoryRequirements(&needs[1], deferred_mipmap, 0));
    EXPECT(tiles[0].tileExtent.width && tiles[1].tileExtent.width && needs[0].size >= 1 << 20 && needs[1].size >= needs[0].size);
    OK(cudaFreeArray(sparse));
    OK(cudaFreeArray(deferred));
    OK(cudaFreeMipmappedArray(sparse_mipmap));
    OK(cudaFreeMipmappedArray(deferred_mipmap));
}

static void texture_queries()
{
    cudaResourceDesc resource = {cudaResourceTypeArray}, of_texture, of_surface;
    cudaTextureDesc sampling = {{cudaAddressModeClamp, cudaAddressModeClamp}}, sampled;
    cudaResourceViewDesc view = {cudaResViewFormatUnsignedChar1, ROW, ROWS}, viewed;
    cudaTextureObject_t texture;
    cudaSurfaceObject_t surface;
    OK(cudaMallocArray(&resource.res.array.array, &BYTE, ROW, ROWS, cudaArraySurfaceLoadStore));
    OK(cudaCreateTextureObject(&texture, &resource, &sampling, &view));
    OK(cudaCreateSurfaceObject(&surface, &resource));
    OK(cudaGetTextureObjectResourceDesc(&of_texture, texture));
    OK(cudaGetTextureObjectTextureDesc(&sampled, texture));
    OK(cudaGetTextureObjectResourceViewDesc(&viewed, texture));
    OK(cudaGetSurfaceObjectResourceDesc(&of_surface, surface));
    EXPECT(of_texture.res.array.array == resource.res.array.array && of_surface.res.array.array == resource.res.array.array);
    EXPECT(sampled.addressMode[1] == cudaAddressModeClamp && viewed.width == ROW);
    OK(cudaDestroyTextureObject(texture));
    OK(cudaDestroySurfaceObject(surface));
    OK(cudaFreeArray(resource.res.array.array));
}

static void host_memory()
{
    alignas(BYTES) static char own[BYTES];
    cudaPointerAttributes attributes;
    void *pinned, *mapped;
    unsigned flags = 0;
    OK(cudaMallocHost(&pinned, BYTES));
    OK(cudaHostGetFlags(&flags, pinned));
    OK(cudaHostRegister(own, BYTES, cudaHostRegisterMapped));
    OK(cudaHostGetDevicePointer(&mapped, own, 0));
    OK(cudaPointerGetAttributes(&attributes, own));
    OK(cudaMemset(mapped, 3, BYTES));
    OK(cudaDeviceSynchronize());
    EXPECT(is_all(own, 3) && attributes.type == cudaMemoryTypeHost && !(flags & cudaHostAllocWriteCombined));
    OK(cudaHostUnregister(own));
    OK(cudaFreeHost(pinned));
}

static cudaMemLocation card = {cudaMemLocationTypeDevice, 0};

static cudaMemPool_t new_pool(cudaMemAllocationHandleType handles)
{
    cudaMemPoolProps properties = {cudaMemAllocationTypePinned, handles, card};
    cudaMemPool_t pool;
    OK(cudaMemPoolCreate(&pool, &properties));
    return pool;
}

static void pool_settings()
{
    cudaMemPool_t pool = new_pool(cudaMemHandleTypeNone);
    cudaMemAccessDesc access = {card, cudaMemAccessFlagsProtReadWrite};
    cudaMemAccessFlags allowed;
    uint64_t kept = 1 << 25, now = 0;
    OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
    OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &now));
    OK(cudaMemPoolSetAccess(pool, &access, 1));
    OK(cudaMemPoolGetAccess(&allowed, pool, &card));
    OK(cudaMemPoolTrimTo(pool, 0));
    EXPECT(now == kept && allowed == access.flags);
    OK(cudaMemPoolDestroy(pool));
}

static void current_pool()
{
    cudaMemPool_t own = new_pool(cudaMemHandleTypeNone), usual, current;
    OK(cudaDeviceGetDefaultMemPool(&usual, 0));
    OK(cudaDeviceSetMemPool(0, own));
    OK(cudaDeviceGetMemPool(&current, 0));
    OK(cudaDeviceSetMemPool(0, usual));
    EXPECT(current == own);
#if CUDART_VERSION >= 13000
    OK(cudaMemGetDefaultMemPool(&current, &card, cudaMemAllocationTypePinned));
    EXPECT(current == usual);
    OK(cudaMemSetMemPool(&card, cudaMemAllocationTypePinned, own));
    OK(cudaMemGetMemPool(&current, &card, cudaMemAllocationTypePinned));
    OK(cudaMemSetMemPool(&card, cudaMemAllocationTypePinned, usual));
    EXPECT(current == own);
#endif
    OK(cudaMemPoolDestroy(own));
}

struct Lent {
    cudaIpcMemHandle_t memory;
    cudaIpcEventHandle_t event;
    cudaMemPoolPtrExportData pooled;
    int pool;
};

static void borrow(void *given)
{
    Lent *lent = (Lent *)given;
    cudaEvent_t event;
    cudaMemPool_t pool;
    void *memory, *pooled;
    start();
    OK(cudaIpcOpenMemHandle(&memory, lent->memory, cudaIpcMemLazyEnablePeerAccess));
    OK(cudaIpcOpenEventHandle(&event, lent->event));
    OK(cudaMemPoolImportFromShareableHandle(&pool, (void *)(intptr_t)lent->pool, cudaMemHandleTypePosixFileDescriptor, 0));
    OK(cudaMemPoolImportPointer(&pooled, pool, &lent->pooled));
    OK(cudaStreamWaitEvent(0, event));
    OK(cudaMemcpy(pooled, memory, BYTES, cudaMemcpyDeviceToDevice));
    expect_and_free(pooled, 2);
    OK(cudaMemPoolDestroy(pool));
    OK(cudaEventDestroy(event));
    OK(cudaIpcCloseMemHandle(memory));
}

static void two_processes()
{
    cudaMemPool_t pool = new_pool(cudaMemHandleTypePosixFileDescriptor);
    char *memory = filled(2), *pooled;
    cudaEvent_t event;
    Lent lent;
    OK(cudaMallocFromPoolAsync(&pooled, BYTES, pool, 0));
    OK(cudaMemPoolExportToShareableHandle(&lent.pool, pool, cudaMemHandleTypePosixFileDescriptor, 0));
    OK(cudaMemPoolExportPointer(&lent.pooled, pooled));
    OK(cudaIpcGetMemHandle(&lent.memory, memory));
    OK(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
    OK(cudaIpcGetEventHandle(&lent.event, event));
    OK(cudaEventRecord(event));
    OK(cudaStreamSynchronize(0));
    OK(fcntl(lent.pool, F_SETFD, 0));
    struct probe_actor *other = probe_actor(PROBE_AFRESH);
    ON(other, borrow, lent);
    probe_quit(other);
    close(lent.pool);
    expect_and_free(pooled, 2);
    OK(cudaEventDestroy(event));
    OK(cudaMemPoolDestroy(pool));
    OK(cudaFree(memory));
}

STEPS({"fills", fills}, {"directions", directions}, {"peer-copies", peer_copies}, {"volumes", volumes}, {"batches", batches},
      {"array-copies", array_copies}, {"array-queries", array_queries}, {"unbacked-arrays", unbacked_arrays},
      {"texture-queries", texture_queries}, {"host-memory", host_memory}, {"pool-settings", pool_settings},
      {"current-pool", current_pool}, {"two-processes", two_processes})
