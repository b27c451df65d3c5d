/* Times the calls that hooks most often slow down. Each fact is picoseconds for one operation. */
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>
#include <time.h>

#include "../driver/common.h"

enum { BATCHES = 15, MANY_THREADS = 4, MANY_PROCESSES = 8 };
extern char **environ;

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Each does its operation so many times. Functions are looked up before the loop, as a runtime does. */
static void cheap_calls(int count)
{
    CUresult (*get_device)(CUdevice *) = cuCtxGetDevice;
    CUdevice device;
    int failed = 0;
    while (count--)
        failed |= get_device(&device);
    OK(failed);
}

static CUfunction kernel;
static struct addition addition;

static void launches(int count)
{
    __auto_type launch = cuLaunchKernel;
    int failed = 0;
    while (count--)
        failed |= launch(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, ARGUMENTS(addition), NULL);
    OK(failed | cuCtxSynchronize());
}

static void pairs(int count)
{
    __auto_type allocate = cuMemAlloc_v2;
    __auto_type release = cuMemFree_v2;
    CUdeviceptr memory;
    CUresult failed = CUDA_SUCCESS;
    while (count-- && !failed)
        if (!(failed = allocate(&memory, 4096)))
            failed = release(memory);
    DEMAND(!failed, "4 KiB can be allocated and freed again and again, by one thread or several", "a call gave %d", failed);
}

static void lookups(int count)
{
    /* With a fifth argument, since some hooks give their newer resolver for the older. */
    CUresult (*resolve)(const char *, void **, int, cuuint64_t, int *) = probe_entry("cuGetProcAddress");
    void *function;
    while (count--)
        OK(resolve("cuMemAlloc", &function, 11030, 0, NULL));
}

struct work {
    void (*repeat)(int);
    int count;
    int64_t picoseconds;
};

static int by_size(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* The median batch, which neither warming up nor an interruption moves. */
static void *time_work(void *argument)
{
    struct work *work = argument;
    int64_t batches[BATCHES];
    start();
    for (int batch = 0; batch < BATCHES; batch++) {
        int64_t begun = now();
        work->repeat(work->count);
        batches[batch] = (now() - begun) * 1000 / work->count;
    }
    qsort(batches, BATCHES, sizeof *batches, by_size);
    work->picoseconds = batches[BATCHES / 2];
    return NULL;
}

static void measure(void (*repeat)(int), int count)
{
    struct work alone = {repeat, count, 0}, each[MANY_THREADS];
    pthread_t threads[MANY_THREADS];
    int64_t total = 0;
    time_work(&alone);
    probe_fact("", alone.picoseconds);
    if (*probe_option("one-thread"))
        return;
    for (int index = 0; index < MANY_THREADS; index++) {
        each[index] = alone;
        OK(pthread_create(&threads[index], NULL, time_work, &each[index]));
    }
    for (int index = 0; index < MANY_THREADS; index++) {
        pthread_join(threads[index], NULL);
        total += each[index].picoseconds;
    }
    probe_fact("-4-threads", total / MANY_THREADS);
}

static void call(void)
{
    measure(cheap_calls, 5000);
}

static void launch(void)
{
    kernel = the_kernel();
    addition = new_addition();
    measure(launches, 200);
}

static void allocate_free(void)
{
    measure(pairs, 40);
}

static void lookup(void)
{
    measure(lookups, 100);
}

static void child(void)
{
    start();
    exit(0);
}

/* From spawning to the end of the last one, each having made its context. */
static int64_t time_processes(int count)
{
    char *arguments[] = {"bench", "--route=resolver", "child", NULL};
    pid_t children[MANY_PROCESSES];
    int status, failed = 0;
    int64_t begun = now();
    for (int index = 0; index < count; index++)
        OK(posix_spawn(&children[index], "/proc/self/exe", NULL, NULL, arguments, environ));
    for (int index = 0; index < count; index++)
        failed |= waitpid(children[index], &status, 0) < 0 || status;
    OK(failed);
    return (now() - begun) * 1000;
}

static void process_start(void)
{
    int64_t one = time_processes(1), many = time_processes(MANY_PROCESSES);
    probe_fact("", one);
    probe_fact("-8-processes", many);
}

STEPS({"start", process_start}, {"call", call}, {"launch", launch}, {"allocate-free", allocate_free},
      {"lookup", lookup}, {"child", child})
