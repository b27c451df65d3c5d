/* Prints what a real device says about itself, as the JSON that the stand-in's answers come from. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "cuda_api.h"

static void *driver;
#define ASK(library, name, ...) ((__typeof__(&name))dlsym(library, #name))(__VA_ARGS__)
#define CALL(...) ASK(driver, __VA_ARGS__)

/* What NVML charges this process, which is the only one with a context. */
static unsigned long long charged(void)
{
    void *nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    nvmlDevice_t card;
    nvmlProcessInfo_t process;
    if (!nvml || ASK(nvml, nvmlInit_v2) || ASK(nvml, nvmlDeviceGetHandleByIndex_v2, 0, &card) ||
        ASK(nvml, nvmlDeviceGetComputeRunningProcesses_v3, card, &(unsigned){1}, &process)) {
        fprintf(stderr, "NVML does not list this process as the card's only one\n");
        exit(2);
    }
    return process.usedGpuMemory;
}

static void print_identity(CUdevice device)
{
    CUuuid uuid = {0};
    char bus_id[32] = "";
    CALL(cuDeviceGetUuid, &uuid, device);
    CALL(cuDeviceGetPCIBusId, bus_id, sizeof bus_id, device);
    for (unsigned index = 0; index < sizeof uuid.bytes; index++)
        printf("%02x", (unsigned char)uuid.bytes[index]);
    printf("=%s ", bus_id);
}

/* The first line is cuInit's result; with "start" that is all, and no context is made. */
int main(int argc, char **argv)
{
    driver = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!driver) {
        fprintf(stderr, "%s\n", argc == 3 ? dlerror() : "usage: device LIBCUDA start|facts");
        return 2;
    }
    Dl_info where;
    char name[256] = "";
    int result = CALL(cuInit, 0), count = 0;
    if (!result && (CALL(cuDeviceGetCount, &count) || !count))
        result = CUDA_ERROR_NO_DEVICE;
    if (!result)
        CALL(cuDeviceGetName, name, sizeof name, 0);
    dladdr(dlsym(driver, "cuInit"), &where);
    printf("%d\n%s\n%s\n", result, where.dli_fname, name);
    for (int device = 0; device < count && !result; device++)
        print_identity(device);
    printf("\n");
    if (result || argv[2][0] == 's')
        return 0;

    CUcontext context;
    size_t available, total;
    if (CALL(cuDevicePrimaryCtxRetain, &context, 0) || CALL(cuCtxSetCurrent, context) ||
        CALL(cuMemGetInfo_v2, &available, &total))
        return 2;
    printf("{\"total_memory\": %zu, \"context_memory\": %zu, \"process_memory\": %llu, \"attributes\": [", total,
           total - available, charged());
    for (int attribute = 0; attribute < CU_DEVICE_ATTRIBUTE_MAX; attribute++) {
        int value = 0;
        result = CALL(cuDeviceGetAttribute, &value, (CUdevice_attribute)attribute, 0);
        printf("%s[%d, %d]", attribute ? ", " : "", result, value);
    }
    printf("], \"limits\": [");
    for (int limit = 0; limit < CU_LIMIT_MAX; limit++) {
        size_t value = 0;
        result = CALL(cuCtxGetLimit, &value, (CUlimit)limit);
        printf("%s[%d, %zu]", limit ? ", " : "", result, value);
    }
    size_t left;
    if (CALL(cuCtxCreate_v2, &context, 0, 0) || CALL(cuMemGetInfo_v2, &left, &total))
        return 2;
    printf("], \"further_context\": %zu}\n", available - left);
    return 0;
}
