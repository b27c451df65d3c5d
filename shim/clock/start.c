/* Joining the node's clock, and what the library gives to our own code. */
#include <dlfcn.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "next_function.h"
#include "simulated.h"

extern struct real __start_reals[] __attribute__((visibility("hidden"))), __stop_reals[] __attribute__((visibility("hidden")));
long (*real_syscall_function)(long, ...);
static struct clock *joined;

static void do_nothing(int number)
{
    (void)number;
}

/* The C library refuses to set this signal's action, so one is set for another signal and copied. Once the process has
 * threads, the C library's own handler takes its place, and ignores the launcher's signals just the same. */
static void handle_wake_signal(void)
{
    struct {
        void (*handler)(int);
        unsigned long rest[3];
    } ours, before, present;
    real_syscall_function(SYS_rt_sigaction, WAKE_SIGNAL, NULL, &present, 8);
    if (present.handler != SIG_DFL && present.handler != SIG_IGN)
        return;
    real_syscall_function(SYS_rt_sigaction, SIGWINCH, NULL, &before, 8);
    sigaction(SIGWINCH, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_RESTART}, NULL);
    real_syscall_function(SYS_rt_sigaction, SIGWINCH, &before, &ours, 8);
    real_syscall_function(SYS_rt_sigaction, WAKE_SIGNAL, &ours, NULL, 8);
}

void *find_real(struct real *real)
{
    the_clock();
    return real->function ?: (real->function = next_function(real->name));
}

/* Not on first use, which may be inside a sanitizer's malloc: an older C library lacks some, and a lookup that fails calls malloc. */
__attribute__((constructor)) static void find_real_functions(void)
{
    for (struct real *real = __start_reals; real < __stop_reals; real++)
        find_real(real);
    dlerror();
}

/* The clock's file lies beside the name by which this library was loaded, so a process needs no variable to find it. */
static struct clock *map_clock(void)
{
    char path[4096];
    Dl_info self;
    const char *end = dladdr(&joined, &self) ? strrchr(self.dli_fname, '/') : NULL;
    if (!end || end - self.dli_fname > (long)(sizeof path - sizeof "/clock"))
        abort();
    memcpy(mempcpy(path, self.dli_fname, (size_t)(end - self.dli_fname)), "/clock", sizeof "/clock");
    long file = real_syscall_function(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
    long memory = real_syscall_function(SYS_mmap, NULL, sizeof *joined, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0L);
    real_syscall_function(SYS_close, file);
    if (memory == -1)
        abort();
    return (struct clock *)memory;
}

/* Another library's constructor may come before ours. */
struct clock *the_clock(void)
{
    if (__builtin_expect(!joined, 0)) {
        int error = errno;
        real_syscall_function = (__typeof__(real_syscall_function))next_function("syscall");
        joined = map_clock();
        handle_wake_signal();
        errno = error;
    }
    return joined;
}

void ask_for_real_clock(const char *reason)
{
    strncpy(the_clock()->head.trouble, reason, sizeof joined->head.trouble - 1);
}

/* What follows are the ways in which the kernel's own time could decide when a thread is woken. */
WRAPS(int, setsockopt, int file, int level, int name, const void *value, socklen_t size)
{
    int failed = REAL(setsockopt)(file, level, name, value, size);
    if (!failed && level == SOL_SOCKET && (name == SO_RCVTIMEO || name == SO_SNDTIMEO) && timerisset((const struct timeval *)value))
        ask_for_real_clock("a socket has a timeout");
    return failed;
}

WRAPS(int, socket, int domain, int type, int protocol)
{
    int file = REAL(socket)(domain, type, protocol), error = errno;
    if (file >= 0 && (domain == AF_INET || domain == AF_INET6)) /* TCP would hold small packets back */
        REAL(setsockopt)(file, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    errno = error;
    return file;
}

WRAPS(int, connect, int file, const struct sockaddr *address, socklen_t size)
{
    int failed = REAL(connect)(file, address, size), error = errno, type = 0;
    getsockopt(file, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    if ((!failed || error == EINPROGRESS) && type != SOCK_DGRAM && !the_clock()->head.has_daemon)
        ask_for_real_clock("the hook connects to a service that its manifest does not start");
    errno = error;
    return failed;
}

EXPORT const struct clock_services cuconform_clock = {peek, charge_call, charge_poll, sleep_for, wait_on_condition, is_spinning};

/* For probe_rest and probe_shift_calendar. */
EXPORT void cuconform_clock_rest(int64_t length)
{
    wait_quietly(WAIT_REST, sum(peek(CLOCK_MONOTONIC), length));
}

EXPORT void cuconform_clock_shift(int64_t distance)
{
    the_clock()->head.calendar += distance;
    the_clock()->head.next = 0; /* the launcher works it out again */
}
