/* Whether the node is at rest: every thread of the program and of its daemons is asleep, and none is being woken.
 *
 * Threads are asked one after another, so one could wake another that has been asked already. But a process's time grows
 * whenever one of its threads leaves a core. If those times are the same before and after, the waker still runs at the end.
 * So all are first asked for their state, which shows those that are being woken, and then for the call that they are
 * blocked in, which shows those that are on a core. On one core, nothing is half woken while the launcher runs.
 * A thread that is born and ends between two looks is never seen, so all are asked again if any id has been given out. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "launcher.h"

static struct thread {
    pid_t pid, tid;
    int call, state;    /* its `syscall` and `stat` in /proc */
    bool has_the_clock; /* as far as has been checked */
    bool is_sanitizers; /* likewise */
} *threads;
static unsigned thread_count;
static int newest_file;
static pid_t newest;     /* on this machine, when threads were last looked for */
static pid_t last_awake; /* it is asked first */
static bool has_found, is_on_one_core;

static ssize_t read_text(int file, char *text, size_t room)
{
    ssize_t size = pread(file, text, room - 1, 0);
    text[size > 0 ? size : 0] = 0;
    return size;
}

static int open_in_proc(pid_t tid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", tid, tid, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 && errno == EMFILE)
        keeper_give_up("there are too many threads to watch");
    return file;
}

static void read_in_proc(pid_t tid, const char *name, char *text, size_t room)
{
    int file = open_in_proc(tid, name);
    read_text(file, text, room);
    close(file);
}

static pid_t newest_now(void)
{
    char text[128];
    return read_text(newest_file, text, sizeof text) > 0 && strrchr(text, ' ') ? atoi(strrchr(text, ' ')) : 0;
}

bool rest_can_be_known(void)
{
    char text[256], status[512];
    read_in_proc(getpid(), "status", status, sizeof status);
    if (!strstr(status, "\nTracerPid:\t0")) /* a tracer stops threads that could run */
        return false;
    read_in_proc(getpid(), "syscall", text, sizeof text);
    newest_file = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
    newest = newest_now();
    return newest && atoi(text) == SYS_pread64;
}

/* To wake a thread on another core costs more than all the rest of a jump. */
void rest_keep_to_one_core(void)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(sched_getcpu(), &cores);
    is_on_one_core = !sched_setaffinity(0, sizeof cores, &cores);
}

bool rest_knows(pid_t tid)
{
    for (unsigned index = 0; tid && index < thread_count; index++)
        if (threads[index].tid == tid)
            return true;
    return false;
}

static pid_t field_of(const char *status, const char *name)
{
    const char *found = strstr(status, name);
    return found ? atoi(found + strlen(name)) : 0;
}

/* The launcher inherits orphans, so a process of the node has the launcher or another of the node for its parent. */
static void add_if_ours(pid_t tid)
{
    char status[512];
    if (rest_knows(tid))
        return;
    read_in_proc(tid, "status", status, sizeof status);
    pid_t pid = field_of(status, "\nTgid:"), parent = field_of(status, "\nPPid:");
    if (!pid || !(parent == getpid() || rest_knows(parent)))
        return;
    threads = realloc(threads, (thread_count + 1) * sizeof *threads);
    threads[thread_count++] = (struct thread){pid, tid, open_in_proc(tid, "syscall"), open_in_proc(tid, "stat"), pid != tid, false};
    has_found = true;
}

static void add_threads_if_ours(pid_t pid)
{
    char folder[32];
    snprintf(folder, sizeof folder, "/proc/%d/task", pid);
    add_if_ours(pid);
    if (rest_knows(pid))
        each_number_in(folder, add_if_ours);
}

/* Ids are given out in turn, so only those since the last look can be new. Returns the latest. */
static pid_t find_threads(void)
{
    enum { MOST_TRIED = 4096, MOST_ROUNDS = 4 };
    pid_t tried = newest, latest = newest_now();
    has_found = false;
    for (int round = 0; latest != tried && round < MOST_ROUNDS; round++, tried = latest, latest = newest_now()) {
        if (latest < tried || latest - tried > MOST_TRIED)
            each_number_in("/proc", add_threads_if_ours);
        else
            for (pid_t tid = tried + 1; tid <= latest; tid++)
                add_if_ours(tid);
    }
    return tried;
}

unsigned rest_process_count(void)
{
    unsigned count = 0;
    for (const struct thread *thread = threads; thread < threads + thread_count; thread++)
        count += thread->pid == thread->tid;
    return count;
}

int64_t rest_processor_time(void)
{
    int64_t whole = 0;
    struct timespec time;
    for (const struct thread *thread = threads; thread < threads + thread_count; thread++)
        if (thread->pid == thread->tid && !clock_gettime((clockid_t)(~(unsigned)thread->pid << 3 | 2), &time))
            whole += time.tv_sec * 1000000000 + time.tv_nsec;
    return whole;
}

/* Whether a call only waits, and if so, whether it has a timeout. Another call may be waiting for a disk. */
static enum { OTHER, UNTIMED, TIMED } sort_of(long number, const unsigned long *arguments)
{
    switch (number) {
    case SYS_nanosleep: case SYS_clock_nanosleep: return TIMED;
    case SYS_wait4: case SYS_waitid: case SYS_rt_sigsuspend: return UNTIMED;
    case SYS_recvfrom: case SYS_recvmsg: case SYS_accept: case SYS_accept4: return UNTIMED;
    case SYS_ppoll: case SYS_rt_sigtimedwait: return arguments[2] ? TIMED : UNTIMED;
    case SYS_futex: case SYS_semtimedop: return arguments[3] ? TIMED : UNTIMED;
    case SYS_epoll_pwait: return (int)arguments[3] > 0 ? TIMED : UNTIMED;
    case SYS_pselect6: case SYS_mq_timedreceive: case SYS_mq_timedsend: return arguments[4] ? TIMED : UNTIMED;
#ifdef SYS_io_uring_enter
    case SYS_io_uring_enter: return TIMED;
#endif
#ifdef SYS_poll
    case SYS_poll: return (int)arguments[2] > 0 ? TIMED : UNTIMED;
    case SYS_select: return arguments[4] ? TIMED : UNTIMED;
    case SYS_epoll_wait: return (int)arguments[3] > 0 ? TIMED : UNTIMED;
#endif
    default: return OTHER;
    }
}

static bool is_asleep(const struct thread *thread)
{
    char text[64];
    read_text(thread->state, text, sizeof text);
    const char *name_end = strrchr(text, ')');
    return !name_end || strchr("STtZ", name_end[2]);
}

/* Its id may be another's by now, but its file is still its own. */
static bool has_gone(const struct thread *thread)
{
    char text[8];
    return read_text(thread->state, text, sizeof text) <= 0;
}

bool rest_is_asleep(pid_t tid)
{
    for (const struct thread *thread = threads; thread < threads + thread_count; thread++)
        if (thread->tid == tid)
            return is_asleep(thread);
    return false;
}

static void needs_real_clock(const struct thread *thread, const char *why)
{
    char name[32], reason[128];
    read_in_proc(thread->pid, "comm", name, sizeof name);
    snprintf(reason, sizeof reason, "%.*s %s", (int)strcspn(name, "\n"), name, why);
    keeper_give_up(reason);
}

/* Whether a file with this in its path is mapped, at the address if there is one. -1 for a process with no memory. */
static int has_mapped(pid_t pid, const char *name, unsigned long address)
{
    char path[32], *line = NULL;
    size_t room = 0;
    int found = -1;
    snprintf(path, sizeof path, "/proc/%d/maps", pid);
    FILE *maps = fopen(path, "re");
    for (unsigned long start, end; maps && found < 1 && getline(&line, &room, maps) > 0;)
        found = strstr(line, name) && sscanf(line, "%lx-%lx", &start, &end) == 2 && (!address || address - start < end - start);
    free(line);
    if (maps)
        fclose(maps);
    return found;
}

/* A static program has no preloaded library, and nor has one whose environment was cleared. */
static void check_for_clock(struct thread *thread)
{
    int found = thread->has_the_clock ? 1 : has_mapped(thread->pid, "/libcuconform_clock.so", 0);
    thread->has_the_clock = found > 0;
    if (!found)
        needs_real_clock(thread, "reads the time without the C library");
}

/* ThreadSanitizer has a thread that sleeps by the real clock, and that nothing waits for. `call` ends with where it is. */
static bool is_sanitizers(struct thread *thread, const char *call)
{
    const char *place = strrchr(call, ' ');
    return thread->is_sanitizers = thread->is_sanitizers || (place && has_mapped(thread->pid, "tsan", strtoul(place, NULL, 16)) > 0);
}

/* A thread that has gone is forgotten. `foreign` gets one that waits for the real clock. */
static bool is_blocked(struct thread *thread, struct thread **foreign)
{
    char text[256], *rest;
    unsigned long arguments[5];
    if (read_text(thread->call, text, sizeof text) <= 0) {
        if (has_gone(thread))
            close(thread->call), close(thread->state), thread->tid = 0;
        return !thread->tid || is_asleep(thread);
    }
    if (*text == 'r') /* "running", or ready to */
        return false;
    long number = strtol(text, &rest, 10);
    for (int index = 0; index < 5; index++)
        arguments[index] = strtoul(rest, &rest, 16);
    if (sort_of(number, arguments) == TIMED && !keeper_has_waiter(thread->tid) && !is_sanitizers(thread, text))
        *foreign = thread;
    return sort_of(number, arguments) != OTHER || is_asleep(thread);
}

static void forget_ended(void)
{
    for (unsigned index = thread_count; index-- > 0;)
        if (!threads[index].tid)
            threads[index] = threads[--thread_count];
}

void rest_expect_awake(pid_t tid)
{
    last_awake = tid;
}

static bool are_all_waiting(struct thread **foreign)
{
    for (int is_second = is_on_one_core; is_second < 2; is_second++) {
        for (struct thread *thread = threads; thread < threads + thread_count; thread++) {
            if (thread->tid && !(is_second ? is_blocked(thread, foreign) : is_asleep(thread))) {
                last_awake = thread->tid;
                return false;
            }
        }
    }
    return true;
}

bool rest_has_come(void)
{
    forget_ended();
    for (struct thread *thread = threads; thread < threads + thread_count; thread++) {
        if (thread->tid == last_awake) {
            struct thread first = *threads;
            *threads = *thread, *thread = first;
        }
    }
    struct thread *foreign = NULL;
    int64_t before = rest_processor_time();
    if (!are_all_waiting(&foreign))
        return false;
    pid_t latest = find_threads();
    if (has_found)
        return rest_has_come();
    /* A thread that was still being made has an id, and is not yet in /proc. None is, once all are asleep. */
    if ((latest != newest && !are_all_waiting(&foreign)) || rest_processor_time() != before)
        return false;
    newest = latest;
    for (struct thread *thread = threads; thread < threads + thread_count; thread++) {
        if (thread->tid && thread == foreign)
            needs_real_clock(thread, "waits for the time without the C library");
        if (thread->tid && !thread->has_the_clock)
            check_for_clock(thread);
    }
    return true;
}
