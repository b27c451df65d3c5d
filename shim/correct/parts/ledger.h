/* A count of device memory against the limit in HOOK_MEMORY_LIMIT. */
#pragma once
#include "cuda_api.h"

size_t ledger_limit(void);
size_t ledger_used(void);

/* Sets room aside before an allocation, or gives the code to refuse it with. */
CUresult ledger_reserve(size_t size);

/* After the allocation: keeps the room under the key that the driver wrote, or gives it back. Returns `result`. */
CUresult ledger_settle(CUresult result, const void *key, size_t size);

/* After a free. A key that was never counted is no error. Returns `result`. */
CUresult ledger_release(CUresult result, uint64_t key);

/* After a context has been destroyed, with all that was allocated in it. Returns `result`. */
CUresult ledger_release_context(CUresult result, CUcontext context);
