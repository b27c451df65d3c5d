/* The runtime's allocations, copies and fills. */
#include "runtime.h"

#define S cudaStream_t stream

RUNTIME(cudaMalloc)(void **memory, size_t size)
{
    GIVE(size ? NULL : memory, NULL);
    return memory && !size ? cudaSuccess : DRIVER(cuMemAlloc_v2, IT(memory), size);
}

RUNTIME(cudaMallocPitch)(void **memory, size_t *pitch, size_t width, size_t height)
{
    if (memory && pitch && !(width && height))
        return *memory = NULL, *pitch = 0, cudaSuccess;
    return DRIVER(cuMemAllocPitch_v2, IT(memory), pitch, width, height, 4);
}

RUNTIME(cudaMalloc3D)(cudaPitchedPtr *made, cudaExtent extent)
{
    REFUSE_UNLESS(made, cudaErrorInvalidValue);
    made->xsize = extent.width;
    made->ysize = extent.height;
    return standin_cudaMallocPitch(&made->ptr, &made->pitch, extent.width, extent.height * extent.depth);
}

AS(cudaMallocManaged, cuMemAllocManaged, (void **memory, size_t size, unsigned flags), IT(memory), size, flags)
AS(cudaMallocHost, cuMemAllocHost_v2, (void **memory, size_t size), memory, size)
AS(cudaHostAlloc, cuMemHostAlloc, (void **memory, size_t size, unsigned flags), memory, size, flags)
AS(cudaHostRegister, cuMemHostRegister_v2, (void *memory, size_t size, unsigned flags), memory, size, flags)
AS(cudaHostUnregister, cuMemHostUnregister, (void *memory), memory)
AS(cudaHostGetDevicePointer, cuMemHostGetDevicePointer_v2, (void **address, void *host, unsigned flags), IT(address), host, flags)
AS(cudaHostGetFlags, cuMemHostGetFlags, (unsigned *flags, void *host), flags, host)
AS(cudaFree, cuMemFree_v2, (void *memory), AT(memory))
AS(cudaFreeHost, cuMemFreeHost, (void *memory), memory)
AS(cudaMemGetInfo, cuMemGetInfo_v2, (size_t *available, size_t *total), available, total)
AS(cudaMallocAsync, cuMemAllocAsync, (void **memory, size_t size, S), IT(memory), size, IT(stream))
AS(cudaMallocFromPoolAsync, cuMemAllocFromPoolAsync, (void **memory, size_t size, cudaMemPool_t pool, S), IT(memory), size, IT(pool), IT(stream))
AS(cudaFreeAsync, cuMemFreeAsync, (void *memory, S), AT(memory), IT(stream))
AS(cudaMemPoolCreate, cuMemPoolCreate, (cudaMemPool_t *pool, const cudaMemPoolProps *properties), IT(pool), IT(properties))
AS(cudaMemPoolDestroy, cuMemPoolDestroy, (cudaMemPool_t pool), IT(pool))
AS(cudaMemPoolTrimTo, cuMemPoolTrimTo, (cudaMemPool_t pool, size_t keep), IT(pool), keep)
AS(cudaMemPoolGetAttribute, cuMemPoolGetAttribute, (cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value), IT(pool), (int)attribute, value)
AS(cudaMemPoolSetAttribute, cuMemPoolSetAttribute, (cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value), IT(pool), (int)attribute, value)
AS(cudaDeviceGetDefaultMemPool, cuDeviceGetDefaultMemPool, (cudaMemPool_t *pool, int device), IT(pool), device)
AS(cudaDeviceGetMemPool, cuDeviceGetMemPool, (cudaMemPool_t *pool, int device), IT(pool), device)
AS(cudaDeviceSetMemPool, cuDeviceSetMemPool, (int device, cudaMemPool_t pool), device, IT(pool))

RUNTIME(cudaPointerGetAttributes)(cudaPointerAttributes *found, const void *pointer)
{
    LOCK(INIT);
    REFUSE_UNLESS(!entered && found, entered ?: CUDA_ERROR_INVALID_VALUE);
    const struct memory *memory = memory_at(AT(pointer));
    found->type = !memory ? cudaMemoryTypeUnregistered : memory->kind == MANAGED ? cudaMemoryTypeManaged : is_on_host(memory) ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_HOST_POINTER};
    return noted(standin_cuPointerGetAttributes(3, asked, (void *[]){&found->device, &found->devicePointer, &found->hostPointer}, AT(pointer)));
}

/* Plain formats only. One that is not known gives a descriptor that is refused. */
static CUresult shape_of(CUDA_ARRAY3D_DESCRIPTOR *shape, const cudaChannelFormatDesc *format, cudaExtent extent, unsigned flags)
{
    static const CUarray_format formats[][3] = {{CU_AD_FORMAT_SIGNED_INT8, CU_AD_FORMAT_SIGNED_INT16, CU_AD_FORMAT_SIGNED_INT32},
                                                {CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_UNSIGNED_INT32},
                                                {0, CU_AD_FORMAT_HALF, CU_AD_FORMAT_FLOAT}};
    REQUIRE(format, INVALID_VALUE);
    if ((unsigned)format->f > cudaChannelFormatKindFloat)
        return UNMODELLED;
    if (format->x != 8 && format->x != 16 && format->x != 32)
        return (CUresult)cudaErrorInvalidChannelDescriptor;
    ANSWER(shape, ((CUDA_ARRAY3D_DESCRIPTOR){extent.width, extent.height, extent.depth, formats[format->f][format->x / 16],
                                             (unsigned)(1 + !!format->y + !!format->z + !!format->w), flags}));
}

RUNTIME(cudaMalloc3DArray)(cudaArray_t *array, const cudaChannelFormatDesc *format, cudaExtent extent, unsigned flags)
{
    CUDA_ARRAY3D_DESCRIPTOR shape;
    return noted(shape_of(&shape, format, extent, flags)) ?: DRIVER(cuArray3DCreate_v2, IT(array), &shape);
}

RUNTIME(cudaMallocArray)(cudaArray_t *array, const cudaChannelFormatDesc *format, size_t width, size_t height, unsigned flags)
{
    return standin_cudaMalloc3DArray(array, format, (cudaExtent){width, height, 0}, flags);
}

RUNTIME(cudaMallocMipmappedArray)(cudaMipmappedArray_t *mipmap, const cudaChannelFormatDesc *format, cudaExtent extent, unsigned levels, unsigned flags)
{
    CUDA_ARRAY3D_DESCRIPTOR shape;
    return noted(shape_of(&shape, format, extent, flags)) ?: DRIVER(cuMipmappedArrayCreate, IT(mipmap), &shape, levels);
}

RUNTIME(cudaFreeArray)(cudaArray_t array)
{
    return array ? DRIVER(cuArrayDestroy, IT(array)) : cudaSuccess;
}

RUNTIME(cudaFreeMipmappedArray)(cudaMipmappedArray_t mipmap)
{
    return mipmap ? DRIVER(cuMipmappedArrayDestroy, IT(mipmap)) : cudaSuccess;
}

static CUmemorytype type_of(cudaMemcpyKind kind, cudaArray_t array, bool is_target)
{
    bool on_device = kind == cudaMemcpyDeviceToDevice || kind == (is_target ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost);
    return array ? CU_MEMORYTYPE_ARRAY : on_device ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_UNIFIED;
}

#define END(end, is_target) \
    .end##MemoryType = type_of(given->kind, given->end##Array, is_target), .end##Array = IT(given->end##Array), \
    .end##Device = AT(given->end##Ptr.ptr), .end##Pitch = given->end##Ptr.pitch, .end##Height = given->end##Ptr.ysize, \
    .end##XInBytes = given->end##Pos.x * (given->end##Array ? element : 1), .end##Y = given->end##Pos.y, .end##Z = given->end##Pos.z

/* With an array, widths count its elements. */
CUresult copy_from(CUDA_MEMCPY3D *copy, const cudaMemcpy3DParms *given)
{
    ENTER(INIT);
    REQUIRE(given, INVALID_VALUE);
    if ((unsigned)given->kind > cudaMemcpyDefault)
        return (CUresult)cudaErrorInvalidMemcpyDirection;
    const struct array *array = find(given->srcArray, ARRAY) ?: find(given->dstArray, ARRAY);
    size_t element = array ? array->element : 1;
    ANSWER(copy, ((CUDA_MEMCPY3D){END(src, false), END(dst, true), .WidthInBytes = given->extent.width * element,
                                  .Height = given->extent.height, .Depth = given->extent.depth}));
}

static cudaError_t copy(const cudaMemcpy3DParms *given, void *stream, enum waiting waiting)
{
    CUDA_MEMCPY3D whole;
    return noted(copy_from(&whole, given) ?: submit_copy(whole, stream, waiting));
}

static cudaError_t copy_symbol(const void *symbol, const void *other, size_t size, size_t offset, cudaMemcpyKind kind, bool is_target,
                               void *stream, enum waiting waiting)
{
    CUdeviceptr address;
    size_t room;
    CUresult result = symbol_address(&address, &room, symbol);
    REFUSE_UNLESS(!result && offset <= room && size <= room - offset, result ?: CUDA_ERROR_INVALID_VALUE);
    void *own = IT(address + offset);
    return copy(&(cudaMemcpy3DParms){.dstPtr.ptr = is_target ? own : IT(other), .srcPtr.ptr = is_target ? IT(other) : own,
                                     .extent = {size, 1, 1}, .kind = kind}, stream, waiting);
}

static cudaError_t fill(cudaPitchedPtr to, int value, cudaExtent extent, void *stream, enum waiting waiting)
{
    for (size_t slice = 0; slice < extent.depth; slice++) {
        CUDA_MEMSET_NODE_PARAMS_v2 one = {AT(to.ptr) + slice * to.pitch * to.ysize, to.pitch, (unsigned char)value, 1, extent.width, extent.height, NULL};
        CUresult result = submit_fill(one, stream, waiting);
        REFUSE_UNLESS(!result, result);
    }
    return cudaSuccess;
}

#define SPREAD(...) __VA_ARGS__
#define FORMS(name, function, arguments, ...)                                                                 \
    RUNTIME(name)(__VA_ARGS__) { return function(SPREAD arguments, IT(LEGACY), BLOCKING); }                   \
    RUNTIME(name##_ptds)(__VA_ARGS__) { return function(SPREAD arguments, IT(PER_THREAD), BLOCKING); }        \
    RUNTIME(name##Async)(__VA_ARGS__, S) { return function(SPREAD arguments, stream, QUEUED); }
#define ROWS(to_pitch, from_pitch, height) \
    (&(cudaMemcpy3DParms){.dstPtr = {to, to_pitch, 0, 0}, .srcPtr = {IT(from), from_pitch, 0, 0}, .extent = {width, height, 1}, .kind = kind})

FORMS(cudaMemcpy, copy, ROWS(0, 0, 1), void *to, const void *from, size_t width, cudaMemcpyKind kind)
FORMS(cudaMemcpy2D, copy, ROWS(to_pitch, from_pitch, height), void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
      size_t height, cudaMemcpyKind kind)
FORMS(cudaMemcpy3D, copy, (given), const cudaMemcpy3DParms *given)
FORMS(cudaMemcpyToSymbol, copy_symbol, (symbol, from, size, offset, kind, true), const void *symbol, const void *from, size_t size,
      size_t offset, cudaMemcpyKind kind)
FORMS(cudaMemcpyFromSymbol, copy_symbol, (symbol, to, size, offset, kind, false), void *to, const void *symbol, size_t size, size_t offset,
      cudaMemcpyKind kind)
FORMS(cudaMemset, fill, ((cudaPitchedPtr){.ptr = to}, value, (cudaExtent){size, 1, 1}), void *to, int value, size_t size)
FORMS(cudaMemset2D, fill, ((cudaPitchedPtr){.ptr = to, .pitch = pitch}, value, (cudaExtent){width, height, 1}), void *to, size_t pitch,
      int value, size_t width, size_t height)
FORMS(cudaMemset3D, fill, (to, value, extent), cudaPitchedPtr to, int value, cudaExtent extent)

AS(cudaMemcpyBatchAsync, cuMemcpyBatchAsync_v2,
   (void *const *targets, const void *const *sources, const size_t *sizes, size_t count, cudaMemcpyAttributes *attributes,
    size_t *starts, size_t attribute_count, cudaStream_t stream),
   IT(targets), IT(sources), IT(sizes), count, IT(attributes), starts, attribute_count, IT(stream))
