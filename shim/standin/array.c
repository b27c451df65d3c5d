/* Arrays, mipmapped arrays, and the texture and surface objects over memory. */
#include "standin.h"

static size_t channel_size(CUarray_format format)
{
    switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8: case CU_AD_FORMAT_SIGNED_INT8: return 1;
    case CU_AD_FORMAT_UNSIGNED_INT16: case CU_AD_FORMAT_SIGNED_INT16: case CU_AD_FORMAT_HALF: return 2;
    case CU_AD_FORMAT_UNSIGNED_INT32: case CU_AD_FORMAT_SIGNED_INT32: case CU_AD_FORMAT_FLOAT: return 4;
    default: return 0;
    }
}

static CUresult make_array(struct object **made, CUDA_ARRAY3D_DESCRIPTOR shape, struct object *owner)
{
    unsigned channels = shape.NumChannels;
    REQUIRE(shape.Width && (channels == 1 || channels == 2 || channels == 4), INVALID_VALUE);
    REQUIRE(shape.Width <= 1 << 17 && shape.Height <= 1 << 16 && shape.Depth <= 1 << 15, INVALID_VALUE);
    if (!channel_size(shape.Format))
        return shape.Format ? UNMODELLED : CUDA_ERROR_INVALID_VALUE;
    struct object *array = create(ARRAY, owner);
    array->array.shape = shape;
    array->array.row = shape.Width * channels * channel_size(shape.Format);
    uint64_t size = array->array.row * (shape.Height ? shape.Height : 1) * (shape.Depth ? shape.Depth : 1);
    if (charge(array, size) || !(array->array.bytes = reserve_bytes(size))) {
        destroy(array);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *made = array;
    return CUDA_SUCCESS;
}

MODEL(cuArray3DCreate_v2)(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape)
{
    ENTER(CONTEXT);
    REQUIRE(array && shape, INVALID_VALUE);
    TRY(unsafe_during_capture());
    return make_array((struct object **)array, *shape, current_context());
}

MODEL(cuArrayCreate_v2)(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *flat)
{
    if (!flat)
        return standin_cuArray3DCreate_v2(array, NULL);
    CUDA_ARRAY3D_DESCRIPTOR shape = {flat->Width, flat->Height, 0, flat->Format, flat->NumChannels, 0};
    return standin_cuArray3DCreate_v2(array, &shape);
}

MODEL(cuArray3DGetDescriptor_v2)(CUDA_ARRAY3D_DESCRIPTOR *shape, CUarray array)
{
    ENTER(INIT);
    REQUIRE(find(array, ARRAY), INVALID_HANDLE);
    REQUIRE(shape, INVALID_VALUE);
    *shape = ((struct object *)array)->array.shape;
    return CUDA_SUCCESS;
}

MODEL(cuArrayGetDescriptor_v2)(CUDA_ARRAY_DESCRIPTOR *flat, CUarray array)
{
    CUDA_ARRAY3D_DESCRIPTOR shape;
    TRY(standin_cuArray3DGetDescriptor_v2(flat ? &shape : NULL, array));
    *flat = (CUDA_ARRAY_DESCRIPTOR){shape.Width, shape.Height, shape.Format, shape.NumChannels};
    return CUDA_SUCCESS;
}

static CUresult destroy_handle(const void *handle, enum kind kind)
{
    ENTER(INIT);
    REQUIRE(find(handle, kind), INVALID_HANDLE);
    destroy((struct object *)handle);
    return CUDA_SUCCESS;
}

MODEL(cuArrayDestroy)(CUarray array)
{
    return destroy_handle(array, ARRAY);
}

MODEL(cuMipmappedArrayCreate)(CUmipmappedArray *handle, const CUDA_ARRAY3D_DESCRIPTOR *top, unsigned levels)
{
    ENTER(CONTEXT);
    REQUIRE(handle && top, INVALID_VALUE);
    struct object *mipmap = create(MIPMAP, current_context()), *array;
    CUDA_ARRAY3D_DESCRIPTOR shape = *top;
    for (unsigned level = 0; !level || (level < levels && level < 17); level++) {
        CUresult result = make_array(&array, shape, mipmap);
        if (result) {
            destroy(mipmap);
            return result;
        }
        array->array.level = level;
        shape.Width = (shape.Width + 1) / 2;
        shape.Height = (shape.Height + 1) / 2;
        shape.Depth = (shape.Depth + 1) / 2;
    }
    *handle = (CUmipmappedArray)mipmap;
    return CUDA_SUCCESS;
}

MODEL(cuMipmappedArrayGetLevel)(CUarray *handle, CUmipmappedArray mipmap, unsigned level)
{
    ENTER(INIT);
    REQUIRE(find(mipmap, MIPMAP), INVALID_HANDLE);
    EACH(array, ARRAY) {
        if (handle && array->owner == (struct object *)mipmap && array->array.level == level) {
            *handle = (CUarray)array;
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_INVALID_VALUE;
}

MODEL(cuMipmappedArrayDestroy)(CUmipmappedArray mipmap)
{
    return destroy_handle(mipmap, MIPMAP);
}

MODEL(cuSurfObjectCreate)(CUsurfObject *handle, const CUDA_RESOURCE_DESC *resource)
{
    ENTER(CONTEXT);
    REQUIRE(handle && resource, INVALID_VALUE);
    bool valid = resource->resType == CU_RESOURCE_TYPE_ARRAY ? find(resource->res.array.hArray, ARRAY)
                 : resource->resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY
                     ? find(resource->res.mipmap.hMipmappedArray, MIPMAP)
                     : memory_at(resource->res.linear.devPtr);
    REQUIRE(valid, INVALID_VALUE);
    struct object *view = create(VIEW, current_context());
    view->view.resource = *resource;
    *handle = (uintptr_t)view;
    return CUDA_SUCCESS;
}

MODEL(cuTexObjectCreate)(CUtexObject *handle, const CUDA_RESOURCE_DESC *resource, const CUDA_TEXTURE_DESC *sampling,
                         const CUDA_RESOURCE_VIEW_DESC *view)
{
    (void)view;
    return standin_cuSurfObjectCreate(sampling ? handle : NULL, resource);
}

MODEL(cuTexObjectGetResourceDesc)(CUDA_RESOURCE_DESC *resource, CUtexObject handle)
{
    ENTER(CONTEXT);
    REQUIRE(resource && find((void *)handle, VIEW), INVALID_VALUE);
    *resource = ((struct object *)handle)->view.resource;
    return CUDA_SUCCESS;
}
SAME_AS(cuSurfObjectGetResourceDesc, cuTexObjectGetResourceDesc);

MODEL(cuTexObjectDestroy)(CUtexObject handle)
{
    return handle ? destroy_handle((void *)handle, VIEW) : CUDA_SUCCESS;
}
SAME_AS(cuSurfObjectDestroy, cuTexObjectDestroy);
