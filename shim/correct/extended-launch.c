/* Sends every plain launch on as an extended one, as its manifest allows. */
#include "pointers.h"
#include "signatures.h"

#define EXTENDS(name, extended)                                                                             \
    WRAPS(name)                                                                                             \
    CUresult name(LAUNCH_PARAMETERS)                                                                        \
    {                                                                                                       \
        CUlaunchConfig config = {gridX, gridY, gridZ, blockX, blockY, blockZ, shared, stream, NULL, 0};     \
        return REAL(extended)(&config, kernel, parameters, extra);                                          \
    }
EXTENDS(cuLaunchKernel, cuLaunchKernelEx)
EXTENDS(cuLaunchKernel_ptsz, cuLaunchKernelEx_ptsz)
