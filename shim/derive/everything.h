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
#if __has_include(<cuda_profiler_api.h>)
#include <cuda_profiler_api.h>
#endif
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
void __cudaRegisterManagedVar(void **handle, void **hostPointer, void *deviceAddress, const char *deviceName,
                              int external, size_t size, int constant, int global);
char __cudaInitModule(void **handle);
unsigned int __cudaPushCallConfiguration(dim3 gridDim, dim3 blockDim, size_t sharedMem, cudaStream_t stream);
cudaError_t __cudaPopCallConfiguration(dim3 *gridDim, dim3 *blockDim, size_t *sharedMem, cudaStream_t *stream);
cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *hostFunction);
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 gridDim, dim3 blockDim, void **args, size_t sharedMem,
                               cudaStream_t stream);
cudaError_t __cudaLaunchKernel_ptsz(cudaKernel_t kernel, dim3 gridDim, dim3 blockDim, void **args,
                                    size_t sharedMem, cudaStream_t stream);

/* NVML exports this, and no header declares it. */
nvmlReturn_t nvmlInternalGetExportTable(const void **table, const CUuuid *id);
