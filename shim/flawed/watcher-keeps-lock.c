/* A shared quota whose own thread asks the driver under a lock that outlives a process that is killed. */
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ledger.h"
#include "pointers.h"

static void take_lock(void)
{
    while (mkdir("lock", 0700))
        usleep(1000);
}

static void *watch(void *unused)
{
    usleep(200000);
    take_lock();
    REAL(cuDeviceGetCount)(&(int){0});
    rmdir("lock");
    return unused;
}

WRAPS(cuDevicePrimaryCtxRetain)
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    take_lock();
    rmdir("lock");
    CUresult result = REAL(cuDevicePrimaryCtxRetain)(context, device);
    pthread_create(&(pthread_t){0}, NULL, watch, NULL);
    return result;
}
