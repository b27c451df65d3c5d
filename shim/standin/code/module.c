/* Modules and libraries. A library belongs to no context, and becomes a module in each one that uses it. */
#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

#include "../work/work.h"

enum { DEVICE_RUNTIME = 138 << 20 }; /* what a context took on a GPU for its first module that calls malloc */

static void end_symbol(void *object)
{
    struct symbol *symbol = object;
    free(symbol->name);
    free(symbol->initial);
    free(symbol->layout);
    free(symbol->old.bytes);
}

struct symbol *add_symbol(struct module *module, enum kind kind, const char *name)
{
    struct symbol *symbol = CREATE(symbol, kind, module, end_symbol);
    symbol->name = copy_of(name, strlen(name) + 1);
    return symbol;
}

struct symbol *add_kernel(struct module *module, const char *name)
{
    struct symbol *kernel = add_symbol(module, module->head.kind == LIBRARY ? KERNEL : FUNCTION, name);
    kernel->facts[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = ATTRIBUTE(MAX_THREADS_PER_BLOCK);
    kernel->facts[CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = -1;
    return kernel;
}

void add_parameter(struct symbol *kernel, uint32_t index, uint32_t offset, uint32_t size)
{
    if (index >= kernel->count) {
        void *layout = zeroed((index + 1) * sizeof *kernel->layout);
        if (kernel->count)
            memcpy(layout, kernel->layout, kernel->count * sizeof *kernel->layout);
        free(kernel->layout);
        kernel->layout = layout;
        kernel->count = index + 1;
    }
    kernel->layout[index][0] = offset;
    kernel->layout[index][1] = size;
    kernel->size = MAX(kernel->size, offset + size);
}

/* The PTX that a driver takes has a version 4 below its own. */
CUresult read_image(struct module *module, const char *image)
{
    REQUIRE(image, INVALID_VALUE);
    if (is_compiled(image))
        return read_compiled(module, image);
    TRY(read_ptx(module, image));
    REQUIRE(atoi(strstr(image, ".version") + strlen(".version")) <= (int)cuconform_link->table->api_version / 1000 - 4, UNSUPPORTED_PTX_VERSION);
    REQUIRE(module->target <= 10 * ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR) + ATTRIBUTE(COMPUTE_CAPABILITY_MINOR), INVALID_PTX);
    return CUDA_SUCCESS;
}

/* Gives a module's variables their memory. */
static CUresult realise(struct module *module)
{
    struct context *context = module->head.owner;
    if (module->uses_heap && !context->has_device_runtime) {
        TRY(charge_context(context, DEVICE_RUNTIME));
        context->has_device_runtime = true;
    }
    for (size_t index = 0, count = module->head.owned.count; index < count; index++) {
        struct symbol *variable = module->head.owned.items[index];
        if (variable->head.kind != VARIABLE || variable->memory)
            continue;
        if (variable->reference_kind) {
            variable->reference = new_reference(variable->reference_kind, module);
            continue;
        }
        TRY(allocate(&variable->memory, variable->is_managed ? MANAGED : OF_MODULE, context->device, variable->size, module));
        variable->memory->context = context;
        if (variable->initial)
            move_bytes(variable->memory->address, variable->initial, variable->size, true);
    }
    return CUDA_SUCCESS;
}

static void end_library(void *library)
{
    free(((struct module *)library)->preserved.text);
    for (size_t index = live[MODULE].count; index-- > 0;)
        if (((struct module *)live[MODULE].items[index])->library == library)
            destroy(live[MODULE].items[index]);
}

CUresult load(void *handle, const char *image, enum kind kind)
{
    ENTER(kind == MODULE ? CONTEXT : INIT);
    REQUIRE(handle, INVALID_VALUE);
    struct module *module = kind == MODULE ? CREATE(module, MODULE, whole(current_context()), NULL) : CREATE(module, LIBRARY, NULL, end_library);
    CUresult result = read_image(module, image) ?: kind == MODULE ? realise(module) : CUDA_SUCCESS;
    if (result)
        destroy(module);
    else
        *(struct module **)handle = module;
    return result;
}

static struct symbol *copy_symbol(struct module *module, struct symbol *from)
{
    struct symbol *symbol = add_symbol(module, from->head.kind == KERNEL ? FUNCTION : VARIABLE, from->name);
    *symbol = (struct symbol){.head = symbol->head, .name = symbol->name, .initial = copy_of(from->initial, from->size), .count = from->count,
                              .layout = copy_of(from->layout, from->count * sizeof *from->layout), .size = from->size,
                              .reference_kind = from->reference_kind, .is_managed = from->is_managed, .kernel = from};
    memcpy(symbol->facts, from->facts, sizeof symbol->facts);
    return symbol;
}

static CUresult module_of(struct module **found, struct module *library, struct context *context)
{
    TRY(check_context(context));
    EACH(module, module, live[MODULE])
        if (module->library == library && module->head.owner == whole(context))
            ANSWER(found, module);
    struct module *module = CREATE(module, MODULE, whole(context), NULL);
    *module = (struct module){module->head, library->is_opaque, library->uses_heap, library->target, library->constant_size, .library = library};
    EACH(symbol, symbol, library->head.owned)
        copy_symbol(module, symbol);
    CUresult result = realise(module);
    if (result)
        destroy(module);
    *found = module;
    return result;
}

static CUresult find_symbol(struct symbol **found, struct module *module, enum kind kind, const char *name)
{
    REQUIRE(name && *name, INVALID_VALUE);
    EACH_SYMBOL(symbol, module, kind)
        if (!strcmp(symbol->name, name))
            ANSWER(found, symbol);
    REQUIRE(module->is_opaque, NOT_FOUND);
    if (kind == VARIABLE)
        return UNMODELLED;
    struct symbol *kernel = NULL;
    if (module->library)
        TRY(find_symbol(&kernel, module->library, KERNEL, name));
    ANSWER(found, kernel ? copy_symbol(module, kernel) : add_kernel(module, name));
}

/* A launch takes a library's kernel in place of a function. */
CUresult function_in(struct symbol **function, const void *handle, struct context *context)
{
    struct module *module;
    struct symbol *kernel = find(handle, KERNEL);
    if (!kernel)
        return (*function = find(handle, FUNCTION)) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
    TRY(module_of(&module, kernel->head.owner, context));
    return find_symbol(function, module, FUNCTION, kernel->name);
}

CUresult read_file(char **content, size_t *size, const char *path)
{
    REQUIRE(path, INVALID_VALUE);
    FILE *file = fopen(path, "re");
    REQUIRE(file, FILE_NOT_FOUND);
    FILE *copy = open_memstream(content, size);
    char part[4096];
    for (size_t length; (length = fread(part, 1, sizeof part, file));)
        fwrite(part, 1, length, copy);
    fclose(copy);
    fclose(file);
    return CUDA_SUCCESS;
}

static CUresult load_file(void *handle, const char *path, enum kind kind)
{
    char *content;
    size_t size;
    ENTER(INIT);
    TRY(read_file(&content, &size, path));
    CUresult result = load(handle, content, kind);
    free(content);
    return result;
}

MODEL(cuModuleLoadData)(CUmodule *module, const void *image)
{
    return load(module, image, MODULE);
}
SAME_AS(cuModuleLoadFatBinary, cuModuleLoadData);

MODEL(cuModuleLoad)(CUmodule *module, const char *path)
{
    return load_file(module, path, MODULE);
}

MODEL(cuModuleLoadDataEx)(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values)
{
    return take_jit_options(count, options, values) ?: load(module, image, MODULE);
}

MODEL(cuLibraryLoadData)(CUlibrary *library, const void *image, CUjit_option *jit, void **jit_values, unsigned jit_count,
                         CUlibraryOption *options, UNUSED void **values, unsigned count)
{
    REQUIRE(options || !count, INVALID_VALUE);
    ENTER(NOTHING);
    TRY(take_jit_options(jit_count, jit, jit_values) ?: load(library, image, LIBRARY));
    struct module *made = (struct module *)*library;
    while (count-- && !made->preserved.text)
        if (options[count] == CU_LIBRARY_BINARY_IS_PRESERVED && !is_compiled(image))
            made->preserved.address = image, made->preserved.text = copy_of(image, strlen(image) + 1);
    return CUDA_SUCCESS;
}

/* A real driver may read a preserved image at any time. The stand-in only says how many it could no longer read. */
EXPORT int64_t images_lost(void)
{
    int64_t count = 0;
    EACH(module, library, live[LIBRARY]) {
        size_t size = library->preserved.text ? strlen(library->preserved.text) : 0;
        char *now = zeroed(size + 1);
        ssize_t got = process_vm_readv(getpid(), &(struct iovec){now, size}, 1, &(struct iovec){(void *)library->preserved.address, size}, 1, 0);
        count += size && (got < 0 ? errno == EFAULT : strcmp(now, library->preserved.text) != 0);
        free(now);
    }
    return count;
}

MODEL(cuLibraryLoadFromFile)(CUlibrary *library, const char *path, CUjit_option *jit, void **jit_values, unsigned jit_count,
                             CUlibraryOption *options, UNUSED void **values, unsigned count)
{
    REQUIRE(options || !count, INVALID_VALUE);
    return take_jit_options(jit_count, jit, jit_values) ?: load_file(library, path, LIBRARY);
}

#define MODULE(name, handle) ENTER(INIT); FIND(module, name, handle, MODULE, INVALID_HANDLE)
#define LIBRARY(name, handle) ENTER(INIT); FIND(module, name, handle, LIBRARY, INVALID_HANDLE)

MODEL(cuModuleUnload)(CUmodule handle)
{
    MODULE(module, handle);
    REQUIRE(!module->library, NOT_PERMITTED);
    TRY(unsafe_during_capture());
    wait_for_context(module->head.owner);
    destroy(module);
    return CUDA_SUCCESS;
}

MODEL(cuLibraryUnload)(CUlibrary handle)
{
    LIBRARY(library, handle);
    TRY(unsafe_during_capture());
    run_due_work();
    destroy(library);
    return CUDA_SUCCESS;
}

MODEL(cuModuleGetLoadingMode)(CUmoduleLoadingMode *mode)
{
    ENTER(INIT);
    const char *wanted = getenv("CUDA_MODULE_LOADING");
    ANSWER(mode, wanted && !strcmp(wanted, "EAGER") ? CU_MODULE_EAGER_LOADING : CU_MODULE_LAZY_LOADING);
}

MODEL(cuModuleGetFunction)(CUfunction *function, CUmodule handle, const char *name)
{
    MODULE(module, handle);
    REQUIRE(function, INVALID_VALUE);
    TRY(find_symbol((struct symbol **)function, module, FUNCTION, name));
    ((struct symbol *)*function)->is_loaded = true;
    return CUDA_SUCCESS;
}

MODEL(cuLibraryGetKernel)(CUkernel *kernel, CUlibrary handle, const char *name)
{
    LIBRARY(library, handle);
    REQUIRE(kernel, INVALID_VALUE);
    return find_symbol((struct symbol **)kernel, library, KERNEL, name);
}

MODEL(cuLibraryGetModule)(CUmodule *module, CUlibrary handle)
{
    LIBRARY(library, handle);
    REQUIRE(module, INVALID_VALUE);
    return module_of((struct module **)module, library, current_context());
}

MODEL(cuKernelGetFunction)(CUfunction *function, CUkernel kernel)
{
    ENTER(INIT);
    REQUIRE(find(kernel, KERNEL), INVALID_HANDLE);
    REQUIRE(function, INVALID_VALUE);
    TRY(function_in((struct symbol **)function, kernel, current_context()));
    ((struct symbol *)*function)->is_loaded = true;
    return CUDA_SUCCESS;
}

static CUresult find_reference(void *output, CUmodule handle, enum kind kind, const char *name)
{
    struct symbol *variable;
    MODULE(module, handle);
    TRY(find_symbol(&variable, module, VARIABLE, name));
    REQUIRE(variable->reference_kind == kind, NOT_FOUND);
    ANSWER((void **)output, variable->reference);
}

MODEL(cuModuleGetTexRef)(CUtexref *reference, CUmodule module, const char *name)
{
    return find_reference(reference, module, TEXREF, name);
}

MODEL(cuModuleGetSurfRef)(CUsurfref *reference, CUmodule module, const char *name)
{
    return find_reference(reference, module, SURFREF, name);
}

MODEL(cuModuleGetGlobal_v2)(CUdeviceptr *address, size_t *size, CUmodule handle, const char *name)
{
    struct symbol *variable;
    MODULE(module, handle);
    REQUIRE(address || size, INVALID_VALUE);
    TRY(find_symbol(&variable, module, VARIABLE, name));
    REQUIRE(variable->memory, NOT_FOUND);
    GIVE(address, variable->memory->address);
    GIVE(size, variable->memory->size);
    return CUDA_SUCCESS;
}

MODEL(cuLibraryGetGlobal)(CUdeviceptr *address, size_t *size, CUlibrary library, const char *name)
{
    CUmodule module;
    return standin_cuLibraryGetModule(&module, library) ?: standin_cuModuleGetGlobal_v2(address, size, module, name);
}

MODEL(cuLibraryGetManaged)(CUdeviceptr *address, size_t *size, CUlibrary handle, const char *name)
{
    struct symbol *variable;
    LIBRARY(library, handle);
    TRY(find_symbol(&variable, library, VARIABLE, name));
    REQUIRE(variable->is_managed, NOT_FOUND);
    return standin_cuLibraryGetGlobal(address, size, handle, name);
}

/* With no `items`, it counts. */
static CUresult enumerate(void *items, unsigned *count, const void *handle, enum kind kind)
{
    ENTER(INIT);
    FIND(module, module, handle, kind, INVALID_HANDLE);
    unsigned found = 0;
    if (module->is_opaque)
        return UNMODELLED;
    REQUIRE(count, INVALID_VALUE);
    for (size_t index = module->head.owned.count; index-- > 0;) { /* a GPU lists the last first */
        struct object *symbol = module->head.owned.items[index];
        if ((symbol->kind == FUNCTION || symbol->kind == KERNEL) && found++ < *count && items)
            ((void **)items)[found - 1] = symbol;
    }
    ANSWER(count, found);
}

MODEL(cuModuleGetFunctionCount)(unsigned *count, CUmodule module)
{
    return enumerate(NULL, count, module, MODULE);
}

MODEL(cuModuleEnumerateFunctions)(CUfunction *functions, unsigned count, CUmodule module)
{
    return enumerate(functions, functions ? &count : NULL, module, MODULE);
}

MODEL(cuLibraryGetKernelCount)(unsigned *count, CUlibrary library)
{
    return enumerate(NULL, count, library, LIBRARY);
}

MODEL(cuLibraryEnumerateKernels)(CUkernel *kernels, unsigned count, CUlibrary library)
{
    return enumerate(kernels, kernels ? &count : NULL, library, LIBRARY);
}
