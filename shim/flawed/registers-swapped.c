/* Swaps two dimensions of a cooperative launch's grid, which are passed in registers. */
#include "flawed.h"

HOOK_EXPORT CUresult cuLaunchCooperativeKernel(CUfunction kernel, unsigned gridX, unsigned gridY, unsigned gridZ,
                                               unsigned blockX, unsigned blockY, unsigned blockZ, unsigned shared,
                                               CUstream stream, void **parameters)
{
    return REAL(cuLaunchCooperativeKernel)(kernel, gridY, gridX, gridZ, blockX, blockY, blockZ, shared, stream, parameters);
}
