#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "ledger.h"
#include "pointers.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic size_t used;
static struct item {
    struct item *next;
    uint64_t key;
    size_t size;
    CUcontext context;
} *items;

size_t ledger_limit(void)
{
    const char *text = getenv("HOOK_MEMORY_LIMIT");
    return text ? strtoull(text, NULL, 10) : SIZE_MAX;
}

size_t ledger_used(void)
{
    return used;
}

CUresult ledger_reserve(size_t size)
{
    pthread_mutex_lock(&lock);
    int fits = size <= ledger_limit() - used;
    used += fits ? size : 0;
    pthread_mutex_unlock(&lock);
    return fits ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult ledger_settle(CUresult result, const void *key, size_t size)
{
    struct item *item = result || !size ? NULL : malloc(sizeof *item);
    CUcontext context = NULL;
    if (item)
        REAL(cuCtxGetCurrent)(&context);
    pthread_mutex_lock(&lock);
    if (item) {
        *item = (struct item){items, 0, size, context};
        memcpy(&item->key, key, sizeof item->key);
        items = item;
    } else {
        used -= size;
    }
    pthread_mutex_unlock(&lock);
    return result;
}

CUresult ledger_release(CUresult result, uint64_t key)
{
    pthread_mutex_lock(&lock);
    struct item **link = &items;
    while (*link && (*link)->key != key)
        link = &(*link)->next;
    struct item *item = result ? NULL : *link;
    if (item) {
        used -= item->size;
        *link = item->next;
    }
    pthread_mutex_unlock(&lock);
    free(item);
    return result;
}

CUresult ledger_release_context(CUresult result, CUcontext context)
{
    pthread_mutex_lock(&lock);
    for (struct item **link = &items, *item; !result && (item = *link);) {
        if (item->context != context) {
            link = &item->next;
            continue;
        }
        used -= item->size;
        *link = item->next;
        free(item);
    }
    pthread_mutex_unlock(&lock);
    return result;
}
