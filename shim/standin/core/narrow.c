/* The 32-bit forms that CUDA 3.2 replaced. A driver refuses them in any context that a current program can make.
 * What they do in a context from the cuCtxCreate of their own time is not modelled. */
#include "../standin.h"

#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wattribute-alias"

MODEL(cuMemGetInfo)(UNUSED unsigned *available, UNUSED unsigned *total)
{
    ENTER(CONTEXT);
    return current_context()->is_legacy ? UNMODELLED : CUDA_ERROR_INVALID_CONTEXT;
}

#define REFUSED(name) SAME_AS(name, cuMemGetInfo);
REFUSED(cuMemAlloc) REFUSED(cuMemAllocPitch) REFUSED(cuMemFree) REFUSED(cuMemAllocHost)
REFUSED(cuMemGetAddressRange) REFUSED(cuMemHostGetDevicePointer) REFUSED(cuModuleGetGlobal)
REFUSED(cuArrayCreate) REFUSED(cuArray3DCreate) REFUSED(cuArrayGetDescriptor) REFUSED(cuArray3DGetDescriptor)
REFUSED(cuMemcpyHtoD) REFUSED(cuMemcpyDtoH) REFUSED(cuMemcpyDtoD) REFUSED(cuMemcpyHtoA) REFUSED(cuMemcpyAtoH)
REFUSED(cuMemcpyDtoA) REFUSED(cuMemcpyAtoD) REFUSED(cuMemcpyAtoA)
REFUSED(cuMemcpyHtoDAsync) REFUSED(cuMemcpyDtoHAsync) REFUSED(cuMemcpyDtoDAsync)
REFUSED(cuMemcpyHtoAAsync) REFUSED(cuMemcpyAtoHAsync)
REFUSED(cuMemcpy2D) REFUSED(cuMemcpy2DUnaligned) REFUSED(cuMemcpy2DAsync) REFUSED(cuMemcpy3D) REFUSED(cuMemcpy3DAsync)
REFUSED(cuMemsetD8) REFUSED(cuMemsetD16) REFUSED(cuMemsetD32)
REFUSED(cuMemsetD2D8) REFUSED(cuMemsetD2D16) REFUSED(cuMemsetD2D32)
REFUSED(cuTexRefSetAddress) REFUSED(cuTexRefSetAddress2D) REFUSED(cuTexRefGetAddress)
