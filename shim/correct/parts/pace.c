/* Holds a process to the percentage of a device's time in HOOK_COMPUTE_LIMIT. It times each launch by the device's
 * clock, and the next waits until that has been paid for. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "pace.h"
#include "pointers.h"

static const double MOST_SAVED = 0.05; /* seconds of rest that count towards later launches */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static double paid_until;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

PART double pace_share(void)
{
    const char *text = getenv("HOOK_COMPUTE_LIMIT");
    return text ? atof(text) / 100 : 0;
}

PART struct turn begin_turn(CUstream stream)
{
    struct turn turn = {stream, NULL, 0};
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (!pace_share() || REAL(cuStreamIsCapturing)(stream, &status) || status)
        return turn;
    pthread_mutex_lock(&mutex);
    double owed = paid_until - now();
    if (owed > 0)
        usleep((useconds_t)(owed * 1e6));
    turn.began = now();
    if (!REAL(cuEventCreate)(&turn.before, 0))
        REAL(cuEventRecord)(turn.before, stream);
    return turn;
}

/* Another thread may be capturing, which forbids a wait in any mode but the relaxed one. */
static double time_taken(struct turn turn)
{
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    CUevent after = NULL;
    float milliseconds;
    CUresult unchanged = REAL(cuThreadExchangeStreamCaptureMode)(&mode);
    int is_timed = turn.before && !REAL(cuEventCreate)(&after, 0) && !REAL(cuEventRecord)(after, turn.stream) &&
                   !REAL(cuEventSynchronize)(after) && !REAL(cuEventElapsedTime)(&milliseconds, turn.before, after);
    if (!is_timed)
        REAL(cuStreamSynchronize)(turn.stream);
    if (after)
        REAL(cuEventDestroy_v2)(after);
    if (!unchanged)
        REAL(cuThreadExchangeStreamCaptureMode)(&mode);
    return is_timed ? milliseconds / 1e3 : now() - turn.began;
}

PART CUresult end_turn(struct turn turn, CUresult result)
{
    if (!turn.began)
        return result;
    if (paid_until < turn.began - MOST_SAVED)
        paid_until = turn.began - MOST_SAVED;
    if (!result)
        paid_until += time_taken(turn) / pace_share();
    if (turn.before)
        REAL(cuEventDestroy_v2)(turn.before);
    pthread_mutex_unlock(&mutex);
    return result;
}

#define PACED(name, parameters, arguments, given, usual)                \
    WRAPS(name)                                                         \
    CUresult name parameters                                            \
    {                                                                   \
        struct turn turn = begin_turn((given) ? (given) : (CUstream)usual); \
        return end_turn(turn, REAL(name) arguments);                    \
    }
#define BOTH_MODES(name, parameters, arguments, given) \
    PACED(name, parameters, arguments, given, 1) PACED(name##_ptsz, parameters, arguments, given, 2)

#define SHAPE CUfunction kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared
BOTH_MODES(cuLaunchKernel, (SHAPE, CUstream stream, void **given, void **extra), (kernel, gx, gy, gz, bx, by, bz, shared, stream, given, extra), stream)
BOTH_MODES(cuLaunchCooperativeKernel, (SHAPE, CUstream stream, void **given), (kernel, gx, gy, gz, bx, by, bz, shared, stream, given), stream)
BOTH_MODES(cuLaunchKernelEx, (const CUlaunchConfig *config, CUfunction kernel, void **given, void **extra), (config, kernel, given, extra),
           config ? config->hStream : NULL)
BOTH_MODES(cuGraphLaunch, (CUgraphExec graph, CUstream stream), (graph, stream), stream)
