/* What a function or a library's kernel says of itself, and its settings. */
#include "code.h"

/* A function's own setting comes first, and then its kernel's for the function's device. */
int function_attribute(const struct symbol *symbol, CUfunction_attribute attribute, int device)
{
    const struct module *module = symbol->head.owner;
    int row = symbol->head.kind == KERNEL ? device : 0;
    if (symbol->is_set[row] >> attribute & 1)
        return symbol->settings[row][attribute];
    if (symbol->kernel)
        return function_attribute(symbol->kernel, attribute, ((struct context *)module->head.owner)->device);
    int registers = (int)round_up((uint64_t)MAX(symbol->facts[CU_FUNC_ATTRIBUTE_NUM_REGS], 1), 8) * ATTRIBUTE(WARP_SIZE);
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        return MIN(symbol->facts[attribute], ATTRIBUTE(MAX_REGISTERS_PER_BLOCK) / registers / 4 * 4 * ATTRIBUTE(WARP_SIZE));
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: return module->constant_size;
    case CU_FUNC_ATTRIBUTE_PTX_VERSION: return module->target;
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION: return 10 * ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR) + ATTRIBUTE(COMPUTE_CAPABILITY_MINOR);
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        return ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK) - symbol->facts[CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES];
    default: return symbol->facts[attribute];
    }
}

static CUresult change(struct symbol *symbol, CUfunction_attribute attribute, int value, int row)
{
    int most;
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        most = ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) - symbol->facts[CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES];
        break;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: most = 100; break;
    case CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE: most = CU_CLUSTER_SCHEDULING_POLICY_LOAD_BALANCING; break;
    default: most = attribute >= CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH && attribute < CU_FUNC_ATTRIBUTE_MAX ? INT32_MAX : -2;
    }
    REQUIRE(value <= most && value >= -(attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT), INVALID_VALUE);
    symbol->is_set[row] |= 1u << attribute;
    ANSWER(symbol->settings[row] + attribute, value);
}

#define FUNCTION(name, handle) ENTER(INIT); FIND(symbol, name, handle, FUNCTION, INVALID_HANDLE)
#define KERNEL(name, handle) ENTER(INIT); FIND(symbol, name, handle, KERNEL, INVALID_HANDLE)

MODEL(cuFuncGetAttribute)(int *value, CUfunction_attribute attribute, CUfunction handle)
{
    FUNCTION(function, handle);
    REQUIRE((unsigned)attribute < CU_FUNC_ATTRIBUTE_MAX, INVALID_VALUE);
    REQUIRE(function->is_loaded, FUNCTION_NOT_LOADED);
    ANSWER(value, function_attribute(function, attribute, NO_DEVICE));
}

MODEL(cuKernelGetAttribute)(int *value, CUfunction_attribute attribute, CUkernel handle, CUdevice device)
{
    KERNEL(kernel, handle);
    REQUIRE_DEVICE(device);
    REQUIRE((unsigned)attribute < CU_FUNC_ATTRIBUTE_MAX, INVALID_VALUE);
    ANSWER(value, function_attribute(kernel, attribute, device));
}

MODEL(cuFuncSetAttribute)(CUfunction handle, CUfunction_attribute attribute, int value)
{
    FUNCTION(function, handle);
    return change(function, attribute, value, 0);
}

MODEL(cuKernelSetAttribute)(CUfunction_attribute attribute, int value, CUkernel handle, CUdevice device)
{
    KERNEL(kernel, handle);
    REQUIRE_DEVICE(device);
    return change(kernel, attribute, value, device);
}

/* These preferences cannot be read back, and change only a kernel's speed. */
MODEL(cuFuncSetCacheConfig)(CUfunction handle, CUfunc_cache cache)
{
    FUNCTION(function, handle);
    return (unsigned)cache <= CU_FUNC_CACHE_PREFER_EQUAL ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

MODEL(cuKernelSetCacheConfig)(CUkernel handle, CUfunc_cache cache, CUdevice device)
{
    KERNEL(kernel, handle);
    REQUIRE_DEVICE(device);
    return (unsigned)cache <= CU_FUNC_CACHE_PREFER_EQUAL ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

MODEL(cuFuncSetSharedMemConfig)(CUfunction handle, CUsharedconfig banks)
{
    FUNCTION(function, handle);
    return standin_cuCtxSetSharedMemConfig(banks);
}

#define PROPERTY(name, type, from, kind, value)              \
    MODEL(name)(type *output, from handle)                   \
    {                                                        \
        ENTER(INIT);                                         \
        REQUIRE(handle, INVALID_VALUE);                      \
        FIND(symbol, symbol, handle, kind, INVALID_HANDLE);  \
        ANSWER(output, (type)(value));                       \
    }
PROPERTY(cuKernelGetLibrary, CUlibrary, CUkernel, KERNEL, symbol->head.owner)
PROPERTY(cuKernelGetName, const char *, CUkernel, KERNEL, symbol->name)
PROPERTY(cuFuncGetModule, CUmodule, CUfunction, FUNCTION, symbol->head.owner)
PROPERTY(cuFuncGetName, const char *, CUfunction, FUNCTION, symbol->name)
PROPERTY(cuFuncIsLoaded, CUfunctionLoadingState, CUfunction, FUNCTION, symbol->is_loaded)

MODEL(cuFuncLoad)(CUfunction handle)
{
    FUNCTION(function, handle);
    function->is_loaded = true;
    return CUDA_SUCCESS;
}

static CUresult parameter(const struct symbol *symbol, size_t index, size_t *offset, size_t *size)
{
    if (((struct module *)symbol->head.owner)->is_opaque)
        return UNMODELLED;
    REQUIRE(offset && index < symbol->count, INVALID_VALUE);
    GIVE(size, symbol->layout[index][1]);
    ANSWER(offset, symbol->layout[index][0]);
}

MODEL(cuFuncGetParamInfo)(CUfunction handle, size_t index, size_t *offset, size_t *size)
{
    FUNCTION(function, handle);
    return parameter(function, index, offset, size);
}

MODEL(cuKernelGetParamInfo)(CUkernel handle, size_t index, size_t *offset, size_t *size)
{
    KERNEL(kernel, handle);
    return parameter(kernel, index, offset, size);
}
