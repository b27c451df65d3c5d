/* Copies and fills. Each is checked against the allocations, and done at once unless it is being captured. */
#include "standin.h"

/* A larger one is checked but not carried out, so that a probe can pass sizes beyond 4 GiB. */
enum { MOST_MOVED = 256 << 20 };

struct place {
    CUmemorytype type;
    uint64_t address, x, y, z, pitch, height;
    CUarray array;
};
struct extent {
    uint64_t width, height, depth;
};

static CUresult locate(char **bytes, struct place *side, struct extent extent)
{
    struct object *array = find(side->array, ARRAY), *memory = memory_at(side->address);
    uint64_t room = UINT64_MAX;
    if (side->type == CU_MEMORYTYPE_ARRAY) {
        REQUIRE(array, INVALID_HANDLE);
        *bytes = array->array.bytes;
        room = array->charged;
        side->pitch = array->array.row;
        side->height = array->array.shape.Height;
    } else if (side->type != CU_MEMORYTYPE_HOST && memory) {
        *bytes = memory->memory.bytes + (side->address - memory->memory.address);
        room = memory->memory.size - (side->address - memory->memory.address);
    } else {
        REQUIRE(side->address && (side->type == CU_MEMORYTYPE_HOST || side->type == CU_MEMORYTYPE_UNIFIED), INVALID_VALUE);
        *bytes = (char *)side->address;
    }
    uint64_t start = (side->z * side->height + side->y) * side->pitch + side->x;
    uint64_t rows = (extent.depth - 1) * side->height + extent.height - 1;
    REQUIRE(!rows || side->pitch >= extent.width, INVALID_VALUE);
    REQUIRE(start <= room && extent.width <= room && rows * side->pitch + extent.width <= room - start, INVALID_VALUE);
    *bytes += start;
    return CUDA_SUCCESS;
}

static CUresult copy(struct place to, struct place from, struct extent extent, CUstream stream)
{
    char *target, *source;
    bool captured;
    ENTER(CONTEXT);
    if (!extent.width || !extent.height || !extent.depth)
        return CUDA_SUCCESS;
    TRY(locate(&target, &to, extent));
    TRY(locate(&source, &from, extent));
    TRY(submit(stream, CU_GRAPH_NODE_TYPE_MEMCPY, NULL, &captured));
    if (captured || extent.width * extent.height * extent.depth > MOST_MOVED)
        return CUDA_SUCCESS;
    for (uint64_t z = 0; z < extent.depth; z++)
        for (uint64_t y = 0; y < extent.height; y++)
            memmove(target + (z * to.height + y) * to.pitch, source + (z * from.height + y) * from.pitch, extent.width);
    return CUDA_SUCCESS;
}

#define AT(kind, where) ((struct place){.type = CU_MEMORYTYPE_##kind, .address = (uint64_t)(where)})
#define LINEAR(name, async_name, to_type, to_kind, from_type, from_kind)                                   \
    MODEL(async_name)(to_type to, from_type from, size_t size, CUstream stream)                            \
    {                                                                                                      \
        return copy(AT(to_kind, to), AT(from_kind, from), (struct extent){size, 1, 1}, stream);            \
    }                                                                                                      \
    MODEL(name)(to_type to, from_type from, size_t size)                                                   \
    {                                                                                                      \
        return standin_##async_name(to, from, size, NULL);                                                 \
    }
LINEAR(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, CUdeviceptr, DEVICE, const void *, HOST)
LINEAR(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, void *, HOST, CUdeviceptr, DEVICE)
LINEAR(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, CUdeviceptr, DEVICE, CUdeviceptr, DEVICE)
LINEAR(cuMemcpy, cuMemcpyAsync, CUdeviceptr, UNIFIED, CUdeviceptr, UNIFIED)

#define SIDE(copy, end, slice, rows)                                                                       \
    ((struct place){copy->end##MemoryType,                                                                  \
                   copy->end##MemoryType == CU_MEMORYTYPE_HOST ? (uint64_t)copy->end##Host : copy->end##Device, \
                   copy->end##XInBytes, copy->end##Y, slice, copy->end##Pitch, rows, copy->end##Array})

MODEL(cuMemcpy2DAsync_v2)(const CUDA_MEMCPY2D *what, CUstream stream)
{
    REQUIRE(what, INVALID_VALUE);
    return copy(SIDE(what, dst, 0, 0), SIDE(what, src, 0, 0), (struct extent){what->WidthInBytes, what->Height, 1}, stream);
}

MODEL(cuMemcpy2D_v2)(const CUDA_MEMCPY2D *what)
{
    return standin_cuMemcpy2DAsync_v2(what, NULL);
}
SAME_AS(cuMemcpy2DUnaligned_v2, cuMemcpy2D_v2);

MODEL(cuMemcpy3DAsync_v2)(const CUDA_MEMCPY3D *what, CUstream stream)
{
    REQUIRE(what, INVALID_VALUE);
    return copy(SIDE(what, dst, what->dstZ, what->dstHeight), SIDE(what, src, what->srcZ, what->srcHeight),
                (struct extent){what->WidthInBytes, what->Height, what->Depth}, stream);
}

MODEL(cuMemcpy3D_v2)(const CUDA_MEMCPY3D *what)
{
    return standin_cuMemcpy3DAsync_v2(what, NULL);
}

static CUresult fill(CUdeviceptr address, size_t pitch, const void *value, size_t size, size_t width, size_t height,
                     CUstream stream)
{
    struct place to = {.type = CU_MEMORYTYPE_DEVICE, .address = address, .pitch = pitch};
    char *target;
    bool captured;
    ENTER(CONTEXT);
    if (!width || !height)
        return CUDA_SUCCESS;
    TRY(locate(&target, &to, (struct extent){width * size, height, 1}));
    TRY(submit(stream, CU_GRAPH_NODE_TYPE_MEMSET, NULL, &captured));
    for (size_t y = 0; y < height && !captured && width * size * height <= MOST_MOVED; y++)
        for (size_t x = 0; x < width; x++)
            memcpy(target + y * pitch + x * size, value, size);
    return CUDA_SUCCESS;
}

#define FILL(bits, type)                                                                                   \
    MODEL(cuMemsetD2D##bits##Async)(CUdeviceptr to, size_t pitch, type value, size_t width, size_t height, \
                                    CUstream stream)                                                       \
    {                                                                                                      \
        return fill(to, pitch, &value, sizeof value, width, height, stream);                               \
    }                                                                                                      \
    MODEL(cuMemsetD2D##bits##_v2)(CUdeviceptr to, size_t pitch, type value, size_t width, size_t height)   \
    {                                                                                                      \
        return fill(to, pitch, &value, sizeof value, width, height, NULL);                                 \
    }                                                                                                      \
    MODEL(cuMemsetD##bits##Async)(CUdeviceptr to, type value, size_t count, CUstream stream)               \
    {                                                                                                      \
        return fill(to, 0, &value, sizeof value, count, 1, stream);                                        \
    }                                                                                                      \
    MODEL(cuMemsetD##bits##_v2)(CUdeviceptr to, type value, size_t count)                                  \
    {                                                                                                      \
        return fill(to, 0, &value, sizeof value, count, 1, NULL);                                          \
    }
FILL(8, unsigned char)
FILL(16, unsigned short)
FILL(32, unsigned int)
