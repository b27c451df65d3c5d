/* What the driver-API probes share: a context, two kernels, and a few ways to allocate. */
#pragma once
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "probe_driver.h"

#define MIB ((size_t)1 << 20)
#define LARGE_GRID 70000 /* blocks: more than 16 bits hold */

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static inline CUcontext start(void)
{
    static _Atomic(CUcontext) primary;
    CUcontext context = primary;
    if (!context) {
        OK(cuInit(0));
        OK(cuDevicePrimaryCtxRetain(&context, 0));
        primary = context;
    }
    OK(cuCtxSetCurrent(context));
    return context;
}

/* Each thread adds the kernel's two numbers to *total; the stand-in knows it by its name, and does the same.
 * The texture reference is there to be asked for. */
#define KERNEL_NAME "cuconform_add"
static const char ADD_PTX[] = ".version 6.3\n.target sm_52\n.address_size 64\n"
                              ".visible .global .texref texture;\n"
                              ".visible .global .align 8 .b8 variable[64];\n"
                              ".visible .entry " KERNEL_NAME "(.param .u64 total, .param .u8 small, .param .u64 wide) {\n"
                              "  .reg .u64 %r<4>;\n"
                              "  ld.param.u64 %r0, [total];\n"
                              "  ld.param.u8 %r1, [small];\n"
                              "  ld.param.u64 %r2, [wide];\n"
                              "  add.u64 %r1, %r1, %r2;\n"
                              "  atom.add.u64 %r3, [%r0], %r1;\n"
                              "  ret;\n}\n";

/* Each block stays for so many nanoseconds; the stand-in knows this one too. */
#define SPINNER_NAME "cuconform_spin"
static const char SPIN_PTX[] = ".version 6.3\n.target sm_52\n.address_size 64\n"
                               ".visible .entry " SPINNER_NAME "(.param .u64 nanoseconds) {\n"
                               "  .reg .u64 %r<2>;\n"
                               "  .reg .pred %early;\n"
                               "  ld.param.u64 %r0, [nanoseconds];\n"
                               "  mov.u64 %r1, %globaltimer;\n"
                               "  add.u64 %r0, %r0, %r1;\n"
                               "again:\n"
                               "  mov.u64 %r1, %globaltimer;\n"
                               "  setp.lt.u64 %early, %r1, %r0;\n"
                               "  @%early bra again;\n"
                               "  ret;\n}\n";

struct addition {
    CUdeviceptr total;
    unsigned char small;
    uint64_t wide;
};
#define ARGUMENTS(addition) ((void *[]){&(addition).total, &(addition).small, &(addition).wide})

static inline CUmodule the_module(void)
{
    static CUmodule module;
    start();
    if (!module)
        OK(cuModuleLoadData(&module, ADD_PTX));
    return module;
}

static inline CUfunction the_kernel(void)
{
    CUfunction kernel;
    OK(cuModuleGetFunction(&kernel, the_module(), KERNEL_NAME));
    return kernel;
}

static inline CUfunction new_spinner(void)
{
    CUmodule module;
    CUfunction kernel;
    OK(cuModuleLoadData(&module, SPIN_PTX));
    OK(cuModuleGetFunction(&kernel, module, SPINNER_NAME));
    return kernel;
}

enum { BUSY_MS = 15 };

static inline void launch_spinner(CUfunction spinner, CUstream stream)
{
    OK(cuLaunchKernel(spinner, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&(uint64_t){BUSY_MS * 1000000}}, NULL));
}

static inline struct addition new_addition(void)
{
    struct addition addition;
    memset(&addition, 0, sizeof addition);
    addition.small = 7;
    addition.wide = (uint64_t)5 << 32;
    start();
    OK(cuMemAlloc_v2(&addition.total, sizeof(uint64_t)));
    OK(cuMemsetD8_v2(addition.total, 0, sizeof(uint64_t)));
    OK(cuCtxSynchronize());
    return addition;
}

static inline void expect_launches(struct addition addition, unsigned count)
{
    uint64_t total = 0;
    OK(cuCtxSynchronize());
    OK(cuMemcpyDtoH_v2(&total, addition.total, sizeof total));
    uint64_t due = count * (addition.small + addition.wide);
    DEMAND(total == due, "the kernel runs as often as it is launched, with its parameters whole",
           "its threads add up to %#" PRIx64 ", not %#" PRIx64, total, due);
    OK(cuMemFree_v2(addition.total));
}

static inline void allocate_and_free(void)
{
    CUdeviceptr memory = 0;
    OK(cuMemAlloc_v2(&memory, MIB));
    OK(cuMemFree_v2(memory));
}

static inline CUmemoryPool new_pool(void)
{
    CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED, .location.type = CU_MEM_LOCATION_TYPE_DEVICE};
    CUmemoryPool pool;
    OK(cuMemPoolCreate(&pool, &properties));
    return pool;
}

static inline CUmemAllocationProp physical_memory(CUmemLocationType place)
{
    return (CUmemAllocationProp){.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location.type = place};
}

/* A kernel that calls malloc, which makes the driver set the device heap aside. */
static inline CUresult use_heap(size_t size)
{
    static const char ptx[] = ".version 6.3\n.target sm_52\n.address_size 64\n"
                              ".extern .func (.param .b64 address) malloc (.param .b64 size);\n"
                              ".visible .global .align 8 .u64 kept;\n"
                              ".visible .entry grab() {\n"
                              "  .reg .b64 %r;\n"
                              "  { .param .b64 asked; .param .b64 given;\n"
                              "    st.param.b64 [asked], 64;\n"
                              "    call.uni (given), malloc, (asked);\n"
                              "    ld.param.b64 %r, [given]; }\n"
                              "  st.global.u64 [kept], %r;\n"
                              "  ret;\n}\n";
    CUmodule module;
    CUfunction kernel;
    CUresult result = cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, size);
    result = result ? result : cuModuleLoadData(&module, ptx);
    result = result ? result : cuModuleGetFunction(&kernel, module, "grab");
    result = result ? result : cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
    return result ? result : cuCtxSynchronize();
}
