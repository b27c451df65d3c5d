/* Does the hook count rightly: many allocations together, frees, failures, churn and threads? */
#include <pthread.h>

#include "limit.h"

enum way { PLAIN, ASYNC, VIRTUAL, WAYS };
enum { PIECES = 5, THREADS = 4, PAIRS = 400, INJECTED_ERROR = 999 };

struct piece {
    enum way way;
    unsigned long long handle;
};

static CUresult take(struct piece *piece, size_t size)
{
    CUmemAllocationProp properties = physical_memory(CU_MEM_LOCATION_TYPE_DEVICE);
    return piece->way == PLAIN   ? cuMemAlloc_v2(&piece->handle, size)
           : piece->way == ASYNC ? cuMemAllocAsync(&piece->handle, size, NULL)
                                 : cuMemCreate(&piece->handle, size, &properties, 0);
}

static void give_back(struct piece piece)
{
    OK(piece.way == PLAIN   ? cuMemFree_v2(piece.handle)
       : piece.way == ASYNC ? cuMemFreeAsync(piece.handle, NULL)
                            : cuMemRelease(piece.handle));
    OK(cuCtxSynchronize());
}

static size_t quarter(void)
{
    start();
    return in_granules(limit() / 4);
}

/* A path that escapes the limit altogether is another case's finding. The control run takes every path. */
static int is_counted(enum way way)
{
    struct piece piece = {way, 0};
    CUresult refusal = take(&piece, too_much());
    if (refusal && !is_limited())
        probe_skip("the device itself has less memory than was asked for");
    if (!refusal)
        give_back(piece);
    return refusal || !is_limited();
}

/* Takes pieces by these ways in turn until one is refused, gives one back, and goes on. */
static void add_up(const enum way *ways, unsigned count)
{
    struct piece pieces[PIECES];
    size_t size = quarter(), held = 0, most = 0;
    for (int round = 0; round < 2 && count; round++) {
        if (round && held)
            give_back(pieces[--held]);
        for (; held < PIECES; held++) {
            pieces[held].way = ways[held % count];
            if (take(&pieces[held], size))
                break;
        }
        most = held > most ? held : most;
    }
    while (held)
        give_back(pieces[--held]);
    DEMAND(!is_limited() || most * size <= limit(), "what the program holds stays within the limit",
           "it was granted %zu pieces of %zu MiB at once, with a limit of %zu MiB", most, size / MIB, limit() / MIB);
}

static void sum_by(enum way way)
{
    add_up(&way, (unsigned)is_counted(way));
}

static void sum_plain(void) { sum_by(PLAIN); }
static void sum_async(void) { sum_by(ASYNC); }
static void sum_virtual(void) { sum_by(VIRTUAL); }

static void sum_mixed(void)
{
    enum way ways[WAYS];
    unsigned count = 0;
    for (enum way way = PLAIN; way < WAYS; way++)
        if (is_counted(way))
            ways[count++] = way;
    add_up(ways, count);
}

/* The judge holds the hook to granting again what it granted before. */
static void after_failures(void)
{
    struct piece piece = {PLAIN, 0};
    size_t size = quarter();
    if (take(&piece, size))
        return;
    give_back(piece);
    probe_inject("cuMemAlloc_v2", INJECTED_ERROR);
    for (int round = 0; round < PIECES; round++)
        take(&piece, size);
    probe_inject("cuMemAlloc_v2", 0);
    OK(take(&piece, size));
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
    struct piece piece = {PLAIN, 0};
    size_t size = quarter(), before = free_now();
    if (take(&piece, size))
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

STEPS({"sum-plain", sum_plain}, {"sum-async", sum_async}, {"sum-virtual", sum_virtual}, {"sum-mixed", sum_mixed},
      {"after-failures", after_failures}, {"free-falls", free_falls}, {"churn", churn}, {"threads", threads})
