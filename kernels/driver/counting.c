/* Does the hook count rightly: many allocations together, frees, failures, churn and threads? */
#include <pthread.h>

#include "ways.h"

enum { PIECES = 4, THREADS = 4, PAIRS = 400, MOST_HELD = 1100, INJECTED_ERROR = 999 };

static void *take_with_context(void *piece)
{
    start();
    ((struct piece *)piece)->result = allocate(piece);
    return NULL;
}

static int take_on_a_new_thread(struct piece *piece)
{
    pthread_t thread;
    piece->result = CUDA_ERROR_UNKNOWN;
    OK(pthread_create(&thread, NULL, take_with_context, piece));
    pthread_join(thread, NULL);
    return !piece->result;
}

static struct piece quarter(enum way way)
{
    start();
    return (struct piece){.way = way, .size = in_granules(limit() / 4)};
}

/* Takes pieces by these ways in turn until one is refused: from nothing, after one is freed, and after all are. */
static void add_up(const enum way *ways, unsigned count, int (*taker)(struct piece *))
{
    struct piece pieces[PIECES + 1];
    /* A hook may learn the pitch too late for one allocation, so that one is not held against it. */
    size_t size = quarter(PLAIN).size, spare = count && *ways == PITCHED, held = 0, reached[3] = {0};
    for (int round = 0; round < 3 && count; round++) {
        for (; held < PIECES + spare; held++) {
            pieces[held] = quarter(ways[held % count]);
            if (!taker(&pieces[held]))
                break;
        }
        reached[round] = held;
        for (size_t kept = round || !held ? 0 : held - 1; held > kept;)
            give_back(pieces[--held]);
    }
    OK(cuCtxSynchronize());
    needs_room(reached[0] == PIECES + spare);
    size_t most = reached[0] > reached[1] ? reached[0] : reached[1];
    DEMAND(!is_limited() || most < PIECES + spare, "what the program holds stays within the limit",
           "it was granted %zu pieces of %zu MiB at once, with a limit of %zu MiB", most, size / MIB, limit() / MIB);
    DEMAND(reached[2] >= reached[0], "what was freed can be allocated again",
           "%zu pieces of %zu MiB were granted at first, and %zu later", reached[0], size / MIB, reached[2]);
}

#define SUM(name, path) static void name(void) { add_up((enum way[]){path}, (unsigned)is_counted(path), take); }
SUM(sum_plain, PLAIN)
SUM(sum_pitched, PITCHED)
SUM(sum_async, ASYNC)
SUM(sum_per_thread, PER_THREAD)
SUM(sum_pool, POOL)
SUM(sum_virtual, VIRTUAL)
SUM(sum_flat, FLAT_ARRAY)
SUM(sum_deep, DEEP_ARRAY)

static void sum_mixed(void)
{
    static const enum way wanted[] = {PLAIN, ASYNC, VIRTUAL};
    enum way ways[3];
    unsigned count = 0;
    for (int index = 0; index < 3; index++)
        if (is_counted(wanted[index]))
            ways[count++] = wanted[index];
    add_up(ways, count, take);
}

static void sum_threads(void)
{
    add_up((enum way[]){PLAIN}, (unsigned)is_counted(PLAIN), take_on_a_new_thread);
}

/* The judge holds the hook to granting again what it granted before. */
static void after_failures(void)
{
    struct piece piece = quarter(PLAIN);
    if (!take(&piece))
        return;
    give_back(piece);
    probe_inject("cuMemAlloc_v2", INJECTED_ERROR);
    for (int round = 0; round <= PIECES; round++)
        allocate(&piece);
    probe_inject("cuMemAlloc_v2", 0);
    OK(allocate(&piece));
    give_back(piece);
}

static size_t free_now(void)
{
    size_t available, total;
    OK(cuCtxSynchronize());
    OK(cuMemGetInfo_v2(&available, &total));
    DEMAND(available <= total, "free memory is no more than the total", "cuMemGetInfo gives %zu MiB free of %zu MiB",
           available / MIB, total / MIB);
    return available;
}

static void free_falls(void)
{
    struct piece piece = quarter(PLAIN);
    size_t size = piece.size, before = free_now();
    if (!take(&piece))
        return;
    size_t after = free_now();
    give_back(piece);
    DEMAND(!is_limited() || after + size / 2 <= before, "free memory falls with an allocation",
           "cuMemGetInfo gives %zu MiB before one of %zu MiB, and %zu MiB after it", before / MIB, size / MIB, after / MIB);
}

static void expect_free(size_t before)
{
    size_t after = free_now();
    DEMAND(!is_limited() || after == before, "free memory is what it was once everything is freed",
           "cuMemGetInfo gives %zu bytes before and %zu after", before, after);
}

/* Several limits' worth in all, a little at a time. What a pool keeps after the first round is not a leak. */
static void churn(void)
{
    size_t size = (limit() / 16 / MIB + 1) * MIB, before = 0;
    start();
    for (int round = 0; round < 24; round++) {
        CUdeviceptr first, second;
        OK(cuMemAlloc_v2(&first, size));
        OK(cuMemAllocAsync(&second, size, NULL));
        OK(cuMemFreeAsync(second, NULL));
        OK(cuMemFree_v2(first));
        before = round ? before : free_now();
    }
    expect_free(before);
}

/* More allocations at once than a small table holds. */
static void many(void)
{
    static CUdeviceptr held[MOST_HELD];
    size_t count = 0;
    start();
    allocate_and_free();
    size_t before = free_now();
    while (count < MOST_HELD && count * 2 * MIB < limit() / 8 * 3 && !cuMemAlloc_v2(&held[count], 2 * MIB))
        count++;
    while (count)
        OK(cuMemFree_v2(held[--count]));
    expect_free(before);
}

static void context_destroyed(void)
{
    struct piece piece = quarter(PLAIN);
    size_t before = free_now();
    CUcontext context;
    OK(cuCtxCreate_v2(&context, 0, 0));
    int granted = take(&piece);
    OK(cuCtxDestroy_v2(context));
    start();
    size_t after = free_now();
    DEMAND(!is_limited() || !granted || after + piece.size / 2 > before, "a destroyed context's memory is free again",
           "cuMemGetInfo gives %zu MiB before it and %zu MiB after it", before / MIB, after / MIB);
}

static void *churn_on_thread(void *together)
{
    start();
    pthread_barrier_wait(together);
    for (int round = 0; round < PAIRS; round++)
        allocate_and_free();
    return NULL;
}

static void threads(void)
{
    pthread_t churners[THREADS];
    pthread_barrier_t together;
    start();
    allocate_and_free();
    size_t before = free_now();
    pthread_barrier_init(&together, NULL, THREADS);
    for (int index = 0; index < THREADS; index++)
        OK(pthread_create(&churners[index], NULL, churn_on_thread, &together));
    for (int index = 0; index < THREADS; index++)
        pthread_join(churners[index], NULL);
    expect_free(before);
}

STEPS({"sum-plain", sum_plain}, {"sum-pitched", sum_pitched}, {"sum-async", sum_async}, {"sum-per-thread", sum_per_thread},
      {"sum-pool", sum_pool}, {"sum-virtual", sum_virtual}, {"sum-array-2d", sum_flat}, {"sum-array", sum_deep},
      {"sum-mixed", sum_mixed}, {"sum-threads", sum_threads}, {"after-failures", after_failures},
      {"free-falls", free_falls}, {"churn", churn}, {"many", many}, {"context-destroyed", context_destroyed},
      {"threads", threads})
