/* The generated hook with the fault that $MOOD names. Each needs company, many calls, or an unusual moment. */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hook.h"

#define EXPORT __attribute__((visibility("default")))
#define IS(mood) (getenv("MOOD") && !strcmp(getenv("MOOD"), mood))

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char message[4096];

/* "locked-buffer" is no fault. */
EXPORT CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size)
{
    if (size > sizeof message || !(IS("upload-buffer") || IS("locked-buffer")))
        return REAL(cuMemcpyHtoD_v2)(to, from, size);
    if (IS("locked-buffer"))
        pthread_mutex_lock(&lock);
    CUresult result = REAL(cuMemcpyHtoD_v2)(to, memcpy(message, from, size), size);
    if (IS("locked-buffer"))
        pthread_mutex_unlock(&lock);
    return result;
}

EXPORT CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t size)
{
    if (size > sizeof message || !IS("download-buffer"))
        return REAL(cuMemcpyDtoH_v2)(to, from, size);
    CUresult result = REAL(cuMemcpyDtoH_v2)(message, from, size);
    memcpy(to, message, size);
    return result;
}

EXPORT CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D *copy)
{
    static CUDA_MEMCPY2D kept;
    return REAL(cuMemcpy2D_v2)(IS("one-struct") ? memcpy(&kept, copy, sizeof kept) : copy);
}

EXPORT CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle *handle, void *descriptor, CUmemAllocationHandleType type)
{
    CUresult result = REAL(cuMemImportFromShareableHandle)(handle, descriptor, type);
    if (IS("closes"))
        close((int)(intptr_t)descriptor);
    return result;
}

/* "drops-promise" is no fault: the driver then makes a copy of its own. */
EXPORT CUresult cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *jit, void **jit_values, unsigned jit_count,
                                  CUlibraryOption *options, void **values, unsigned count)
{
    char *copy = IS("frees-image") || IS("drops-promise") ? strdup(image) : NULL;
    CUresult result = REAL(cuLibraryLoadData)(library, copy ?: image, jit, jit_values, jit_count, options, values,
                                              IS("drops-promise") ? 0 : count);
    free(copy);
    return result;
}

EXPORT CUresult cuIpcOpenMemHandle_v2(CUdeviceptr *memory, CUipcMemHandle handle, unsigned flags)
{
    static CUipcMemHandle last;
    static int has_last;
    if (!IS("handle-as-text") || !has_last || strncmp(last.reserved, handle.reserved, sizeof last))
        last = handle, has_last = 1;
    return REAL(cuIpcOpenMemHandle_v2)(memory, last, flags);
}

/* "oversubscribes" is no fault. "table" has a limit of 1 GiB, and forgets what comes after its 4,096th record.
 * "first-card" has that limit unless the cards are renumbered. */
static struct { CUdeviceptr address; size_t size; } records[4096];
static size_t used;

EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    if ((IS("table") || (IS("first-card") && !getenv("CUDA_VISIBLE_DEVICES"))) && used + size > 1 << 30)
        return CUDA_ERROR_OUT_OF_MEMORY;
    CUresult result = IS("oversubscribes") || IS("underflow") ? REAL(cuMemAllocManaged)(memory, size, 1) : REAL(cuMemAlloc_v2)(memory, size);
    used += result ? 0 : size;
    for (int index = 0, is_kept = result; !is_kept && index < 4096; index++)
        if ((is_kept = !records[index].address))
            records[index].address = *memory, records[index].size = size;
    return result;
}

EXPORT CUresult cuMemFree_v2(CUdeviceptr memory)
{
    CUresult result = REAL(cuMemFree_v2)(memory);
    for (int index = 0; !result && index < 4096; index++)
        if (records[index].address == memory)
            used -= records[index].size, records[index].address = records[index].size = 0;
    return result;
}

EXPORT CUresult cuMemGetInfo_v2(size_t *available, size_t *total)
{
    CUresult result = REAL(cuMemGetInfo_v2)(available, total);
    if (!result && (IS("oversubscribes") || IS("underflow")))
        *available = used < *total || IS("underflow") ? *total - used : 0;
    return result;
}

EXPORT CUresult cuModuleGetFunction(CUfunction *kernel, CUmodule module, const char *name)
{
    static struct { CUmodule module; char name[32]; CUfunction kernel; } known;
    if (IS("outlives-module") && module == known.module && !strcmp(name, known.name))
        return *kernel = known.kernel, CUDA_SUCCESS;
    CUresult result = REAL(cuModuleGetFunction)(kernel, module, name);
    if (!result && !known.module)
        known.module = module, known.kernel = *kernel, snprintf(known.name, sizeof known.name, "%s", name);
    return result;
}

static CUevent complete;

EXPORT CUresult cuEventRecord(CUevent event, CUstream stream)
{
    complete = NULL;
    return REAL(cuEventRecord)(event, stream);
}

EXPORT CUresult cuEventQuery(CUevent event)
{
    CUresult result = IS("stays-complete") && event == complete ? CUDA_SUCCESS : REAL(cuEventQuery)(event);
    complete = result ? NULL : event;
    return result;
}

/* Each launch takes a place in a ring, and a thread empties it. A forked child has no such thread. */
static sem_t places, taken;

static void *empty_ring(void *unused)
{
    for (;;)
        if (!sem_wait(&taken))
            sem_post(&places);
    return unused;
}

__attribute__((constructor)) static void begin(void)
{
    sem_init(&places, 0, 4096);
    sem_init(&taken, 0, 0);
    if (IS("banner"))
        puts("The hook is loaded.");
    if (IS("no-writer"))
        pthread_create(&(pthread_t){0}, NULL, empty_ring, NULL);
}

EXPORT CUresult cuLaunchKernel(CUfunction kernel, unsigned x, unsigned y, unsigned z, unsigned width, unsigned height, unsigned depth,
                               unsigned shared, CUstream stream, void **parameters, void **extra)
{
    if (IS("interrupted") && usleep(5000))
        return CUDA_ERROR_OPERATING_SYSTEM;
    while (IS("small-bucket") && x > 1000000)
        usleep(1000);
    CUmemoryPool pool;
    if (IS("asks-pool") && !REAL(cuDeviceGetMemPool)(&pool, 0))
        REAL(cuMemPoolGetAttribute)(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH, &(uint64_t){0});
    if (IS("asks-stream"))
        REAL(cuStreamGetDevice)(stream, &(CUdevice){0});
    if (IS("no-writer") && !sem_wait(&places))
        sem_post(&taken);
    return REAL(cuLaunchKernel)(kernel, x, y, z, width, height, depth, shared, stream, parameters, extra);
}
