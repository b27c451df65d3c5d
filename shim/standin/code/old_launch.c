/* The launches from before CUDA 4, whose shape and parameters are set on the function first. */
#include "../work/work.h"

enum { ROOM = 4096 };
#define FUNCTION(name, handle) ENTER(CONTEXT); FIND(symbol, name, handle, FUNCTION, INVALID_HANDLE)

MODEL(cuFuncSetBlockShape)(CUfunction handle, int x, int y, int z)
{
    FUNCTION(function, handle);
    REQUIRE(x > 0 && y > 0 && z > 0 && (int64_t)x * y <= ATTRIBUTE(MAX_THREADS_PER_BLOCK) / z, INVALID_VALUE);
    memcpy(function->old.block, (unsigned[]){(unsigned)x, (unsigned)y, (unsigned)z}, sizeof function->old.block);
    return CUDA_SUCCESS;
}

MODEL(cuFuncSetSharedSize)(CUfunction handle, unsigned size)
{
    FUNCTION(function, handle);
    REQUIRE(size <= (unsigned)FUNCTION_ATTRIBUTE(function, MAX_DYNAMIC_SHARED_SIZE_BYTES), INVALID_VALUE);
    function->old.shared = size;
    return CUDA_SUCCESS;
}

MODEL(cuParamSetSize)(CUfunction handle, unsigned size)
{
    FUNCTION(function, handle);
    REQUIRE(size <= ROOM, INVALID_VALUE);
    function->old.size = size;
    return CUDA_SUCCESS;
}

MODEL(cuParamSetv)(CUfunction handle, int offset, void *value, unsigned size)
{
    FUNCTION(function, handle);
    REQUIRE((value || !size) && offset >= 0 && (uint64_t)offset + size <= ROOM, INVALID_VALUE);
    function->old.bytes = function->old.bytes ?: zeroed(ROOM);
    if (size)
        memcpy(function->old.bytes + offset, value, size);
    return CUDA_SUCCESS;
}

MODEL(cuParamSeti)(CUfunction function, int offset, unsigned value)
{
    return standin_cuParamSetv(function, offset, &value, sizeof value);
}

MODEL(cuParamSetf)(CUfunction function, int offset, float value)
{
    return standin_cuParamSetv(function, offset, &value, sizeof value);
}

MODEL(cuLaunchGridAsync)(CUfunction handle, int width, int height, CUstream stream)
{
    FUNCTION(function, handle);
    TRY(standin_cuParamSetv(handle, 0, NULL, 0));
    const unsigned *block = function->old.block;
    void *extra[] = {(void *)1, function->old.bytes, (void *)2, &(size_t){function->old.size}, NULL};
    return standin_cuLaunchKernel(handle, (unsigned)width, (unsigned)height, 1, block[0], block[1], block[2], function->old.shared, stream, NULL, extra);
}

MODEL(cuLaunchGrid)(CUfunction function, int width, int height)
{
    return standin_cuLaunchGridAsync(function, width, height, NULL);
}

MODEL(cuLaunch)(CUfunction function)
{
    return standin_cuLaunchGridAsync(function, 1, 1, NULL);
}
