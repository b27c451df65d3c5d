/* Gives cudaMalloc virtual memory, which saver_pause gives back and saver_resume takes again.
 * HOOK_FAULT chooses a fault. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pointers.h"

enum { GRANULE = 2 << 20, KEPT = 4096 };
static struct block {
    CUdeviceptr address;
    size_t size;
    CUmemGenericAllocationHandle handle;
    int is_paused;
    char saved[KEPT];
} blocks[64];
#define EACH(block) for (struct block *block = blocks; block < blocks + 64; block++)

static int has(const char *fault)
{
    return !strcmp(getenv("HOOK_FAULT") ?: "", fault);
}

static CUresult back(struct block *block)
{
    CUmemAllocationProp place = {.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location.type = CU_MEM_LOCATION_TYPE_DEVICE};
    CUmemAccessDesc access = {place.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    return REAL(cuMemCreate)(&block->handle, block->size, &place, 0)
               ?: REAL(cuMemMap)(block->address, block->size, 0, block->handle, 0)
               ?: REAL(cuMemSetAccess)(block->address, block->size, &access, 1);
}

static void give_back(struct block *block)
{
    if (REAL(cuMemUnmap)(block->address, block->size) || REAL(cuMemRelease)(block->handle))
        abort();
}

EXPORT cudaError_t cudaMalloc(void **memory, size_t size)
{
    EACH(block)
        if (!block->size) {
            *block = (struct block){.size = (size + GRANULE - 1) / GRANULE * GRANULE};
            CUresult result = REAL(cuMemAddressReserve)(&block->address, block->size, 0, 0, 0) ?: back(block);
            *memory = (void *)block->address;
            return (cudaError_t)result;
        }
    return cudaErrorMemoryAllocation;
}

EXPORT cudaError_t cudaFree(void *memory)
{
    EACH(block)
        if (block->size && block->address == (CUdeviceptr)memory) {
            if (!block->is_paused || has("frees-paused"))
                give_back(block);
            REAL(cuMemAddressFree)(block->address, block->size);
            block->size = 0;
        }
    return cudaSuccess;
}

EXPORT void saver_pause(void)
{
    while (has("pause-hangs"))
        pause();
    EACH(block)
        if (block->size && !block->is_paused) {
            REAL(cuMemcpyDtoH_v2)(block->saved, block->address, KEPT);
            give_back(block);
            block->is_paused = 1;
        }
}

EXPORT int saver_resume(void)
{
    EACH(block)
        if (block->size && block->is_paused) {
            CUresult result = back(block);
            if (result && has("exits-when-full"))
                exit(1);
            if (result)
                return (int)result;
            if (!has("loses-data"))
                REAL(cuMemcpyHtoD_v2)(block->address, block->saved, KEPT);
            block->is_paused = 0;
        }
    return 0;
}
