/* The shim's own code in one ordinary program, so that a sanitizer can watch it: threads call the stand-in
 * through both sides of the witness. The loader's callbacks are left out, since an audit module cannot be sanitized. */
#include <pthread.h>
#include <stdlib.h>

#include "../../../shim/witness/witness.h"
#include "cuda_api.h"

extern struct cuconform_link *cuconform_link;

static const char PTX[] = ".version 7.0 .global .b8 v[8]; .entry k(.param .u64 a, .param .align 4 .b8 b[12]) { ret; }";
#define MODELS(X) X(cuInit) X(cuDevicePrimaryCtxRetain) X(cuCtxSetCurrent) X(cuMemAlloc_v2) X(cuMemFree_v2) \
    X(cuMemcpyHtoD_v2) X(cuMemcpyDtoH_v2) X(cuModuleLoadData) X(cuModuleGetFunction) X(cuLaunchKernel) \
    X(cuModuleUnload) X(cuFuncGetParamInfo) X(cuStreamCreate) X(cuStreamDestroy_v2)
#define DECLARE(name) extern __typeof__(name) standin_##name;
MODELS(DECLARE)

void *function_behind(unsigned entry)
{
#define FIND(name) if (entry == table_find(table, #name)) return (void *)standin_##name;
    MODELS(FIND)
    return NULL;
}

void *function_named(const char *name) { return function_behind(table_find(table, name)); }
void *standin_service(enum library library, const char *name) { return (void)library, (void)name, NULL; }
void *exports_address(unsigned entry) { return function_behind(entry); }
unsigned exports_entry(uintptr_t address) { return address ? NO_ENTRY : 0; }

static void *bound(const char *name, enum binding_kind kind, void *target)
{
    return (void *)binding_thunk((struct binding){.target = (uintptr_t)target, .entry = (uint16_t)table_find(table, name), .kind = (uint8_t)kind});
}
#define CALL(name, ...) do { \
    if (((__typeof__(&name))bound(#name, BINDING_ABOVE, bound(#name, BINDING_BELOW, (void *)standin_##name)))(__VA_ARGS__)) \
        abort(); \
} while (0)

static void *work(void *unused)
{
    static __thread char large[20000];
    CUcontext context;
    CUdeviceptr memory;
    CUmodule module;
    CUfunction kernel;
    CUstream stream;
    int twelve[3] = {1, 2, 3};
    CALL(cuInit, 0);
    CALL(cuDevicePrimaryCtxRetain, &context, 0);
    CALL(cuCtxSetCurrent, context);
    for (int round = 0; round < 20; round++) {
        CALL(cuStreamCreate, &stream, 0);
        CALL(cuMemAlloc_v2, &memory, sizeof large);
        CALL(cuMemcpyHtoD_v2, memory, large, sizeof large);
        CALL(cuMemcpyDtoH_v2, large, memory + 1, 4095);
        CALL(cuModuleLoadData, &module, PTX);
        CALL(cuModuleGetFunction, &kernel, module, "k");
        CALL(cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&memory, twelve}, NULL);
        CALL(cuModuleUnload, module);
        CALL(cuMemFree_v2, memory);
        CALL(cuStreamDestroy_v2, stream);
    }
    return unused;
}

int main(void)
{
    pthread_t threads[4];
    if (!trace_open())
        return 2;
    cuconform_link = &(struct cuconform_link){.options = trace->options, .table = table, .node = getenv("NODE")};
    for (int index = 0; index < 4; index++)
        pthread_create(&threads[index], NULL, work, NULL);
    for (int index = 0; index < 4; index++)
        pthread_join(threads[index], NULL);
    return 0;
}
