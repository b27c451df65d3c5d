/* One thread is held inside a call while another makes the same call. Each must keep its own data. */
#include "common.h"

enum { PATIENCE_MS = 100 }; /* a hook with a lock makes the second thread wait */

/* `due` is what a call writes to `memory`, or reads from there into `read`. */
struct turn {
    CUdeviceptr memory;
    uint64_t due, read;
    CUfunction kernel;
};

static void begin(void *unused)
{
    (void)unused;
    start();
}

static void upload(void *data)
{
    struct turn *turn = data;
    OK(cuMemcpyHtoD_v2(turn->memory, &turn->due, sizeof turn->due));
}

static void upload_later(void *data)
{
    struct turn *turn = data;
    OK(cuMemcpyHtoDAsync_v2(turn->memory, &turn->due, sizeof turn->due, NULL));
    OK(cuStreamSynchronize(NULL));
}

static void upload_rows(void *data)
{
    struct turn *turn = data;
    CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_HOST, .srcHost = &turn->due, .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstDevice = turn->memory, .WidthInBytes = sizeof turn->due, .Height = 1};
    OK(cuMemcpy2D_v2(&copy));
}

static void download(void *data)
{
    struct turn *turn = data;
    OK(cuMemcpyDtoH_v2(&turn->read, turn->memory, sizeof turn->read));
}

static void launch(void *data)
{
    struct turn *turn = data;
    struct addition addition = {turn->memory, 0, turn->due};
    OK(cuLaunchKernel(turn->kernel, 1, 1, 1, 1, 1, 1, 0, NULL, ARGUMENTS(addition), NULL));
}

static void launch_configured(void *data)
{
    struct turn *turn = data;
    struct addition addition = {turn->memory, 0, turn->due};
    OK(cuLaunchKernelEx(&(CUlaunchConfig){1, 1, 1, 1, 1, 1, .hStream = NULL}, turn->kernel, ARGUMENTS(addition), NULL));
}

/* What goes down is at risk before the driver takes it, and what comes up afterwards. */
static void overlap(void (*work)(void *), const char *function)
{
    struct probe_actor *actors[2];
    struct turn turns[2];
    int reads = work == download;
    for (int index = 0; index < 2; index++) {
        turns[index] = (struct turn){new_addition().total, 0x1111111111111111 << index, .kernel = the_kernel()};
        if (reads)
            upload(&turns[index]);
        actors[index] = probe_actor(PROBE_THREAD);
        ON(actors[index], begin, index);
    }
    OK(cuCtxSynchronize());
    probe_hold(actors[0], function, 0, reads);
    probe_ask(actors[0], work, &turns[0], sizeof *turns);
    if (!probe_is_held(actors[0]))
        probe_release();
    probe_ask(actors[1], work, &turns[1], sizeof *turns);
    probe_has_answered(actors[1], PATIENCE_MS);
    probe_release();
    probe_wait(actors[0]);
    probe_wait(actors[1]);
    OK(cuCtxSynchronize());
    for (struct turn *turn = turns; turn < turns + 2; turn++) {
        if (!reads)
            download(turn);
        DEMAND(turn->read == turn->due, "two threads that are in a call at once each keep their own data",
               "one ends up with %#" PRIx64 ", not %#" PRIx64, turn->read, turn->due);
        OK(cuMemFree_v2(turn->memory));
    }
}

#define OVERLAPS(work, function) static void work##_twice(void) { overlap(work, #function); }
OVERLAPS(upload, cuMemcpyHtoD_v2)
OVERLAPS(upload_later, cuMemcpyHtoDAsync_v2)
OVERLAPS(upload_rows, cuMemcpy2D_v2)
OVERLAPS(download, cuMemcpyDtoH_v2)
OVERLAPS(launch, cuLaunchKernel)
OVERLAPS(launch_configured, cuLaunchKernelEx)

STEPS({"upload", upload_twice}, {"async-upload", upload_later_twice}, {"rows", upload_rows_twice}, {"download", download_twice},
      {"launch", launch_twice}, {"launch-ex", launch_configured_twice})
