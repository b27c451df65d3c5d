/* A dlsym for hooks that only want a say in lookups of driver and NVML functions on a library's handle. */
#pragma once

/* A file of yours may include NVIDIA's cuda.h first. It then has those declarations in place of ours. */
#ifndef __cuda_cuda_h__
#include "cuda_api.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)

/* EXPORT makes a function visible to programs, and PART does not. Both are weak, so that a function of the same name in
 * another file takes its place. */
#define EXPORT __attribute__((visibility("default"), weak))
#define PART __attribute__((weak))

/* The hook defines this: what the program is to have in place of an address that the loader found. */
void *exchange(const char *name, void *found);

/* A function of the library that has it, or null. The library is opened on first use. */
void *real_function(const char *name);

void *libc_dlsym(void *handle, const char *name);

#ifdef __cplusplus
}
#endif
