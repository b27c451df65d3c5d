/* Linking, with no compiler: the image that it gives is the PTX that it was given, joined. */
#include "code.h"

struct linker {
    struct object head;
    char *image;
    size_t size;
    bool has_compiled_input;
};

/* Nothing is compiled, so each log is empty. The other options change only the code. */
CUresult take_jit_options(unsigned count, const CUjit_option *options, void **values)
{
    REQUIRE(!count || (options && values), INVALID_VALUE);
    for (unsigned index = 0; index < count; index++) {
        REQUIRE((unsigned)options[index] < CU_JIT_NUM_OPTIONS, INVALID_VALUE);
        if (options[index] != CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES && options[index] != CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
            continue;
        for (unsigned other = 0; other < count && values[index]; other++)
            if (options[other] == options[index] - 1 && values[other])
                *(char *)values[other] = 0;
        values[index] = NULL;
    }
    return CUDA_SUCCESS;
}

static void end_linker(void *object)
{
    free(((struct linker *)object)->image);
}

MODEL(cuLinkCreate_v2)(unsigned count, CUjit_option *options, void **values, CUlinkState *handle)
{
    ENTER(CONTEXT);
    REQUIRE(handle, INVALID_VALUE);
    TRY(take_jit_options(count, options, values));
    struct linker *linker = CREATE(linker, LINKER, NULL, end_linker);
    linker->image = zeroed(1);
    ANSWER(handle, (CUlinkState)linker);
}
SAME_AS(cuLinkCreate, cuLinkCreate_v2);

MODEL(cuLinkAddData_v2)(CUlinkState handle, CUjitInputType type, void *data, size_t size, UNUSED const char *name, unsigned count,
                        CUjit_option *options, void **values)
{
    ENTER(INIT);
    FIND(linker, linker, handle, LINKER, INVALID_HANDLE);
    REQUIRE(data && size && (unsigned)type < CU_JIT_NUM_INPUT_TYPES, INVALID_VALUE);
    TRY(take_jit_options(count, options, values));
    size = strnlen(data, size);
    if (type != CU_JIT_INPUT_PTX) {
        REQUIRE(type > CU_JIT_INPUT_FATBINARY || (size >= 4 && is_compiled(data)), INVALID_IMAGE);
        linker->has_compiled_input = true;
        return CUDA_SUCCESS;
    }
    REQUIRE(memmem(data, size, ".version", 8), INVALID_PTX);
    char *joined = zeroed(linker->size + size + 2);
    linker->size = (size_t)sprintf(joined, "%s%.*s\n", linker->image, (int)size, (char *)data);
    free(linker->image);
    linker->image = joined;
    return CUDA_SUCCESS;
}
SAME_AS(cuLinkAddData, cuLinkAddData_v2);

MODEL(cuLinkAddFile_v2)(CUlinkState handle, CUjitInputType type, const char *path, unsigned count, CUjit_option *options, void **values)
{
    char *content;
    size_t size;
    ENTER(INIT);
    TRY(read_file(&content, &size, path));
    CUresult result = standin_cuLinkAddData_v2(handle, type, content, size + 1, path, count, options, values);
    free(content);
    return result;
}
SAME_AS(cuLinkAddFile, cuLinkAddFile_v2);

/* Compiled input makes an empty fat binary, which loads as opaque. */
MODEL(cuLinkComplete)(CUlinkState handle, void **image, size_t *size)
{
    static const char opaque[16] = "\x50\xed\x55\xba\x01\x00\x10";
    ENTER(INIT);
    FIND(linker, linker, handle, LINKER, INVALID_HANDLE);
    bool is_text = linker->size && !linker->has_compiled_input;
    GIVE(size, is_text ? linker->size + 1 : sizeof opaque);
    ANSWER(image, is_text ? linker->image : (void *)opaque);
}

MODEL(cuLinkDestroy)(CUlinkState handle)
{
    return destroy_handle(handle, LINKER, CUDA_ERROR_INVALID_HANDLE);
}
