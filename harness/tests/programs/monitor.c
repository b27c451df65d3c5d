/* A user's program that uses NVML and no CUDA. */
#include <dlfcn.h>

#include "cuda_api.h"

#define NVML(name) ((__typeof__(&name))dlsym(library, #name))

int main(void)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    nvmlDevice_t card;
    nvmlMemory_t memory;
    return NVML(nvmlInit_v2)() || NVML(nvmlDeviceGetHandleByIndex_v2)(0, &card) || NVML(nvmlDeviceGetMemoryInfo)(card, &memory) ||
           NVML(nvmlShutdown)();
}
