/* The runtime, as calls of the driver's model, so that a hook at the runtime's level is entered and has effects.
 * A program that brings a real runtime cannot use it: that needs a driver's export tables. */
#pragma once
#include "../work/work.h"

#define RUNTIME(name) cudaError_t standin_##name
/* The two libraries give their codes the same numbers. */
cudaError_t noted(CUresult result);
void *layered(const char *name, void *model);
#define LAYERED(name) ((__typeof__(&standin_##name))layered(#name, (void *)standin_##name))
#define DRIVER(name, ...) noted(LAYERED(name)(__VA_ARGS__))
#define REFUSE_UNLESS(condition, error) do { if (!(condition)) return noted((CUresult)(error)); } while (0)

/* A function that is the driver's under another name. Its handles, enums and structs are laid out as the driver's. */
#define AS(name, other, parameters, ...) RUNTIME(name) parameters { return DRIVER(other, __VA_ARGS__); }
#define AT(pointer) ((CUdeviceptr)(uintptr_t)(pointer))
#define IT(pointer) ((void *)(pointer))

CUresult copy_from(CUDA_MEMCPY3D *copy, const cudaMemcpy3DParms *given);
CUresult symbol_address(CUdeviceptr *address, size_t *size, const void *symbol);
