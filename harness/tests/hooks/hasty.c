/* The generated hook with the fault that $MOOD names. Each shows only beside a second thread or process, or later on. */
#include <pthread.h>
#include <semaphore.h>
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

/* Each launch takes a place in a ring, and a thread empties it. A forked child has no such thread. */
static sem_t places, taken;

static void *empty_ring(void *unused)
{
    for (;;)
        if (!sem_wait(&taken))
            sem_post(&places);
    return unused;
}

__attribute__((constructor)) static void start_writer(void)
{
    sem_init(&places, 0, 4096);
    sem_init(&taken, 0, 0);
    if (IS("no-writer"))
        pthread_create(&(pthread_t){0}, NULL, empty_ring, NULL);
}

EXPORT CUresult cuLaunchKernel(CUfunction kernel, unsigned x, unsigned y, unsigned z, unsigned width, unsigned height, unsigned depth,
                               unsigned shared, CUstream stream, void **parameters, void **extra)
{
    if (IS("no-writer") && !sem_wait(&places))
        sem_post(&taken);
    return REAL(cuLaunchKernel)(kernel, x, y, z, width, height, depth, shared, stream, parameters, extra);
}
