/* Arrays and mipmapped arrays. What one takes follows the tiles in which a GPU lays it out. */
#include "../work/work.h"

enum { LAYERED = 1, FOR_SURFACES = 2, CUBEMAP = 4, GATHER = 8, DEPTH_TEXTURE = 16, SPARSE = 64, DEFERRED = 128, ALL_FLAGS = 0x1ff };
enum { TILE_BYTES = 64, TILE_ROWS = 8, MOST_TILES = 16, MAPPING_UNIT = 64 << 10, BLOCK = 4 };

static bool is_compressed(CUarray_format format)
{
    return format >= CU_AD_FORMAT_BC1_UNORM && format <= CU_AD_FORMAT_BC7_UNORM_SRGB;
}

/* A compressed format's element is a block of 4 by 4. */
unsigned element_size(CUarray_format format, unsigned channels)
{
    static const unsigned char block_channels[] = {4, 4, 4, 1, 2, 3, 4}, block_sizes[] = {8, 16, 16, 8, 16, 16, 16};
    if (is_compressed(format))
        return channels == block_channels[(format - CU_AD_FORMAT_BC1_UNORM) / 2] ? block_sizes[(format - CU_AD_FORMAT_BC1_UNORM) / 2] : 0;
    if (format >= CU_AD_FORMAT_UNORM_INT8X1 && format <= CU_AD_FORMAT_SNORM_INT16X4) {
        unsigned number = format - CU_AD_FORMAT_UNORM_INT8X1;
        return channels == 1u << number % 3 ? channels << number / 3 % 2 : 0;
    }
    channels *= channels == 1 || channels == 2 || channels == 4;
    switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8: case CU_AD_FORMAT_SIGNED_INT8: return channels;
    case CU_AD_FORMAT_UNSIGNED_INT16: case CU_AD_FORMAT_SIGNED_INT16: case CU_AD_FORMAT_HALF: return 2 * channels;
    case CU_AD_FORMAT_UNSIGNED_INT32: case CU_AD_FORMAT_SIGNED_INT32: case CU_AD_FORMAT_FLOAT: return 4 * channels;
    case CU_AD_FORMAT_UNORM_INT_101010_2: return channels == 4 ? 4 : 0;
    default: return 0;
    }
}

static bool is_for_video(CUarray_format format)
{
    return (format > CU_AD_FORMAT_UNORM_INT_101010_2 && format <= CU_AD_FORMAT_UINT16_PLANAR_444) ||
           (format >= CU_AD_FORMAT_P010 && format <= CU_AD_FORMAT_YUV444_16bit_SemiPlanar);
}

#define WITHIN(width, height, depth) (shape->Width <= (size_t)(width) && shape->Height <= (size_t)(height) && shape->Depth <= (size_t)(depth))
#define MOST(name) (shape->Flags & FOR_SURFACES ? ATTRIBUTE(MAXIMUM_SURFACE##name) : ATTRIBUTE(MAXIMUM_TEXTURE##name))
#define MOST_ALTERNATE(name) ATTRIBUTE(MAXIMUM_TEXTURE3D_##name##_ALTERNATE)

static bool has_valid_extent(const CUDA_ARRAY3D_DESCRIPTOR *shape)
{
    if (shape->Flags & GATHER)
        return shape->Height && !(shape->Flags & (LAYERED | CUBEMAP)) &&
               WITHIN(ATTRIBUTE(MAXIMUM_TEXTURE2D_GATHER_WIDTH), ATTRIBUTE(MAXIMUM_TEXTURE2D_GATHER_HEIGHT), 0);
    if (shape->Flags & CUBEMAP)
        return shape->Width == shape->Height && shape->Depth && shape->Depth % 6 == 0 &&
               WITHIN(MOST(CUBEMAP_WIDTH), MOST(CUBEMAP_WIDTH), shape->Flags & LAYERED ? MOST(CUBEMAP_LAYERED_LAYERS) : 6);
    if (shape->Flags & LAYERED)
        return shape->Depth && WITHIN(MOST(2D_LAYERED_WIDTH), MOST(2D_LAYERED_HEIGHT), MOST(2D_LAYERED_LAYERS));
    if (shape->Depth)
        return shape->Height && (WITHIN(MOST(3D_WIDTH), MOST(3D_HEIGHT), MOST(3D_DEPTH)) ||
                                 (!(shape->Flags & FOR_SURFACES) && WITHIN(MOST_ALTERNATE(WIDTH), MOST_ALTERNATE(HEIGHT), MOST_ALTERNATE(DEPTH))));
    return shape->Height ? WITHIN(MOST(2D_WIDTH), MOST(2D_HEIGHT), 0) : WITHIN(MOST(1D_WIDTH), 0, 0);
}

static CUresult check_shape(const CUDA_ARRAY3D_DESCRIPTOR *shape)
{
    REQUIRE(shape && shape->Width && shape->Flags <= ALL_FLAGS, INVALID_VALUE);
    if (is_for_video(shape->Format))
        return UNMODELLED;
    REQUIRE(element_size(shape->Format, shape->NumChannels) && has_valid_extent(shape), INVALID_VALUE);
    return unsafe_during_capture();
}

static bool is_solid(const CUDA_ARRAY3D_DESCRIPTOR *shape)
{
    return shape->Depth && !(shape->Flags & (LAYERED | CUBEMAP));
}

/* Tiles are stacked in a power of two, up to a limit: downwards in a flat array, and backwards in a solid one. */
static uint64_t stacked(uint64_t tiles)
{
    uint64_t stack = 1;
    while (stack < tiles && stack < MOST_TILES)
        stack *= 2;
    return round_up(tiles, stack);
}

static void end_array(void *object)
{
    unplace(&((struct array *)object)->extent);
    drop_store(((struct array *)object)->store);
}

static struct array *new_array(const CUDA_ARRAY3D_DESCRIPTOR *shape, enum kind kind, void *owner)
{
    struct array *array = CREATE(array, kind, owner, end_array);
    uint64_t texels = is_compressed(shape->Format) ? BLOCK : 1;
    array->shape = *shape;
    array->element = element_size(shape->Format, shape->NumChannels);
    array->row = round_up(shape->Width, texels) / texels * array->element;
    array->rows = round_up(MAX(shape->Height, 1), texels) / texels;
    array->slices = MAX(shape->Depth, 1);
    uint64_t tiles = round_up(array->rows, TILE_ROWS) / TILE_ROWS;
    array->footprint = round_up(array->row, TILE_BYTES) * TILE_ROWS * (is_solid(shape) ? tiles * stacked(array->slices) : stacked(tiles) * array->slices);
    return array;
}

/* A sparse or deferred one has no memory until some is mapped to it, which is not modelled. */
static CUresult back(struct array *array, void *handle)
{
    struct context *context = array->head.owner;
    uint64_t size = array->shape.Flags & (SPARSE | DEFERRED) ? 0 : array->footprint;
    if ((size && size <= GRANULE && place(&array->extent, context, FOR_ARRAYS, size, NULL)) ||
        new_store(&array->store, context->device, array->row * array->rows * array->slices, size > GRANULE ? round_up(size, GRANULE) : 0)) {
        destroy(array);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    ANSWER((struct array **)handle, array);
}

MODEL(cuArray3DCreate_v2)(CUarray *handle, const CUDA_ARRAY3D_DESCRIPTOR *shape)
{
    ENTER(CONTEXT);
    REQUIRE(handle, INVALID_VALUE);
    TRY(check_shape(shape));
    return back(new_array(shape, ARRAY, whole(current_context())), handle);
}

MODEL(cuArrayCreate_v2)(CUarray *handle, const CUDA_ARRAY_DESCRIPTOR *flat)
{
    return standin_cuArray3DCreate_v2(handle, flat ? &(CUDA_ARRAY3D_DESCRIPTOR){flat->Width, flat->Height, 0, flat->Format, flat->NumChannels, 0} : NULL);
}

MODEL(cuArray3DGetDescriptor_v2)(CUDA_ARRAY3D_DESCRIPTOR *shape, CUarray handle)
{
    ENTER(INIT);
    FIND(array, array, handle, ARRAY, INVALID_HANDLE);
    ANSWER(shape, array->shape);
}

MODEL(cuArrayGetDescriptor_v2)(CUDA_ARRAY_DESCRIPTOR *flat, CUarray handle)
{
    CUDA_ARRAY3D_DESCRIPTOR shape;
    TRY(standin_cuArray3DGetDescriptor_v2(&shape, handle));
    ANSWER(flat, ((CUDA_ARRAY_DESCRIPTOR){shape.Width, shape.Height, shape.Format, shape.NumChannels}));
}

static CUresult destroy_array(const void *handle, enum kind kind)
{
    ENTER(INIT);
    FIND(array, array, handle, kind, INVALID_HANDLE);
    struct context *context = find(array->head.owner, CTX);
    TRY(unsafe_during_capture());
    if (context) { /* a level lasts as long as its mipmap */
        wait_for_context(context);
        destroy(array);
    }
    return CUDA_SUCCESS;
}

MODEL(cuArrayDestroy)(CUarray array)
{
    return destroy_array(array, ARRAY);
}

MODEL(cuMipmappedArrayDestroy)(CUmipmappedArray mipmap)
{
    return destroy_array(mipmap, MIPMAP);
}

static size_t halved(size_t length)
{
    return length > 1 ? length / 2 : length;
}

MODEL(cuMipmappedArrayCreate)(CUmipmappedArray *handle, const CUDA_ARRAY3D_DESCRIPTOR *top, unsigned levels)
{
    ENTER(CONTEXT);
    REQUIRE(handle, INVALID_VALUE);
    TRY(check_shape(top));
    REQUIRE(MAX(top->Width, top->Height) <= (size_t)ATTRIBUTE(MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH), INVALID_VALUE);
    struct array *mipmap = new_array(top, MIPMAP, whole(current_context()));
    mipmap->footprint = 0;
    for (CUDA_ARRAY3D_DESCRIPTOR shape = *top;;) {
        struct array *level = new_array(&shape, ARRAY, mipmap);
        new_store(&level->store, current_context()->device, level->row * level->rows * level->slices, 0);
        mipmap->footprint += level->footprint;
        if (mipmap->head.owned.count >= levels || (shape.Width | shape.Height | (is_solid(top) ? shape.Depth : 0)) == 1)
            return back(mipmap, handle);
        shape.Width = halved(shape.Width);
        shape.Height = halved(shape.Height);
        shape.Depth = is_solid(top) ? halved(shape.Depth) : shape.Depth;
    }
}

MODEL(cuMipmappedArrayGetLevel)(CUarray *level, CUmipmappedArray handle, unsigned index)
{
    ENTER(INIT);
    FIND(array, mipmap, handle, MIPMAP, INVALID_HANDLE);
    REQUIRE(index < mipmap->head.owned.count, INVALID_VALUE);
    ANSWER(level, mipmap->head.owned.items[index]);
}

static CUresult requirements(CUDA_ARRAY_MEMORY_REQUIREMENTS *needs, const void *handle, enum kind kind, CUdevice device)
{
    ENTER(INIT);
    FIND(array, array, handle, kind, INVALID_HANDLE);
    REQUIRE_DEVICE(device);
    REQUIRE(array->shape.Flags & DEFERRED, INVALID_VALUE);
    ANSWER(needs, ((CUDA_ARRAY_MEMORY_REQUIREMENTS){.size = round_up(array->footprint, MAPPING_UNIT), .alignment = MAPPING_UNIT}));
}

MODEL(cuArrayGetMemoryRequirements)(CUDA_ARRAY_MEMORY_REQUIREMENTS *needs, CUarray array, CUdevice device)
{
    return requirements(needs, array, ARRAY, device);
}

MODEL(cuMipmappedArrayGetMemoryRequirements)(CUDA_ARRAY_MEMORY_REQUIREMENTS *needs, CUmipmappedArray mipmap, CUdevice device)
{
    return requirements(needs, mipmap, MIPMAP, device);
}

/* A tile has 64 KiB. Its sides are powers of two, and none is longer than the one before. */
static CUresult tiles_of(CUDA_ARRAY_SPARSE_PROPERTIES *found, const void *handle, enum kind kind)
{
    ENTER(INIT);
    FIND(array, array, handle, kind, INVALID_HANDLE);
    REQUIRE(found && array->shape.Flags & SPARSE && find(array->head.owner, CTX), INVALID_VALUE);
    unsigned bits = (unsigned)__builtin_ctz(MAPPING_UNIT / array->element), depth = is_solid(&array->shape) ? bits / 3 : 0;
    unsigned height = (bits - depth) / 2, width = bits - depth - height;
    *found = (CUDA_ARRAY_SPARSE_PROPERTIES){.tileExtent = {1u << width, 1u << height, 1u << depth}};
    EACH(array, level, array->head.owned) {
        if (level->shape.Width >> width && level->rows >> height)
            found->miptailFirstLevel++;
        else
            found->miptailSize += level->footprint;
    }
    found->miptailSize = round_up(found->miptailSize, MAPPING_UNIT);
    return CUDA_SUCCESS;
}

MODEL(cuArrayGetSparseProperties)(CUDA_ARRAY_SPARSE_PROPERTIES *found, CUarray array)
{
    return tiles_of(found, array, ARRAY);
}

MODEL(cuMipmappedArrayGetSparseProperties)(CUDA_ARRAY_SPARSE_PROPERTIES *found, CUmipmappedArray mipmap)
{
    return tiles_of(found, mipmap, MIPMAP);
}
