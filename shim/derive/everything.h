/* What `cuconform catalogue` parses: every public header, with the legacy and per-thread forms switched on.
 * The graphics types stand in for system headers that a maintainer need not have. */
#define __CUDA_API_VERSION_INTERNAL
#define NVML_NO_UNVERSIONED_FUNC_DEFS

typedef unsigned int GLuint;
typedef unsigned int GLenum;
typedef int EGLint;
typedef void *EGLImageKHR;
typedef void *EGLStreamKHR;
typedef void *EGLSyncKHR;
typedef unsigned int VdpDevice;
typedef unsigned int VdpVideoSurface;
typedef unsigned int VdpOutputSurface;
typedef int VdpGetProcAddress(void);

#include <cuda.h>
#include <cudaEGL.h>
#include <cudaGL.h>
#if __has_include(<cudaProfiler.h>)
#include <cudaProfiler.h>
#endif
#include <cudaVDPAU.h>
#include <cuda_runtime_api.h>
#include <nvml.h>

/* The calls that nvcc's generated code makes. Their own header is not valid outside that code. */
void **__cudaRegisterFatBinary(void *fatCubin);
void __cudaRegisterFatBinaryEnd(void **handle);
void __cudaUnregisterFatBinary(void **handle);
void __cudaRegisterFunction(void **handle, void *hostFunction, void *deviceFunction, const char *deviceName,
                            int threadLimit, void *tid, void *bid, void *blockDim, void *gridDim, void *warp);
void __cudaRegisterVar(void **handle, void *hostVariable, void *deviceAddress, const char *deviceName,
                       int external, size_t size, int constant, int global);
