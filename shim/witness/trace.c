/* Mapping the trace and the table, and appending records. No descriptor is kept: a hook may close them all. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "witness.h"

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif
enum { LEAST_AHEAD = 64 << 10, MOST_AHEAD = 1 << 20, KEPT_BEHIND = 32 << 20 };

struct trace_header *trace;
const struct table *table;
uintptr_t page_size;

struct process *process;
THREAD_LOCAL uint32_t thread_pid, thread_tid;
_Atomic uint32_t last_record;
static bool wiped_on_fork;

static void *map_file(const char *path, bool writable)
{
    struct stat status;
    int fd = path ? open(path, (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC) : -1;
    if (fd < 0)
        return NULL;
    void *memory = MAP_FAILED;
    if (!fstat(fd, &status))
        memory = mmap(NULL, status.st_size, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, fd, 0);
    close(fd);
    if (memory != MAP_FAILED && writable)
        madvise(memory, status.st_size, MADV_RANDOM); /* in a short trace, reading ahead would fill unused pages */
    return memory == MAP_FAILED ? NULL : memory;
}

bool trace_open(void)
{
    trace = map_file(getenv("CUCONFORM_TRACE"), true);
    table = trace ? map_file(trace_path(PATH_TABLE), false) : NULL;
    page_size = (uintptr_t)getpagesize();
    process = mmap(NULL, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    /* An emulator may take any advice, even nonsense, and follow none. */
    wiped_on_fork = process != MAP_FAILED && madvise(process, page_size, -1) && !madvise(process, page_size, MADV_WIPEONFORK);
    return table && process != MAP_FAILED;
}

const char *trace_path(unsigned index)
{
    const char *path = trace->paths;
    while (index--)
        path += strlen(path) + 1;
    return path;
}

uint32_t process_id(void)
{
    uint32_t pid = atomic_load_explicit(&process->pid, memory_order_relaxed);
    if (!pid) {
        pid = (uint32_t)getpid();
        atomic_store_explicit(&process->pid, wiped_on_fork ? pid : 0, memory_order_relaxed);
    }
    return pid;
}

/* Gets disk space and pages ahead of the writer. A full disk is then an error here, not a SIGBUS later. */
static bool back(uint64_t start, uint64_t end)
{
    uint64_t ahead = end < LEAST_AHEAD ? LEAST_AHEAD : end < MOST_AHEAD ? end : MOST_AHEAD;
    start &= -page_size;
    end = end + ahead < trace->limit ? (end + ahead) & -page_size : trace->limit;
    if (ahead == MOST_AHEAD) /* in a long one it gives large pages, at a third of the cost */
        madvise(trace, trace->limit, MADV_NORMAL);
    if (madvise((char *)trace + start, end - start, MADV_POPULATE_WRITE) && errno == EFAULT)
        return false;
    /* Old pages stay in the file, but need not count as the program's memory. */
    if (start > 2 * KEPT_BEHIND)
        madvise((char *)trace + start - 2 * KEPT_BEHIND, KEPT_BEHIND, MADV_DONTNEED);
    atomic_store_explicit(&process->backed, end, memory_order_relaxed);
    return true;
}

static void mark_if_forked(uint32_t pid)
{
    static _Atomic uint32_t last_writer;
    uint32_t parent = atomic_exchange(&last_writer, pid);
    char text[16];
    if (parent && parent != pid) {
        snprintf(text, sizeof text, "%u", parent);
        trace_mark(MARK_FORKED, text, last_record);
    }
}

/* The seldom part of trace_append. False if there is no room. */
bool trace_prepare(uint64_t start, uint64_t end)
{
    if (end > atomic_load_explicit(&process->backed, memory_order_relaxed)) {
        enum problem problem = end > trace->limit ? PROBLEM_FULL : 0;
        if (problem || !back(start, end)) {
            trace->problems |= problem ? problem : PROBLEM_DISK;
            return false;
        }
    }
    uint32_t pid = process_id();
    if (thread_pid != pid) {
        thread_pid = pid;
        thread_tid = (uint32_t)syscall(SYS_gettid);
        if (trace->options & OPTION_RECORDING)
            mark_if_forked(pid);
    }
    return true;
}

void trace_mark(enum mark kind, const char *text, int64_t value)
{
    size_t length = strlen(text);
    struct mark_record *mark = trace_append(RECORD_MARK, kind, NO_ENTRY, sizeof *mark + length + 1);
    if (mark) {
        atomic_store_explicit(&trace->progress, reference(mark), memory_order_relaxed);
        mark->value = value;
        memcpy(mark->text, text, length);
    }
}
