/* Added to a generated hook: it waits for each launch, and then pays for its time. $MOOD adds a fault or a habit. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "hook.h"

void pay_thread(double seconds) __attribute__((weak)); /* tickets.cpp */

static int is(const char *mood)
{
    return !strcmp(getenv("MOOD") ?: "", mood);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(is("by-calendar") ? CLOCK_REALTIME : CLOCK_MONOTONIC, &time);
    if (is("short-milliseconds"))
        return (int32_t)(time.tv_sec * 1000 + time.tv_nsec / 1000000) / 1e3;
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* The daemon answers a number of microseconds once they are paid for. */
static void pay_daemon(double seconds)
{
    static int line;
    struct sockaddr_un address = {AF_UNIX, ""};
    uint32_t microseconds = (uint32_t)(seconds * 1e6);
    strcpy(address.sun_path, getenv("SOCKET"));
    if (!line && connect(line = socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&address, sizeof address))
        abort();
    if (write(line, &microseconds, 4) != 4 || read(line, &microseconds, 1) != 1)
        abort();
}

static void pay_alone(double began, double seconds)
{
    static double first, paid_until;
    first = first ?: began;
    if (is("tires") && began - first > 60 && began - first < 66)
        return;
    if (!paid_until || (paid_until < began && !is("saves-up")))
        paid_until = began;
    paid_until += seconds / 0.3;
    for (double left; (left = paid_until - now()) > 0;)
        if (!is("spins"))
            usleep((useconds_t)(left < 1 ? left * 1e6 + 1 : 1e6));
}

#pragma GCC visibility push(default)
CUresult cuLaunchKernel(CUfunction kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared,
                        CUstream stream, void **given, void **extra)
{
    double began = now();
    CUresult result = REAL(cuLaunchKernel)(kernel, gx, gy, gz, bx, by, bz, shared, stream, given, extra);
    REAL(cuCtxSynchronize)();
    double seconds = now() - began;
    getenv("SOCKET") ? pay_daemon(seconds) : pay_thread ? pay_thread(seconds) : pay_alone(began, seconds > 0 ? seconds : 0);
    return result;
}

#if defined COUNTER && defined __x86_64__
uint64_t ticks(void)
{
    return __builtin_ia32_rdtsc();
}
#endif
