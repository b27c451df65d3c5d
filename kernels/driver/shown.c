/* What CUDA and NVML show, after each allocation and each free. */
#include "shown.h"

static void follows(enum view view)
{
    static const enum way ways[] = {PLAIN, PITCHED, ASYNC, POOL, VIRTUAL, DEEP_ARRAY};
    needs_counting(PLAIN);
    for (unsigned index = 0; index < COUNT_OF(ways); index++) {
        struct piece pieces[2];
        size_t size = in_granules(limit() / 8), count = 0;
        if (!is_counted(ways[index]))
            continue;
        struct shown before = first_shown_by(view, limit());
        for (; count < 2 && (pieces[count] = exact_piece(ways[index], size), take(&pieces[count]));) {
            OK(cuCtxSynchronize());
            expect_shown(view, before, ++count * size, limit(), way_names[ways[index]].function);
        }
        while (count) {
            give_back(pieces[--count]);
            expect_shown(view, before, count * size, limit(), "after a free");
        }
    }
}

static void by_cuda(void) { follows(BY_CUDA); }
static void by_nvml(void) { follows(BY_NVML); }
static void by_nvml_v2(void) { follows(BY_NVML_V2); }

/* Frameworks size their caches by it. */
static void free_is_there(void)
{
    needs_counting(PLAIN);
    size_t available = first_shown_by(BY_CUDA, limit()).available, room = measured_room();
    DEMAND(!is_limited() || available <= room + margin(limit()), "the memory shown as free can be allocated",
           "cuMemGetInfo_v2 gives %zu MiB, and the largest allocation is %zu MiB", available / MIB, room / MIB);
}

/* A trim frees memory with no call that names an allocation. */
static void trimmed(void)
{
    needs_counting(POOL);
    struct piece piece = {.way = POOL, .size = in_granules(limit() / 4), .pool = new_pool()};
    struct shown before = first_shown_by(BY_CUDA, limit());
    keep_up_to(piece.pool, UINT64_MAX);
    if (take(&piece))
        give_back(piece);
    OK(cuMemPoolTrimTo(piece.pool, 0));
    expect_shown(BY_CUDA, before, 0, limit(), "after a pool was trimmed");
}

STEPS({"cuda", by_cuda}, {"nvml", by_nvml}, {"nvml-v2", by_nvml_v2}, {"trimmed", trimmed}, {"free-is-there", free_is_there})
