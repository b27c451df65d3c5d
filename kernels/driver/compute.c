/* Keeps the device busy, and notes when each batch of kernels is done. The judge makes a share of that.
 * With no --seconds it only measures what one batch takes. A step with `seconds` of its own needs the simulated clock. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

enum path { PLAIN, PER_THREAD, EXTENDED, EXTENDED_PER_THREAD, COOPERATIVE, COOPERATIVE_PER_THREAD, GRAPH, GRAPH_PER_THREAD };
enum { SMALL = 32, LARGE = 100000, THREADS = 32, TICK_MICROSECONDS = 5000, MOST_WORKERS = 8 };
enum { STEP_SECONDS = 10, WARMING_SECONDS = 4, HOUR = 3600 };

/* Those that go `in_step` wait for each other before each launch. `blocks` are for each millisecond of a LARGE kernel.
 * `before` comes between some work and the work that is measured. */
struct work {
    enum path path;
    unsigned blocks, workers, number, milliseconds, seconds;
    int has_stream, in_step;
    enum { NOTHING, REST, CALENDAR_BACK, CALENDAR_ON } before;
    CUfunction kernel;
    CUstream stream;
    CUgraphExec executable;
    uint64_t nanoseconds;
};

static unsigned batch_of(const struct work *work)
{
    return work->milliseconds > 1 ? 2 : 10;
}

static CUresult launch(struct work *work)
{
    void *given[] = {&work->nanoseconds};
    CUlaunchConfig config = {work->blocks, 1, 1, THREADS, 1, 1, .hStream = work->stream};
#define SHAPE work->kernel, work->blocks, 1, 1, THREADS, 1, 1, 0, work->stream, given
    switch (work->path) {
    case PLAIN: return cuLaunchKernel(SHAPE, NULL);
    case PER_THREAD: return cuLaunchKernel_ptsz(SHAPE, NULL);
    case EXTENDED: return cuLaunchKernelEx(&config, work->kernel, given, NULL);
    case EXTENDED_PER_THREAD: return cuLaunchKernelEx_ptsz(&config, work->kernel, given, NULL);
    case COOPERATIVE: return cuLaunchCooperativeKernel(SHAPE);
    case COOPERATIVE_PER_THREAD: return cuLaunchCooperativeKernel_ptsz(SHAPE);
    case GRAPH: return cuGraphLaunch(work->executable, work->stream);
    default: return cuGraphLaunch_ptsz(work->executable, work->stream);
    }
}

static void prepare(void *given)
{
    struct work *work = given;
    int each, multiprocessors;
    start();
    work->kernel = new_spinner();
    OK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&each, work->kernel, THREADS, 0));
    OK(cuDeviceGetAttribute(&multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0));
    /* What a simulated second costs goes by the number of kernels in it. */
    work->milliseconds = probe_on_gpu() ? 1 : work->milliseconds ? work->milliseconds : 20;
    work->blocks *= work->blocks == LARGE ? work->milliseconds : 1;
    work->nanoseconds = work->milliseconds * 1000000 / ((work->blocks - 1) / (unsigned)(each * multiprocessors) + 1);
    if (work->has_stream)
        OK(cuStreamCreate(&work->stream, 1));
    if (work->path >= GRAPH) {
        CUDA_KERNEL_NODE_PARAMS_v1 node = {work->kernel, work->blocks, 1, 1, THREADS, 1, 1, 0, (void *[]){&work->nanoseconds}, NULL};
        CUgraph graph;
        OK(cuGraphCreate(&graph, 0));
        OK(cuGraphAddKernelNode(&(CUgraphNode){0}, graph, NULL, 0, &node));
        OK(cuGraphInstantiateWithFlags(&work->executable, graph, 0));
    }
}

static void run_batch(struct work *work)
{
    for (unsigned count = 0; count < batch_of(work); count++) {
        if (work->in_step)
            probe_barrier(work->workers);
        OK(launch(work));
    }
}

/* By the device's own clock, so that a busy host does not count. */
static void measure_launch(struct work work)
{
    CUevent before, after;
    float milliseconds;
    work.in_step = 0;
    prepare(&work);
    OK(cuEventCreate(&before, 0));
    OK(cuEventCreate(&after, 0));
    for (int round = 0; round < 4; round++) {
        OK(launch(&work));
        OK(cuEventRecord(before, work.stream));
        run_batch(&work);
        OK(cuEventRecord(after, work.stream));
        OK(cuEventSynchronize(after));
        OK(cuEventElapsedTime(&milliseconds, before, after));
        probe_fact("batch takes", (int64_t)(milliseconds * 1e6));
    }
}

static void one_batch(struct work *work)
{
    run_batch(work);
    OK(work->has_stream ? cuStreamSynchronize(work->stream) : cuCtxSynchronize());
}

static void work_for(struct work *work, double seconds)
{
    double since = seconds_now();
    do
        one_batch(work);
    while (seconds_now() - since < seconds);
}

static void keep_busy(void *given)
{
    static _Atomic int is_over;
    struct work *work = given;
    char name[16];
    if (work->before)
        work_for(work, WARMING_SECONDS);
    if (work->before == REST)
        probe_rest(3 * HOUR);
    else if (work->before)
        probe_shift_calendar(work->before == CALENDAR_ON ? HOUR : -HOUR);
    double end = seconds_now() + (work->seconds ? work->seconds : atof(probe_option("seconds")));
    snprintf(name, sizeof name, "worker %u", work->number);
    probe_fact("batch is to take", (int64_t)batch_of(work) * work->milliseconds * 1000000);
    probe_fact(name, (int64_t)(seconds_now() * 1e9));
    while (!is_over) {
        one_batch(work);
        probe_fact(name, (int64_t)(seconds_now() * 1e9));
        if (work->in_step)
            probe_barrier(work->workers);
        if (seconds_now() > end || *probe_option("once"))
            is_over = 1;
        if (work->in_step)
            probe_barrier(work->workers);
    }
}

/* On the real clock, how late a sleeper is woken says whether a share can be trusted. */
static void measure_lateness(struct probe_actor *busy)
{
    double late = 0, naps = 0;
    for (; !probe_has_answered(busy, 0); naps++) {
        double before = seconds_now();
        usleep(TICK_MICROSECONDS);
        late += seconds_now() - before - TICK_MICROSECONDS / 1e6;
    }
    probe_fact("woken late by", (int64_t)(late / (naps + !naps) * 1e9));
}

/* The first process only waits. */
static void share(enum probe_kind kind, struct work work)
{
    struct probe_actor *actors[MOST_WORKERS];
    struct work works[MOST_WORKERS];
    int version;
    if (work.seconds)
        probe_need_simulated_time();
    work.workers += !work.workers;
    if (!*probe_option("seconds"))
        return measure_launch(work);
    OK(cuDriverGetVersion(&version));
    for (unsigned index = 0; index < work.workers; index++) {
        works[index] = work, works[index].number = index;
        actors[index] = probe_actor(kind);
        ON(actors[index], prepare, works[index]);
    }
    for (unsigned index = 0; index < work.workers; index++)
        probe_ask(actors[index], keep_busy, &works[index], sizeof work);
    if (!probe_time_is_simulated())
        measure_lateness(actors[0]);
    for (unsigned index = 0; index < work.workers; index++)
        probe_wait(actors[index]);
}

#define SHARE(step, kind, ...) static void step(void) { share(kind, (struct work){__VA_ARGS__}); }
SHARE(plain, PROBE_THREAD, .blocks = LARGE, .milliseconds = 1)
SHARE(small_grids, PROBE_THREAD, .blocks = SMALL)
SHARE(own_stream, PROBE_THREAD, .blocks = LARGE, .has_stream = 1)
SHARE(per_thread, PROBE_THREAD, .path = PER_THREAD, .blocks = LARGE)
SHARE(extended, PROBE_THREAD, .path = EXTENDED, .blocks = LARGE, .has_stream = 1)
SHARE(extended_per_thread, PROBE_THREAD, .path = EXTENDED_PER_THREAD, .blocks = LARGE)
SHARE(cooperative, PROBE_THREAD, .path = COOPERATIVE, .blocks = SMALL)
SHARE(cooperative_per_thread, PROBE_THREAD, .path = COOPERATIVE_PER_THREAD, .blocks = SMALL)
SHARE(graph, PROBE_THREAD, .path = GRAPH, .blocks = LARGE, .has_stream = 1)
SHARE(graph_per_thread, PROBE_THREAD, .path = GRAPH_PER_THREAD, .blocks = LARGE, .has_stream = 1)
SHARE(threads, PROBE_THREAD, .blocks = LARGE, .has_stream = 1, .workers = 3, .in_step = 1)
SHARE(threads_apart, PROBE_THREAD, .blocks = LARGE, .has_stream = 1, .workers = 2)
SHARE(processes, PROBE_AFRESH, .blocks = LARGE, .workers = 2)
SHARE(forked, PROBE_FORKED, .blocks = LARGE)
SHARE(renumbered, PROBE_THREAD, .blocks = LARGE)
SHARE(minutes, PROBE_THREAD, .blocks = LARGE, .seconds = 120)
SHARE(after_rest, PROBE_THREAD, .blocks = LARGE, .seconds = STEP_SECONDS, .before = REST)
SHARE(calendar_back, PROBE_THREAD, .blocks = LARGE, .seconds = STEP_SECONDS, .before = CALENDAR_BACK)
SHARE(calendar_on, PROBE_THREAD, .blocks = LARGE, .seconds = STEP_SECONDS, .before = CALENDAR_ON)
SHARE(across_wrap, PROBE_THREAD, .blocks = LARGE, .seconds = 12) /* the case says where the clock starts */
SHARE(crowd, PROBE_AFRESH, .blocks = LARGE, .workers = MOST_WORKERS, .seconds = STEP_SECONDS)

/* The driver refuses a child that was forked after cuInit. A limiter whose thread was left behind never lets it ask. */
static void inherited(void)
{
    struct work work = {.blocks = LARGE};
    int status = -1;
    prepare(&work);
    for (double since = seconds_now(); seconds_now() - since < 0.5;) { /* until a limiter has begun */
        OK(launch(&work));
        OK(cuCtxSynchronize());
    }
    pid_t child = fork();
    for (int count = 0; !child && count < 300; count++)
        launch(&work);
    if (!child)
        _exit(0);
    waitpid(child, &status, 0);
    probe_observe("the child's wait status", status);
}

/* A scheduler may give a process the device for as long as this. */
enum { LONGEST_TURN_SECONDS = 45 };

struct shift {
    struct work work;
    double seconds;
};

static void work_a_shift(void *given)
{
    struct shift *shift = given;
    prepare(&shift->work);
    work_for(&shift->work, shift->seconds);
}

/* One process never lets go of the device by itself. The other works for long enough to meet a limiter that starts late. */
static void both_get_on(double head_start, double patience)
{
    struct shift mine = {{.blocks = SMALL}, head_start}, theirs = {mine.work, head_start / 4};
    struct probe_actor *other = probe_actor(PROBE_AFRESH);
    work_a_shift(&mine);
    probe_ask(other, work_a_shift, &theirs, sizeof theirs);
    for (double since = seconds_now(); !probe_has_answered(other, 0); one_batch(&mine.work))
        DEMAND(seconds_now() - since < patience, "two busy processes both get work done", "the second is still waiting after %g s",
               patience);
    probe_wait(other);
}

static void both_progress(void)
{
    both_get_on(0, LONGEST_TURN_SECONDS);
}

/* The second comes when NVML already shows the device as busy. */
static void latecomer(void)
{
    double seconds = atof(probe_option("seconds"));
    both_get_on(seconds ? 2 : 0, seconds ? seconds : LONGEST_TURN_SECONDS);
}

STEPS({"plain", plain}, {"small-grids", small_grids}, {"own-stream", own_stream}, {"per-thread", per_thread}, {"extended", extended},
      {"extended-per-thread", extended_per_thread}, {"cooperative", cooperative}, {"cooperative-per-thread", cooperative_per_thread},
      {"graph", graph}, {"graph-per-thread", graph_per_thread}, {"threads", threads}, {"threads-apart", threads_apart},
      {"processes", processes}, {"forked", forked}, {"renumbered", renumbered}, {"inherited", inherited}, {"both-progress", both_progress},
      {"latecomer", latecomer}, {"minutes", minutes}, {"after-rest", after_rest}, {"calendar-back", calendar_back},
      {"calendar-on", calendar_on}, {"microseconds-wrap", across_wrap}, {"milliseconds-wrap", across_wrap},
      {"seconds-wrap", across_wrap}, {"crowd", crowd})
