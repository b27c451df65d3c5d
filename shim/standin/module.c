/* Modules and libraries. The declarations in PTX text are read, for kernels' parameters and variables' sizes.
 * A compiled image is opaque: any kernel is found in it, and nothing more is known. */
#include <ctype.h>
#include <stdio.h>

#include "standin.h"

enum { MAX_WORD = 4096 };

/* Copies the next word or sign, and returns what follows it. */
static const char *next_word(const char *text, char word[MAX_WORD])
{
    for (;;) {
        text += strspn(text, " \t\r\n");
        if (strncmp(text, "//", 2))
            break;
        text += strcspn(text, "\n");
    }
    size_t length = strcspn(text, " \t\r\n(),;[]{}=");
    length += !length && *text;
    snprintf(word, MAX_WORD, "%.*s", (int)length, text);
    return text + length;
}

struct declared {
    char name[MAX_WORD], end;
    uint64_t size, alignment;
    bool is_reference;
};

/* Reads `[.align N] .type name[count]` up to the sign that ends it. */
static const char *read_declaration(const char *text, struct declared *declared)
{
    char word[MAX_WORD];
    *declared = (struct declared){.size = 1};
    for (text = next_word(text, word); *word && !strchr(",);=", *word); text = next_word(text, word)) {
        if (!strcmp(word, ".align") || *word == '[') {
            bool is_count = *word == '[';
            text = next_word(text, word);
            if (is_count)
                declared->size *= strtoull(word, NULL, 0);
            else
                declared->alignment = strtoull(word, NULL, 0);
        } else if (*word == '.' && word[1] && isdigit((unsigned char)word[2])) {
            declared->size = strtoull(word + 2, NULL, 10) / 8;
            declared->alignment = declared->alignment ? declared->alignment : declared->size;
        } else if (*word == '.') {
            declared->is_reference |= !strcmp(word, ".texref") || !strcmp(word, ".surfref");
        } else if (*word != ']') {
            strcpy(declared->name, word);
        }
    }
    declared->end = *word;
    return text;
}

static struct object *add_symbol(struct object *module, enum kind kind, const char *name)
{
    struct object *symbol = create(kind, module);
    symbol->symbol.name = strdup(name);
    return symbol;
}

static const char *read_kernel(const char *text, struct object *module)
{
    struct declared declared;
    text = next_word(text, declared.name);
    struct object *kernel = add_symbol(module, FUNCTION, declared.name);
    uint32_t offset = 0;
    text = next_word(text, declared.name);
    for (declared.end = *declared.name == '(' ? ',' : 0; declared.end == ',';) {
        text = read_declaration(text, &declared);
        if (!*declared.name)
            break;
        kernel->symbol.layout = realloc(kernel->symbol.layout, (kernel->symbol.count + 1) * sizeof *kernel->symbol.layout);
        offset = (uint32_t)round_up(offset, declared.alignment ? declared.alignment : 1);
        kernel->symbol.layout[kernel->symbol.count][0] = offset;
        kernel->symbol.layout[kernel->symbol.count++][1] = (uint32_t)declared.size;
        offset += (uint32_t)declared.size;
    }
    return text;
}

static CUresult read_ptx(const char *text, struct object *module)
{
    char word[MAX_WORD];
    struct declared declared;
    while (text = next_word(text, word), *word) {
        if (!strcmp(word, ".entry")) {
            text = read_kernel(text, module);
        } else if (!strcmp(word, ".global") || !strcmp(word, ".const")) {
            text = read_declaration(text, &declared);
            struct object *symbol = add_symbol(module, declared.is_reference ? REFERENCE : VARIABLE, declared.name);
            if (!declared.is_reference)
                TRY(allocate(&symbol->symbol.memory, OF_MODULE, declared.size ? declared.size : 1, module));
        }
        module->module.uses_heap |= !strcmp(word, "malloc");
    }
    return CUDA_SUCCESS;
}

static CUresult load(void *handle, const char *image, struct object *owner)
{
    REQUIRE(handle && image, INVALID_VALUE);
    bool opaque = !strncmp(image, "\177ELF", 4) || !strncmp(image, "\x50\xed\x55\xba", 4) || !strncmp(image, "\xb1\x43\x62\x46", 4);
    REQUIRE(opaque || strstr(image, ".version"), INVALID_IMAGE);
    struct object *module = create(MODULE, owner);
    module->module.opaque = opaque;
    *(struct object **)handle = module;
    return opaque ? CUDA_SUCCESS : read_ptx(image, module);
}

MODEL(cuModuleLoadData)(CUmodule *module, const void *image)
{
    ENTER(CONTEXT);
    return load(module, image, current_context());
}
SAME_AS(cuModuleLoadFatBinary, cuModuleLoadData);

MODEL(cuModuleLoad)(CUmodule *module, const char *path)
{
    FILE *file = path ? fopen(path, "re") : NULL;
    char *text = NULL;
    size_t room = 0;
    REQUIRE(file, FILE_NOT_FOUND);
    CUresult result = standin_cuModuleLoadData(module, getdelim(&text, &room, 0, file) > 0 ? text : "");
    free(text);
    fclose(file);
    return result;
}

MODEL(cuModuleLoadDataEx)(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values)
{
    (void)count, (void)options, (void)values;
    return standin_cuModuleLoadData(module, image);
}

MODEL(cuLibraryLoadData)(CUlibrary *library, const void *image, CUjit_option *jit, void **jit_values, unsigned jit_count,
                         CUlibraryOption *options, void **values, unsigned count)
{
    (void)jit, (void)jit_values, (void)jit_count, (void)options, (void)values, (void)count;
    ENTER(INIT);
    return load(library, image, NULL);
}

MODEL(cuModuleUnload)(CUmodule module)
{
    ENTER(INIT);
    REQUIRE(find(module, MODULE), INVALID_HANDLE);
    destroy((struct object *)module);
    return CUDA_SUCCESS;
}

MODEL(cuLibraryUnload)(CUlibrary library)
{
    return standin_cuModuleUnload((CUmodule)library);
}

MODEL(cuModuleGetLoadingMode)(CUmoduleLoadingMode *mode)
{
    REQUIRE(mode, INVALID_VALUE);
    *mode = CU_MODULE_LAZY_LOADING;
    return CUDA_SUCCESS;
}

static CUresult find_symbol(void *output, void *handle, enum kind kind, const char *name)
{
    ENTER(INIT);
    struct object *module = find(handle, MODULE);
    REQUIRE(module, INVALID_HANDLE);
    REQUIRE(output && name, INVALID_VALUE);
    EACH(symbol, kind) {
        if (symbol->owner == module && !strcmp(symbol->symbol.name, name)) {
            *(struct object **)output = symbol;
            return CUDA_SUCCESS;
        }
    }
    REQUIRE(module->module.opaque, NOT_FOUND);
    if (kind != FUNCTION)
        return UNMODELLED;
    *(struct object **)output = add_symbol(module, kind, name);
    return CUDA_SUCCESS;
}

#define LOOK_UP(function, type, container, kind)                 \
    MODEL(function)(type *output, container handle, const char *name) \
    {                                                            \
        return find_symbol(output, handle, kind, name);          \
    }
LOOK_UP(cuModuleGetFunction, CUfunction, CUmodule, FUNCTION)
LOOK_UP(cuLibraryGetKernel, CUkernel, CUlibrary, FUNCTION)
LOOK_UP(cuModuleGetTexRef, CUtexref, CUmodule, REFERENCE)
LOOK_UP(cuModuleGetSurfRef, CUsurfref, CUmodule, REFERENCE)

MODEL(cuModuleGetGlobal_v2)(CUdeviceptr *address, size_t *size, CUmodule module, const char *name)
{
    struct object *variable;
    TRY(find_symbol(&variable, module, VARIABLE, name));
    GIVE(address, variable->symbol.memory->memory.address);
    GIVE(size, variable->symbol.memory->memory.size);
    return CUDA_SUCCESS;
}

MODEL(cuLibraryGetGlobal)(CUdeviceptr *address, size_t *size, CUlibrary library, const char *name)
{
    return standin_cuModuleGetGlobal_v2(address, size, (CUmodule)library, name);
}

/* A library and its module are one object here, and so are a kernel and its function. */
#define RELATED(function, type, from, kind, value)                  \
    MODEL(function)(type *output, from handle)                      \
    {                                                               \
        ENTER(INIT);                                                \
        struct object *object = find(handle, kind);                 \
        REQUIRE(object, INVALID_HANDLE);                            \
        REQUIRE(output, INVALID_VALUE);                             \
        *output = (type)(value);                                    \
        return CUDA_SUCCESS;                                        \
    }
RELATED(cuLibraryGetModule, CUmodule, CUlibrary, MODULE, object)
RELATED(cuKernelGetFunction, CUfunction, CUkernel, FUNCTION, object)
RELATED(cuKernelGetLibrary, CUlibrary, CUkernel, FUNCTION, object->owner)
RELATED(cuFuncGetModule, CUmodule, CUfunction, FUNCTION, object->owner)
RELATED(cuFuncGetName, const char *, CUfunction, FUNCTION, object->symbol.name)
RELATED(cuKernelGetName, const char *, CUkernel, FUNCTION, object->symbol.name)

MODEL(cuFuncGetParamInfo)(CUfunction handle, size_t index, size_t *offset, size_t *size)
{
    ENTER(INIT);
    struct object *function = find(handle, FUNCTION);
    REQUIRE(function, INVALID_HANDLE);
    if (function->owner->module.opaque)
        return UNMODELLED;
    REQUIRE(offset && index < function->symbol.count, INVALID_VALUE);
    *offset = function->symbol.layout[index][0];
    GIVE(size, function->symbol.layout[index][1]);
    return CUDA_SUCCESS;
}

MODEL(cuKernelGetParamInfo)(CUkernel kernel, size_t index, size_t *offset, size_t *size)
{
    return standin_cuFuncGetParamInfo((CUfunction)kernel, index, offset, size);
}
