/* Threads, fork, exec and exit. Each step needs a process of its own. */
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

enum { THREADS = 8, MANY_LAUNCHES = 4200, LAUNCHES_A_BATCH = 14, LONGEST_SECONDS = 2 };
static pthread_barrier_t together;

static void *race_to_first_use(void *unused)
{
    pthread_barrier_wait(&together);
    start();
    for (int round = 0; round < 4; round++)
        allocate_and_free();
    return unused;
}

static void threads(void)
{
    pthread_t racers[THREADS];
    pthread_barrier_init(&together, NULL, THREADS);
    for (int index = 0; index < THREADS; index++)
        OK(pthread_create(&racers[index], NULL, race_to_first_use, NULL));
    for (int index = 0; index < THREADS; index++)
        pthread_join(racers[index], NULL);
}

/* The child runs its exit handlers, as a worker that ends normally does. */
static void in_child(int (*work)(void))
{
    int status = -1;
    fflush(NULL);
    pid_t child = fork();
    if (!child)
        exit(work());
    waitpid(child, &status, 0);
    probe_observe("the child's wait status", status);
}

static int nothing(void)
{
    return 0;
}

static int first_use(void)
{
    CUcontext context;
    CUdeviceptr memory;
    return cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
           cuMemAlloc_v2(&memory, MIB) || cuMemFree_v2(memory);
}

static int launches(int count, unsigned blocks)
{
    CUmodule module;
    CUfunction kernel;
    struct addition addition = {0};
    int failed = first_use() || cuModuleLoadData(&module, ADD_PTX) || cuModuleGetFunction(&kernel, module, KERNEL_NAME) ||
                 cuMemAlloc_v2(&addition.total, sizeof(uint64_t));
    double end = seconds_now() + LONGEST_SECONDS; /* a hook may pace them */
    for (int round = 1; round <= count && !failed && seconds_now() < end; round++) {
        CUdeviceptr batch;
        failed = cuLaunchKernel(kernel, blocks, 1, 1, 1, 1, 1, 0, NULL, ARGUMENTS(addition), NULL);
        if (!failed && round % LAUNCHES_A_BATCH == 0)
            failed = cuMemAlloc_v2(&batch, MIB) || cuMemcpyHtoD_v2(batch, &round, sizeof round) || cuMemFree_v2(batch);
    }
    return failed || cuCtxSynchronize();
}

/* Enough work to need whatever thread of the hook's paces launches, and enough calls to fill a ring that one empties. */
static int large_launches(void) { return launches(8, LARGE_GRID / 2); }
static int many_launches(void) { return launches(MANY_LAUNCHES, 1); }

static void child_exits(void)
{
    struct addition addition = new_addition();
    in_child(nothing);
    OK(cuLaunchKernel(the_kernel(), 1, 1, 1, 1, 1, 1, 0, NULL, ARGUMENTS(addition), NULL));
    expect_launches(addition, 1);
    allocate_and_free();
}

/* The parent has woken the hook but not the driver, so the child may still start it. */
static void child_does(int (*work)(void))
{
    int version;
    OK(cuDriverGetVersion(&version));
    in_child(work);
    OK(first_use());
}

static void child_starts(void) { child_does(large_launches); }
static void child_goes_on(void) { child_does(many_launches); }

static int run_again(void)
{
    char route[64];
    snprintf(route, sizeof route, "--route=%s", probe_option("route"));
    execl("/proc/self/exe", "lifecycle", route, "--exec=child", "exec", (char *)NULL);
    return 126;
}

static void exec(void)
{
    if (*probe_option("exec"))
        exit(first_use());
    start();
    in_child(run_again);
    allocate_and_free();
}

static CUdeviceptr left_over[2];

static void free_at_exit(void)
{
    static int freed;
    cuMemFree_v2(left_over[freed++]);
}

/* One handler runs before those that the hook sets up on first use, and one after, as a global's destructor does. */
static void at_exit(void)
{
    mallopt(M_PERTURB, 0xA5); /* memory that is freed changes, so a use of it shows */
    atexit(free_at_exit);
    start();
    OK(cuMemAlloc_v2(&left_over[0], MIB));
    OK(cuMemAlloc_v2(&left_over[1], MIB));
    atexit(free_at_exit);
}

STEPS({"threads", threads}, {"child-exits", child_exits}, {"child-starts", child_starts}, {"child-goes-on", child_goes_on},
      {"exec", exec}, {"at-exit", at_exit})
