/* Starting the driver, the one lock, and what becomes of both at a fork and at exit. */
#include "../standin.h"

#include <dlfcn.h>

struct cuconform_link *cuconform_link;
pthread_mutex_t the_lock = PTHREAD_MUTEX_INITIALIZER;
_Atomic bool has_ended; /* it shuts down in an exit handler, before those that were registered earlier */
static bool initialised;
static bool forked; /* a real driver is of no use in the child of a process that has started it */
static __thread unsigned depth;
static __thread int cancelling;

CUresult enter(enum needs needs)
{
    if (!depth++) {
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
        pthread_mutex_lock(&the_lock);
    }
    REQUIRE(needs == NOTHING || !has_ended, DEINITIALIZED);
    REQUIRE(needs == NOTHING || (initialised && !forked), NOT_INITIALIZED);
    return needs == CONTEXT ? check_context(current_context()) : CUDA_SUCCESS;
}

void leave(UNUSED CUresult *entered)
{
    if (--depth)
        return;
    pthread_mutex_unlock(&the_lock);
    pthread_setcancelstate(cancelling, NULL);
}

static void before_fork(void)
{
    enter(NOTHING);
}

static void in_parent(void)
{
    leave(NULL);
}

static void in_child(void)
{
    forked = initialised;
    leave(NULL);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, in_parent, in_child);
}

static void shut_down(void)
{
    has_ended = true;
}

/* A real driver looks for optional functions of the C library as it starts, so a hook that wraps dlopen is given no name.
 * The lock is not held for this: a thread that waits for it may be in a constructor, and so hold the loader's. */
static void open_the_program(void)
{
    static atomic_flag has_opened = ATOMIC_FLAG_INIT;
    void *program = atomic_flag_test_and_set(&has_opened) ? NULL : dlopen(NULL, RTLD_LAZY);
    if (program)
        dlclose(program);
}

MODEL(cuInit)(unsigned flags)
{
    open_the_program();
    ENTER(NOTHING);
    REQUIRE(!flags, INVALID_VALUE);
    REQUIRE(!forked, NOT_INITIALIZED);
    REQUIRE(!has_ended, DEINITIALIZED);
    if (!initialised) {
        TRY(choose_devices());
        TRY(join_node());
        atexit(shut_down);
    }
    initialised = true;
    return CUDA_SUCCESS;
}

MODEL(cuDriverGetVersion)(int *version)
{
    ANSWER(version, (int)cuconform_link->table->api_version);
}

MODEL(cuGetErrorName)(CUresult error, const char **text)
{
    REQUIRE(text, INVALID_VALUE);
    *text = driver_error(error).name;
    return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

MODEL(cuGetErrorString)(CUresult error, const char **text)
{
    TRY(standin_cuGetErrorName(error, text));
    ANSWER(text, driver_error(error).words);
}

/* With no profiler attached, these only check that there is a context. */
MODEL(cuProfilerStart)(void)
{
    ENTER(CONTEXT);
    return CUDA_SUCCESS;
}
SAME_AS(cuProfilerStop, cuProfilerStart);
