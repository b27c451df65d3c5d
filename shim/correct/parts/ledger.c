#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "ledger.h"
#include "pointers.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static size_t own[MOST_DEVICES];
static struct item {
    struct item *next;
    uint64_t key;
    size_t size;
    int device, references;
    CUcontext owner;
} *items;

static void lock(void)
{
    pthread_mutex_lock(&mutex);
    group_lock();
}

static void unlock(void)
{
    group_unlock(own);
    pthread_mutex_unlock(&mutex);
}

PART size_t ledger_limit_on(int device)
{
    char *rest = getenv("HOOK_MEMORY_LIMIT");
    if (!rest)
        return NO_LIMIT;
    size_t limit = strtoull(rest, &rest, 10);
    while (device-- > 0 && *rest)
        limit = strtoull(rest + 1, &rest, 10);
    return limit;
}

size_t ledger_used_on(int device)
{
    lock();
    size_t used = own[device] + group_others(device);
    unlock();
    return used;
}

PART CUresult ledger_reserve_on(int device, size_t size, size_t credit)
{
    size_t limit = ledger_limit_on(device);
    lock();
    size_t used = own[device] + group_others(device) - credit;
    int fits = !size || (used <= limit && size <= limit - used);
    if (fits)
        own[device] += size;
    unlock();
    return fits ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

void ledger_adjust(int device, int64_t bytes)
{
    lock();
    own[device] += (size_t)bytes;
    unlock();
}

CUresult ledger_settle_on(int device, CUcontext owner, CUresult result, const void *key, size_t size)
{
    struct item *item = result || !size ? NULL : (struct item *)malloc(sizeof *item);
    lock();
    if (item) {
        *item = (struct item){items, 0, size, device, 1, owner};
        memcpy(&item->key, key, sizeof item->key);
        items = item;
    } else {
        own[device] -= size;
    }
    unlock();
    return result;
}

/* With no context, the call that this is asked for fails by itself. */
PART int ledger_device(void)
{
    CUdevice device;
    return REAL(cuCtxGetDevice)(&device) ? 0 : device % MOST_DEVICES;
}

size_t ledger_limit(void)
{
    return ledger_limit_on(ledger_device());
}

size_t ledger_used(void)
{
    return ledger_used_on(ledger_device());
}

CUresult ledger_reserve(size_t size)
{
    count_pools(NULL);
    return ledger_reserve_on(ledger_device(), size, 0);
}

CUresult ledger_settle(CUresult result, const void *key, size_t size)
{
    CUcontext context = NULL;
    REAL(cuCtxGetCurrent)(&context);
    return ledger_settle_on(ledger_device(), context, result, key, size);
}

/* The oldest, since another thread may have been given the address again as soon as the driver had freed it. */
static struct item **link_to(uint64_t key)
{
    struct item **found = NULL;
    for (struct item **link = &items; *link; link = &(*link)->next)
        if ((*link)->key == key)
            found = link;
    return found;
}

static void drop(struct item **link)
{
    struct item *item = *link;
    own[item->device] -= item->size;
    *link = item->next;
    free(item);
}

static CUresult count_references(CUresult result, uint64_t key, int change)
{
    lock();
    struct item **link = result ? NULL : link_to(key);
    if (link && !((*link)->references += change))
        drop(link);
    unlock();
    return result;
}

CUresult ledger_retain(CUresult result, uint64_t key)
{
    return count_references(result, key, 1);
}

CUresult ledger_release(CUresult result, uint64_t key)
{
    return count_references(result, key, -1);
}

CUresult ledger_disown(CUresult result, CUcontext owner)
{
    lock();
    for (struct item *item = items; item && !result; item = item->next)
        if (item->owner == owner)
            item->owner = NULL;
    unlock();
    return result;
}

CUresult ledger_release_context(CUresult result, CUcontext context)
{
    lock();
    for (struct item **link = &items; !result && *link;) {
        if ((*link)->owner == context)
            drop(link);
        else
            link = &(*link)->next;
    }
    unlock();
    return result;
}
