/* Texture and surface objects, and the older references. They keep their settings; no kernel reads through them. */
#include "../work/work.h"
#include "memory.h"

enum { FOR_SURFACES = 2, OVERRIDE_FORMAT = 1, CUBEMAP = 4, SEAMLESS = 0x40, TEXTURE_FLAGS = 0x73 };

struct view {
    struct object head;
    CUDA_RESOURCE_DESC resource;
    CUDA_TEXTURE_DESC sampling;
    CUDA_RESOURCE_VIEW_DESC view;
    bool is_bound;
    CUarray_format format;
    int channels;
};

/* A GPU allows more than its attribute says, up to 4 GiB. */
static uint64_t widest_linear_texture(uint64_t element)
{
    return MIN(4 * (uint64_t)ATTRIBUTE(MAXIMUM_TEXTURE1D_LINEAR_WIDTH), ((uint64_t)4 << 30) / element);
}

MODEL(cuDeviceGetTexture1DLinearMaxWidth)(size_t *width, CUarray_format format, unsigned channels, CUdevice device)
{
    ENTER(INIT);
    REQUIRE_DEVICE(device);
    REQUIRE(element_size(format, channels), INVALID_VALUE);
    ANSWER(width, widest_linear_texture(element_size(format, channels)));
}

static CUresult check_resource(const CUDA_RESOURCE_DESC *resource)
{
    REQUIRE(resource && !resource->flags, INVALID_VALUE);
    const __typeof__(resource->res) *of = &resource->res;
    uint64_t element = element_size(of->linear.format, of->linear.numChannels);
    switch (resource->resType) {
    case CU_RESOURCE_TYPE_ARRAY: REQUIRE(find(of->array.hArray, ARRAY), INVALID_HANDLE); return CUDA_SUCCESS;
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY: REQUIRE(find(of->mipmap.hMipmappedArray, MIPMAP), INVALID_HANDLE); return CUDA_SUCCESS;
    case CU_RESOURCE_TYPE_LINEAR:
        REQUIRE(element && of->linear.sizeInBytes / element <= widest_linear_texture(element), INVALID_VALUE);
        break;
    case CU_RESOURCE_TYPE_PITCH2D:
        REQUIRE(element && of->pitch2D.width * element <= of->pitch2D.pitchInBytes, INVALID_VALUE);
        REQUIRE(of->pitch2D.pitchInBytes % ATTRIBUTE(TEXTURE_PITCH_ALIGNMENT) == 0, INVALID_VALUE);
        REQUIRE(of->pitch2D.height <= (uint64_t)ATTRIBUTE(MAXIMUM_TEXTURE2D_LINEAR_HEIGHT), INVALID_VALUE);
        break;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
    REQUIRE(memory_at(of->linear.devPtr) && of->linear.devPtr % ATTRIBUTE(TEXTURE_ALIGNMENT) == 0, INVALID_VALUE);
    return CUDA_SUCCESS;
}

static struct view *new_view(enum kind kind, void *owner)
{
    struct view *view = CREATE(view, kind, owner, NULL);
    view->format = CU_AD_FORMAT_FLOAT;
    view->channels = 1;
    return view;
}

MODEL(cuTexObjectCreate)(CUtexObject *handle, const CUDA_RESOURCE_DESC *resource, const CUDA_TEXTURE_DESC *sampling, const CUDA_RESOURCE_VIEW_DESC *given)
{
    ENTER(CONTEXT);
    REQUIRE(handle && sampling, INVALID_VALUE);
    TRY(check_resource(resource));
    TRY(unsafe_during_capture());
    REQUIRE(!given || resource->resType <= CU_RESOURCE_TYPE_MIPMAPPED_ARRAY, INVALID_VALUE);
    const struct array *array = resource->resType <= CU_RESOURCE_TYPE_MIPMAPPED_ARRAY ? (void *)resource->res.array.hArray : NULL;
    REQUIRE(!(sampling->flags & SEAMLESS) || (array && array->shape.Flags & CUBEMAP), INVALID_VALUE);
    if (given && given->format) { /* a compressed view has a block for each of the array's elements */
        size_t scale = given->format >= CU_RES_VIEW_FORMAT_UNSIGNED_BC1 && array->shape.Format <= CU_AD_FORMAT_FLOAT ? 4 : 1;
        REQUIRE(given->width == array->shape.Width * scale && given->height == array->shape.Height * scale, INVALID_VALUE);
        REQUIRE(given->lastLayer < array->slices, INVALID_VALUE);
    }
    struct view *view = new_view(TEXTURE, whole(current_context()));
    view->resource = *resource;
    view->sampling = *sampling;
    memset(view->sampling.borderColor, 0, sizeof view->sampling.borderColor); /* a GPU does not give it back */
    if (given)
        view->view = *given;
    ANSWER(handle, (CUtexObject)view);
}

MODEL(cuSurfObjectCreate)(CUsurfObject *handle, const CUDA_RESOURCE_DESC *resource)
{
    ENTER(CONTEXT);
    REQUIRE(handle && resource && resource->resType == CU_RESOURCE_TYPE_ARRAY, INVALID_VALUE);
    TRY(check_resource(resource));
    struct view *view = new_view(SURFACE, whole(current_context()));
    view->resource = *resource;
    ANSWER(handle, (CUsurfObject)view);
}

#define GETTER(name, handle_type, kind, type, condition, value) \
    MODEL(name)(type *output, handle_type handle)               \
    {                                                           \
        ENTER(CONTEXT);                                         \
        FIND(view, view, handle, kind, INVALID_VALUE);          \
        REQUIRE(condition, INVALID_VALUE);                      \
        ANSWER(output, view->value);                            \
    }
GETTER(cuTexObjectGetResourceDesc, CUtexObject, TEXTURE, CUDA_RESOURCE_DESC, true, resource)
GETTER(cuTexObjectGetTextureDesc, CUtexObject, TEXTURE, CUDA_TEXTURE_DESC, true, sampling)
GETTER(cuTexObjectGetResourceViewDesc, CUtexObject, TEXTURE, CUDA_RESOURCE_VIEW_DESC, true, view)
GETTER(cuSurfObjectGetResourceDesc, CUsurfObject, SURFACE, CUDA_RESOURCE_DESC, true, resource)

MODEL(cuTexObjectDestroy)(CUtexObject handle)
{
    return destroy_handle((void *)handle, TEXTURE, handle ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS);
}

MODEL(cuSurfObjectDestroy)(CUsurfObject handle)
{
    return destroy_handle((void *)handle, SURFACE, handle ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS);
}

void *new_reference(enum kind kind, void *owner)
{
    struct view *view = new_view(kind, owner);
    view->sampling.addressMode[0] = view->sampling.addressMode[1] = view->sampling.addressMode[2] = CU_TR_ADDRESS_MODE_CLAMP;
    return view;
}

MODEL(cuTexRefCreate)(CUtexref *handle)
{
    ENTER(CONTEXT);
    ANSWER(handle, new_reference(TEXREF, whole(current_context())));
}

MODEL(cuTexRefDestroy)(CUtexref handle)
{
    ENTER(CONTEXT);
    FIND(view, view, handle, TEXREF, INVALID_VALUE);
    REQUIRE(find(view->head.owner, CTX), INVALID_VALUE);
    destroy(view);
    return CUDA_SUCCESS;
}

#define REFERENCE(name, handle) ENTER(CONTEXT); FIND(view, name, handle, TEXREF, INVALID_VALUE)
#define SETTING(name, type, given_type, condition, field)                       \
    GETTER(cuTexRefGet##name, CUtexref, TEXREF, type, true, sampling.field)     \
    MODEL(cuTexRefSet##name)(CUtexref handle, given_type value)                 \
    {                                                                           \
        REFERENCE(view, handle);                                                \
        REQUIRE(condition, INVALID_VALUE);                                      \
        view->sampling.field = value;                                           \
        return CUDA_SUCCESS;                                                    \
    }
SETTING(FilterMode, CUfilter_mode, CUfilter_mode, (unsigned)value <= CU_TR_FILTER_MODE_LINEAR, filterMode)
SETTING(MipmapFilterMode, CUfilter_mode, CUfilter_mode, (unsigned)value <= CU_TR_FILTER_MODE_LINEAR, mipmapFilterMode)
SETTING(MipmapLevelBias, float, float, true, mipmapLevelBias)
SETTING(MaxAnisotropy, int, unsigned, true, maxAnisotropy)
SETTING(Flags, unsigned, unsigned, !(value & ~TEXTURE_FLAGS), flags)

#define BOUND_TO(type) (view->is_bound && view->resource.resType == CU_RESOURCE_TYPE_##type)
GETTER(cuTexRefGetArray, CUtexref, TEXREF, CUarray, BOUND_TO(ARRAY), resource.res.array.hArray)
GETTER(cuTexRefGetMipmappedArray, CUtexref, TEXREF, CUmipmappedArray, BOUND_TO(MIPMAPPED_ARRAY), resource.res.mipmap.hMipmappedArray)
GETTER(cuTexRefGetAddress_v2, CUtexref, TEXREF, CUdeviceptr, BOUND_TO(LINEAR) || BOUND_TO(PITCH2D), resource.res.linear.devPtr)
GETTER(cuSurfRefGetArray, CUsurfref, SURFREF, CUarray, BOUND_TO(ARRAY), resource.res.array.hArray)

static CUresult bind(struct view *view, CUDA_RESOURCE_DESC resource)
{
    TRY(check_resource(&resource));
    view->resource = resource;
    view->is_bound = true;
    return CUDA_SUCCESS;
}

static CUresult bind_array(const void *handle, enum kind kind, CUresourcetype type, void *given, unsigned flags)
{
    ENTER(CONTEXT);
    FIND(view, view, handle, kind, INVALID_VALUE);
    REQUIRE(flags <= (kind == TEXREF ? OVERRIDE_FORMAT : 0), INVALID_VALUE);
    const struct array *array = find(given, type == CU_RESOURCE_TYPE_ARRAY ? ARRAY : MIPMAP);
    REQUIRE(array && (kind == TEXREF || array->shape.Flags & FOR_SURFACES), INVALID_VALUE);
    view->format = array->shape.Format;
    view->channels = (int)array->shape.NumChannels;
    return bind(view, (CUDA_RESOURCE_DESC){.resType = type, .res.array.hArray = given});
}

MODEL(cuTexRefSetArray)(CUtexref handle, CUarray array, unsigned flags)
{
    return bind_array(handle, TEXREF, CU_RESOURCE_TYPE_ARRAY, array, flags);
}

MODEL(cuTexRefSetMipmappedArray)(CUtexref handle, CUmipmappedArray mipmap, unsigned flags)
{
    return bind_array(handle, TEXREF, CU_RESOURCE_TYPE_MIPMAPPED_ARRAY, mipmap, flags);
}

MODEL(cuSurfRefSetArray)(CUsurfref handle, CUarray array, unsigned flags)
{
    return bind_array(handle, SURFREF, CU_RESOURCE_TYPE_ARRAY, array, flags);
}

MODEL(cuTexRefSetAddress_v2)(size_t *offset, CUtexref handle, CUdeviceptr address, size_t size)
{
    REFERENCE(view, handle);
    size_t excess = address % ATTRIBUTE(TEXTURE_ALIGNMENT);
    view->is_bound = false;
    if (address)
        TRY(bind(view, (CUDA_RESOURCE_DESC){.resType = CU_RESOURCE_TYPE_LINEAR, .res.linear = {address - excess, view->format, (unsigned)view->channels, size + excess}}));
    GIVE(offset, excess);
    return CUDA_SUCCESS;
}

MODEL(cuTexRefSetAddress2D_v3)(CUtexref handle, const CUDA_ARRAY_DESCRIPTOR *shape, CUdeviceptr address, size_t pitch)
{
    REFERENCE(view, handle);
    REQUIRE(shape, INVALID_VALUE);
    return bind(view, (CUDA_RESOURCE_DESC){.resType = CU_RESOURCE_TYPE_PITCH2D,
                                           .res.pitch2D = {address, shape->Format, shape->NumChannels, shape->Width, shape->Height, pitch}});
}
SAME_AS(cuTexRefSetAddress2D_v2, cuTexRefSetAddress2D_v3);

MODEL(cuTexRefSetFormat)(CUtexref handle, CUarray_format format, int channels)
{
    REFERENCE(view, handle);
    REQUIRE(element_size(format, (unsigned)channels), INVALID_VALUE);
    view->format = format;
    view->channels = channels;
    return CUDA_SUCCESS;
}

MODEL(cuTexRefGetFormat)(CUarray_format *format, int *channels, CUtexref handle)
{
    REFERENCE(view, handle);
    GIVE(format, view->format);
    GIVE(channels, view->channels);
    return CUDA_SUCCESS;
}

MODEL(cuTexRefSetAddressMode)(CUtexref handle, int dimension, CUaddress_mode mode)
{
    REFERENCE(view, handle);
    REQUIRE((unsigned)dimension < 3 && (unsigned)mode <= CU_TR_ADDRESS_MODE_BORDER, INVALID_VALUE);
    ANSWER(view->sampling.addressMode + dimension, mode);
}

MODEL(cuTexRefGetAddressMode)(CUaddress_mode *mode, CUtexref handle, int dimension)
{
    REFERENCE(view, handle);
    REQUIRE((unsigned)dimension < 3, INVALID_VALUE);
    ANSWER(mode, view->sampling.addressMode[dimension]);
}

MODEL(cuTexRefSetMipmapLevelClamp)(CUtexref handle, float least, float most)
{
    REFERENCE(view, handle);
    view->sampling.minMipmapLevelClamp = least;
    view->sampling.maxMipmapLevelClamp = most;
    return CUDA_SUCCESS;
}

MODEL(cuTexRefGetMipmapLevelClamp)(float *least, float *most, CUtexref handle)
{
    REFERENCE(view, handle);
    REQUIRE(least, INVALID_VALUE);
    *least = view->sampling.minMipmapLevelClamp;
    ANSWER(most, view->sampling.maxMipmapLevelClamp);
}

MODEL(cuTexRefSetBorderColor)(CUtexref handle, float *colour)
{
    REFERENCE(view, handle);
    REQUIRE(colour, INVALID_VALUE);
    memcpy(view->sampling.borderColor, colour, sizeof view->sampling.borderColor);
    return CUDA_SUCCESS;
}

MODEL(cuTexRefGetBorderColor)(float *colour, CUtexref handle)
{
    REFERENCE(view, handle);
    REQUIRE(colour, INVALID_VALUE);
    memcpy(colour, view->sampling.borderColor, sizeof view->sampling.borderColor);
    return CUDA_SUCCESS;
}
