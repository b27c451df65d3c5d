/* How many of a kernel's blocks a multiprocessor holds at once. */
#include "code.h"

enum { REGISTER_UNIT = 256, SHARED_UNIT = 128, PORTABLE_CLUSTER = 8, LARGEST_CLUSTER = 16, NO_CACHING_OVERRIDE = 1 };

static uint64_t shared_overhead(const struct symbol *function)
{
    return (uint64_t)FUNCTION_ATTRIBUTE(function, SHARED_SIZE_BYTES) + (uint64_t)ATTRIBUTE(RESERVED_SHARED_MEMORY_PER_BLOCK);
}

int resident_blocks(const struct symbol *function, uint64_t threads, uint64_t dynamic_shared)
{
    if (!threads || threads > (uint64_t)ATTRIBUTE(MAX_THREADS_PER_BLOCK) || dynamic_shared > (uint64_t)FUNCTION_ATTRIBUTE(function, MAX_DYNAMIC_SHARED_SIZE_BYTES))
        return 0;
    int warp = ATTRIBUTE(WARP_SIZE), warps = (int)(round_up(threads, (uint64_t)warp) / (uint64_t)warp);
    int registers = (int)round_up((uint64_t)(MAX(FUNCTION_ATTRIBUTE(function, NUM_REGS), 1) * warp), REGISTER_UNIT);
    int by_warps = MIN(ATTRIBUTE(MAX_THREADS_PER_MULTIPROCESSOR) / warp, ATTRIBUTE(MAX_REGISTERS_PER_MULTIPROCESSOR) / 4 / registers * 4) / warps;
    int by_shared = ATTRIBUTE(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) / (int)round_up(shared_overhead(function) + dynamic_shared, SHARED_UNIT);
    return MIN(MIN(by_warps, by_shared), ATTRIBUTE(MAX_BLOCKS_PER_MULTIPROCESSOR));
}

static unsigned largest_cluster(const struct symbol *function)
{
    return FUNCTION_ATTRIBUTE(function, NON_PORTABLE_CLUSTER_SIZE_ALLOWED) ? LARGEST_CLUSTER : PORTABLE_CLUSTER;
}

/* 0 for a launch with no clusters. */
CUresult cluster_size(uint64_t *size, const struct symbol *function, const struct attributes *attributes, const unsigned grid[3])
{
    CUlaunchAttributeValue_clusterDim given = {0}, fixed = {(unsigned)FUNCTION_ATTRIBUTE(function, REQUIRED_CLUSTER_WIDTH),
                                                            (unsigned)FUNCTION_ATTRIBUTE(function, REQUIRED_CLUSTER_HEIGHT),
                                                            (unsigned)FUNCTION_ATTRIBUTE(function, REQUIRED_CLUSTER_DEPTH)};
    given = attributes ? attributes->of[CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION].clusterDim : given;
    REQUIRE(!fixed.x || !given.x || !memcmp(&fixed, &given, sizeof fixed), INVALID_CLUSTER_SIZE);
    given = fixed.x ? fixed : given;
    *size = (uint64_t)given.x * given.y * given.z;
    if (!given.x && !given.y && !given.z)
        return CUDA_SUCCESS;
    REQUIRE(*size && *size <= largest_cluster(function), INVALID_CLUSTER_SIZE);
    REQUIRE(grid[0] % given.x == 0 && grid[1] % given.y == 0 && grid[2] % given.z == 0, INVALID_CLUSTER_SIZE);
    return CUDA_SUCCESS;
}

#define FUNCTION(name, handle) ENTER(CONTEXT); struct symbol *name; TRY(function_in(&name, handle, current_context()))

MODEL(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(int *blocks, CUfunction handle, int threads, size_t shared, unsigned flags)
{
    FUNCTION(function, handle);
    REQUIRE(threads > 0 && flags <= NO_CACHING_OVERRIDE, INVALID_VALUE);
    ANSWER(blocks, resident_blocks(function, (uint64_t)threads, shared));
}

MODEL(cuOccupancyMaxActiveBlocksPerMultiprocessor)(int *blocks, CUfunction function, int threads, size_t shared)
{
    return standin_cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared, 0);
}

/* The largest block of those that keep the most threads resident. */
MODEL(cuOccupancyMaxPotentialBlockSizeWithFlags)(int *grid, int *block, CUfunction handle, CUoccupancyB2DSize shared_for, size_t shared,
                                                 int limit, unsigned flags)
{
    FUNCTION(function, handle);
    REQUIRE(grid && block && limit >= 0 && flags <= NO_CACHING_OVERRIDE, INVALID_VALUE);
    int most = FUNCTION_ATTRIBUTE(function, MAX_THREADS_PER_BLOCK), warp = ATTRIBUTE(WARP_SIZE), best = 0;
    most = limit ? MIN(limit, most) : most;
    *grid = *block = 0;
    for (int size = (int)round_up((uint64_t)most, (uint64_t)warp); size > 0; size -= warp) {
        int threads = MIN(size, most);
        int blocks = resident_blocks(function, (uint64_t)threads, shared_for ? ((size_t(*)(int))shared_for)(threads) : shared);
        if (blocks * threads > best)
            best = blocks * threads, *block = threads, *grid = blocks * (int)current_context()->multiprocessors;
    }
    return CUDA_SUCCESS;
}

MODEL(cuOccupancyMaxPotentialBlockSize)(int *grid, int *block, CUfunction function, CUoccupancyB2DSize shared_for, size_t shared, int limit)
{
    return standin_cuOccupancyMaxPotentialBlockSizeWithFlags(grid, block, function, shared_for, shared, limit, 0);
}

MODEL(cuOccupancyAvailableDynamicSMemPerBlock)(size_t *shared, CUfunction handle, int blocks, int threads)
{
    FUNCTION(function, handle);
    REQUIRE(blocks > 0 && threads > 0 && blocks <= resident_blocks(function, (uint64_t)threads, 0), INVALID_VALUE);
    uint64_t each = (uint64_t)(ATTRIBUTE(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) / blocks / SHARED_UNIT * SHARED_UNIT) - (uint64_t)FUNCTION_ATTRIBUTE(function, SHARED_SIZE_BYTES);
    ANSWER(shared, MIN(each, (uint64_t)FUNCTION_ATTRIBUTE(function, MAX_DYNAMIC_SHARED_SIZE_BYTES)));
}

MODEL(cuOccupancyMaxPotentialClusterSize)(int *size, CUfunction handle, const CUlaunchConfig *config)
{
    FUNCTION(function, handle);
    REQUIRE(config, INVALID_VALUE);
    int fixed = FUNCTION_ATTRIBUTE(function, REQUIRED_CLUSTER_WIDTH) * FUNCTION_ATTRIBUTE(function, REQUIRED_CLUSTER_HEIGHT) *
                FUNCTION_ATTRIBUTE(function, REQUIRED_CLUSTER_DEPTH);
    bool fits = resident_blocks(function, (uint64_t)config->blockDimX * config->blockDimY * config->blockDimZ, config->sharedMemBytes);
    ANSWER(size, !fits ? 0 : fixed ? fixed : (int)largest_cluster(function));
}

/* A real card loses a few more, since a cluster must fit into one group of multiprocessors. */
MODEL(cuOccupancyMaxActiveClusters)(int *count, CUfunction handle, const CUlaunchConfig *config)
{
    struct attributes attributes = {0};
    uint64_t size;
    FUNCTION(function, handle);
    REQUIRE(config, INVALID_VALUE);
    TRY(attributes_of(&attributes, config));
    TRY(cluster_size(&size, function, &attributes, (unsigned[]){config->gridDimX, config->gridDimY, config->gridDimZ}));
    int blocks = resident_blocks(function, (uint64_t)config->blockDimX * config->blockDimY * config->blockDimZ, config->sharedMemBytes);
    ANSWER(count, size ? blocks * (int)(current_context()->multiprocessors / size) : 0);
}
