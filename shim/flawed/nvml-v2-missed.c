/* A quota that NVML shows by its first memory query and not by its second. */
#include "ledger.h"
#include "pointers.h"

EXPORT nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t *memory)
{
    return REAL(nvmlDeviceGetMemoryInfo_v2)(device, memory);
}
