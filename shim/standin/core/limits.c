/* A context's limits and settings. The steps in which a limit moves are those that a GPU gave. */
#include "../work/work.h"

static const uint64_t *captured_limit(unsigned limit)
{
    return (const uint64_t *)table_at(cuconform_link->table, device_facts()->limits) + 2 * limit;
}

void reset_limits(struct context *context)
{
    for (unsigned limit = 0; limit < MIN(device_facts()->limit_count, CU_LIMIT_MAX); limit++)
        context->limits[limit] = captured_limit(limit)[1];
}

static CUresult known_limit(CUlimit limit)
{
    REQUIRE((unsigned)limit < MIN(device_facts()->limit_count, CU_LIMIT_MAX), INVALID_VALUE);
    return (CUresult)captured_limit(limit)[0];
}

MODEL(cuCtxGetLimit)(size_t *value, CUlimit limit)
{
    ENTER(CONTEXT);
    TRY(known_limit(limit));
    ANSWER(value, whole(current_context())->limits[limit]);
}

/* Every thread that the device can hold has a stack. */
static uint64_t memory_for_stacks(uint64_t size)
{
    return round_up(size * ATTRIBUTE(MULTIPROCESSOR_COUNT) * ATTRIBUTE(MAX_THREADS_PER_MULTIPROCESSOR), GRANULE);
}

static CUresult resize_stacks(struct context *context, uint64_t size)
{
    uint64_t before = memory_for_stacks(context->limits[CU_LIMIT_STACK_SIZE]), after = memory_for_stacks(size);
    if (after > before)
        return charge_context(context, after - before);
    give_memory(context->device, before - after);
    context->charged -= before - after;
    return CUDA_SUCCESS;
}

MODEL(cuCtxSetLimit)(CUlimit limit, size_t value)
{
    enum { LARGEST_STACK = 511 << 10, L2_PARTS = 10 };
    ENTER(CONTEXT);
    struct context *context = whole(current_context());
    uint64_t most_persisting = (uint64_t)ATTRIBUTE(MAX_PERSISTING_L2_CACHE_SIZE);
    TRY(known_limit(limit));
    TRY(unsafe_during_capture());
    switch (limit) {
    case CU_LIMIT_STACK_SIZE:
        REQUIRE(value <= LARGEST_STACK, INVALID_VALUE);
        TRY(resize_stacks(context, value = round_up(value, 16)));
        break;
    case CU_LIMIT_MALLOC_HEAP_SIZE:
        REQUIRE(!context->has_heap, INVALID_VALUE);
        value = MAX(round_up(value, 64 << 10), 4 << 20);
        break;
    case CU_LIMIT_PERSISTING_L2_CACHE_SIZE:
        REQUIRE(value <= most_persisting, INVALID_VALUE);
        value = round_up(value, most_persisting / L2_PARTS);
        break;
    case CU_LIMIT_PRINTF_FIFO_SIZE: value = MAX(round_up(value, 256), 512 << 10); break;
    case CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT: value = MAX(value, 32); break;
    case CU_LIMIT_MAX_L2_FETCH_GRANULARITY: REQUIRE(value <= 128, INVALID_VALUE); break;
    default: return CUDA_ERROR_NOT_PERMITTED;
    }
    context->limits[limit] = value;
    return CUDA_SUCCESS;
}

MODEL(cuCtxGetCacheConfig)(CUfunc_cache *cache)
{
    ENTER(CONTEXT);
    ANSWER(cache, current_context()->cache);
}

MODEL(cuCtxSetCacheConfig)(CUfunc_cache cache)
{
    ENTER(CONTEXT);
    TRY(unsafe_during_capture());
    REQUIRE((unsigned)cache <= CU_FUNC_CACHE_PREFER_EQUAL, INVALID_VALUE);
    current_context()->cache = cache;
    return CUDA_SUCCESS;
}

/* This card's banks have one size, whatever is asked for. */
MODEL(cuCtxGetSharedMemConfig)(CUsharedconfig *banks)
{
    ENTER(CONTEXT);
    ANSWER(banks, CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE);
}

MODEL(cuCtxSetSharedMemConfig)(CUsharedconfig banks)
{
    ENTER(CONTEXT);
    REQUIRE((unsigned)banks <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE, INVALID_VALUE);
    return CUDA_SUCCESS;
}

MODEL(cuCtxGetStreamPriorityRange)(int *least, int *greatest)
{
    ENTER(CONTEXT);
    GIVE(least, 0);
    GIVE(greatest, GREATEST_PRIORITY);
    return CUDA_SUCCESS;
}

MODEL(cuCtxGetExecAffinity)(CUexecAffinityParam *affinity, CUexecAffinityType type)
{
    ENTER(CONTEXT);
    REQUIRE(type == CU_EXEC_AFFINITY_TYPE_SM_COUNT, UNSUPPORTED_EXEC_AFFINITY);
    ANSWER(affinity, ((CUexecAffinityParam){type, {{current_context()->multiprocessors}}}));
}

/* There is no cache to reset, and no write on its way from another device. */
MODEL(cuCtxResetPersistingL2Cache)(void)
{
    ENTER(CONTEXT);
    return CUDA_SUCCESS;
}

MODEL(cuFlushGPUDirectRDMAWrites)(CUflushGPUDirectRDMAWritesTarget target, CUflushGPUDirectRDMAWritesScope scope)
{
    ENTER(CONTEXT);
    REQUIRE(!target && (scope == CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TO_OWNER || scope == CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TO_ALL_DEVICES), INVALID_VALUE);
    return CUDA_SUCCESS;
}
