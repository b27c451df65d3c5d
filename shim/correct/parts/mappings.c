/* Physical memory, which lasts for as long as it has a handle or a mapping. */
#include <pthread.h>
#include <stdlib.h>

#include "ledger.h"
#include "pointers.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct mapping {
    struct mapping *next;
    CUdeviceptr address;
    CUmemGenericAllocationHandle handle;
} *mappings;

WRAPS(cuMemCreate)
CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size, const CUmemAllocationProp *place, unsigned long long flags)
{
    if (!place || place->location.type != CU_MEM_LOCATION_TYPE_DEVICE)
        return REAL(cuMemCreate)(handle, size, place, flags);
    int device = (int)((unsigned)place->location.id % MOST_DEVICES);
    count_pools(NULL);
    CUresult refusal = ledger_reserve_on(device, size, 0);
    return refusal ? refusal : ledger_settle_on(device, NULL, REAL(cuMemCreate)(handle, size, place, flags), handle, size);
}

WRAPS(cuMemRetainAllocationHandle)
CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *address)
{
    CUresult result = REAL(cuMemRetainAllocationHandle)(handle, address);
    return result ? result : ledger_retain(result, *handle);
}

WRAPS(cuMemMap)
CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle, unsigned long long flags)
{
    CUresult result = REAL(cuMemMap)(address, size, offset, handle, flags);
    struct mapping *mapping = result ? NULL : (struct mapping *)malloc(sizeof *mapping);
    if (!mapping)
        return result;
    pthread_mutex_lock(&mutex);
    *mapping = (struct mapping){mappings, address, handle};
    mappings = mapping;
    pthread_mutex_unlock(&mutex);
    return ledger_retain(result, handle);
}

WRAPS(cuMemUnmap)
CUresult cuMemUnmap(CUdeviceptr address, size_t size)
{
    pthread_mutex_lock(&mutex);
    CUresult result = REAL(cuMemUnmap)(address, size);
    for (struct mapping **link = &mappings, *mapping; !result && (mapping = *link);) {
        if (mapping->address - address >= size) {
            link = &mapping->next;
            continue;
        }
        ledger_release(result, mapping->handle);
        *link = mapping->next;
        free(mapping);
    }
    pthread_mutex_unlock(&mutex);
    return result;
}
