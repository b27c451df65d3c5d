/* A count of each device's memory against the limits in HOOK_MEMORY_LIMIT, such as "2147483648,1073741824".
 * Processes that name one file in HOOK_LEDGER share the limits. */
#pragma once
#include <stdint.h>

#include "loader.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { MOST_DEVICES = 8 };
#define NO_LIMIT SIZE_MAX

size_t ledger_limit_on(int device);
size_t ledger_used_on(int device);

/* Sets room aside before an allocation, or gives the code to refuse it with. `credit` is how much of the count the
 * allocation may reuse, such as the free memory that its pool keeps. */
CUresult ledger_reserve_on(int device, size_t size, size_t credit);

/* After the allocation: keeps the room under the key that the driver wrote, or gives it back. Returns `result`. */
CUresult ledger_settle_on(int device, CUcontext owner, CUresult result, const void *key, size_t size);

/* The same four, for the current context. */
int ledger_device(void);
size_t ledger_limit(void);
size_t ledger_used(void);
CUresult ledger_reserve(size_t size);
CUresult ledger_settle(CUresult result, const void *key, size_t size);

/* The memory now lasts for one more release. Returns `result`. */
CUresult ledger_retain(CUresult result, uint64_t key);

/* After a free. A key that was never counted is no error. Returns `result`. */
CUresult ledger_release(CUresult result, uint64_t key);

/* After a context has been destroyed, with all that was allocated in it. Returns `result`. */
CUresult ledger_release_context(CUresult result, CUcontext context);

/* After a capture: what it owned now lasts until it is freed. Returns `result`. */
CUresult ledger_disown(CUresult result, CUcontext owner);

/* For memory that is taken or given back with no call. */
void ledger_adjust(int device, int64_t bytes);

#ifdef __nvml_nvml_h__
int device_of(nvmlDevice_t card);
#endif

/* group.c: what the other processes hold. The ledger's own lock must be held. */
extern int group_row;
int group_counts(int row);
void group_lock(void);
size_t group_others(int device);
void group_unlock(const size_t own[MOST_DEVICES]);

/* pools.c: counts anew what pools keep, and gives this pool's part. With null, that of the device's current pool. */
size_t count_pools(CUmemoryPool pool);

/* Small allocations share a granule. */
static inline size_t in_granules(size_t size)
{
    const size_t granule = 2 << 20;
    return size <= granule / 2 || size > SIZE_MAX - granule ? size : (size + granule - 1) / granule * granule;
}

#ifdef __cplusplus
}
#endif
