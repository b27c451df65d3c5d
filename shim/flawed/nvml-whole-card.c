/* A quota that CUDA shows and NVML does not. */
#include "ledger.h"
#include "pointers.h"

EXPORT nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory)
{
    return REAL(nvmlDeviceGetMemoryInfo)(device, memory);
}
