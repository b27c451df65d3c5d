/* Points: where the hook takes a lock, uses the heap, writes to memory, or calls the system or the driver. With
 * OPTION_POINTS, a thread can be paused at one, and a system call can fail as it does on a node in trouble. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "faults.h"

enum { MOST_MARKS = 200000, WHOLE_TRANSFER = 4096 }; /* no pipe or socket cuts a shorter one */
enum { NO_DESCRIPTOR = CONDITION_NO_DESCRIPTOR, NO_THREAD = CONDITION_NO_THREAD, FULL = CONDITION_FULL_DISK };
enum { INTERRUPTED = CONDITION_INTERRUPTED, BY_PATH = CONDITION_NO_PERMISSION | FULL, OPENS = BY_PATH | NO_DESCRIPTOR };
enum { OPENS_FILE = OPENS | CONDITION_REWRITTEN, MOST_PATHS = 64 };
enum { RECEIVES = INTERRUPTED | CONDITION_SHORT_TRANSFER, SENDS = RECEIVES | FULL };

/* What the arguments must be looked at for, and what the function gives when it fails. */
enum form { PLAIN_CALL, ON_LOCK, PATH_FLAGS, AT_PATH_FLAGS, PATH_MODE, NEW_PATH, OLD_PATH, RENAME, TRANSFER, FLOCK, LOCKF, FCNTL };
enum gives { MINUS_ONE, NULL_POINTER, THE_CODE };

static const struct point {
    const char *name;
    uint8_t sort, form, conditions, gives;
} points[] = {
#define LOCK(name) {name, POINT_LOCK, ON_LOCK, 0, 0}
#define HEAP(name) {name, POINT_HEAP, PLAIN_CALL, 0, 0}
#define SYSTEM(name, form, conditions, gives) {name, POINT_SYSTEM, form, conditions, gives}
#define WITH_64(name, ...) SYSTEM(name, __VA_ARGS__), SYSTEM(name "64", __VA_ARGS__)
    LOCK("pthread_mutex_lock"), LOCK("pthread_mutex_trylock"), LOCK("pthread_mutex_timedlock"), LOCK("pthread_mutex_unlock"),
    LOCK("pthread_rwlock_rdlock"), LOCK("pthread_rwlock_wrlock"), LOCK("pthread_rwlock_unlock"), LOCK("pthread_spin_lock"),
    LOCK("pthread_spin_unlock"), LOCK("mtx_lock"), LOCK("mtx_unlock"), LOCK("sem_trywait"), LOCK("sem_post"),
    LOCK("pthread_cond_signal"), LOCK("pthread_cond_broadcast"), LOCK("pthread_mutex_init"), LOCK("sem_init"),
    {"sem_wait", POINT_LOCK, ON_LOCK, INTERRUPTED, MINUS_ONE}, {"sem_timedwait", POINT_LOCK, ON_LOCK, INTERRUPTED, MINUS_ONE},
    HEAP("malloc"), HEAP("calloc"), HEAP("realloc"), HEAP("free"), HEAP("strdup"), HEAP("_Znwm"), HEAP("_Znam"),
    HEAP("_ZdlPv"), HEAP("_ZdlPvm"), HEAP("_ZdaPv"),
    WITH_64("open", PATH_FLAGS, OPENS_FILE, MINUS_ONE), WITH_64("openat", AT_PATH_FLAGS, OPENS, MINUS_ONE),
    SYSTEM("__open_2", PATH_FLAGS, OPENS_FILE, MINUS_ONE), SYSTEM("__open64_2", PATH_FLAGS, OPENS_FILE, MINUS_ONE),
    WITH_64("fopen", PATH_MODE, OPENS_FILE, NULL_POINTER), WITH_64("creat", NEW_PATH, OPENS, MINUS_ONE),
    WITH_64("mkstemp", NEW_PATH, OPENS, MINUS_ONE), SYSTEM("mkdir", NEW_PATH, BY_PATH, MINUS_ONE),
    SYSTEM("opendir", OLD_PATH, OPENS, NULL_POINTER), SYSTEM("shm_open", OLD_PATH, OPENS, MINUS_ONE),
    SYSTEM("sem_open", OLD_PATH, OPENS, NULL_POINTER),
    SYSTEM("socket", PLAIN_CALL, NO_DESCRIPTOR, MINUS_ONE), SYSTEM("socketpair", PLAIN_CALL, NO_DESCRIPTOR, MINUS_ONE),
    SYSTEM("pipe", PLAIN_CALL, NO_DESCRIPTOR, MINUS_ONE), SYSTEM("pipe2", PLAIN_CALL, NO_DESCRIPTOR, MINUS_ONE),
    SYSTEM("eventfd", PLAIN_CALL, NO_DESCRIPTOR, MINUS_ONE), SYSTEM("epoll_create1", PLAIN_CALL, NO_DESCRIPTOR, MINUS_ONE),
    SYSTEM("memfd_create", PLAIN_CALL, NO_DESCRIPTOR, MINUS_ONE), SYSTEM("dup", PLAIN_CALL, NO_DESCRIPTOR, MINUS_ONE),
    SYSTEM("popen", PLAIN_CALL, NO_DESCRIPTOR | NO_THREAD, NULL_POINTER), SYSTEM("system", PLAIN_CALL, NO_THREAD, MINUS_ONE),
    SYSTEM("pthread_create", PLAIN_CALL, NO_THREAD, THE_CODE), SYSTEM("fork", PLAIN_CALL, NO_THREAD, MINUS_ONE),
    SYSTEM("posix_spawn", PLAIN_CALL, NO_THREAD, THE_CODE), SYSTEM("posix_spawnp", PLAIN_CALL, NO_THREAD, THE_CODE),
    SYSTEM("write", TRANSFER, SENDS, MINUS_ONE), SYSTEM("send", TRANSFER, SENDS, MINUS_ONE),
    WITH_64("pwrite", TRANSFER, FULL, MINUS_ONE), SYSTEM("writev", TRANSFER, FULL | INTERRUPTED, MINUS_ONE),
    SYSTEM("read", TRANSFER, RECEIVES, MINUS_ONE), SYSTEM("recv", TRANSFER, INTERRUPTED, MINUS_ONE),
    WITH_64("posix_fallocate", PLAIN_CALL, FULL, THE_CODE), WITH_64("fallocate", PLAIN_CALL, FULL, MINUS_ONE),
    SYSTEM("flock", FLOCK, INTERRUPTED, MINUS_ONE), WITH_64("lockf", LOCKF, INTERRUPTED, MINUS_ONE),
    WITH_64("fcntl", FCNTL, INTERRUPTED, MINUS_ONE), SYSTEM("waitpid", PLAIN_CALL, 0, MINUS_ONE),
    WITH_64("ftruncate", PLAIN_CALL, 0, MINUS_ONE), WITH_64("mmap", PLAIN_CALL, 0, MINUS_ONE),
    SYSTEM("close", PLAIN_CALL, 0, MINUS_ONE), SYSTEM("fclose", PLAIN_CALL, 0, MINUS_ONE),
    SYSTEM("rename", RENAME, 0, MINUS_ONE), SYSTEM("unlink", PLAIN_CALL, 0, MINUS_ONE),
};

/* A file that the hook reads again and never writes is one that something else rewrites. */
static bool is_read_again(const char *path, bool writes)
{
    static struct {
        _Atomic uint64_t hash;
        _Atomic bool is_written;
    } known[MOST_PATHS];
    uint64_t hash = 1;
    for (const char *at = path; *at; at++)
        hash = hash * 131 + (uint8_t)*at;
    for (unsigned index = 0; index < MOST_PATHS; index++) {
        uint64_t there = 0;
        if (__atomic_compare_exchange_n(&known[index].hash, &there, hash, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST) || there == hash)
            return !(known[index].is_written |= writes) && there;
    }
    return false;
}

/* The kernel's own files are always there to be read, and only a new file takes room. */
static unsigned on_path(const char *path, bool may_create, bool writes)
{
    bool is_kernels = !path || !strncmp(path, "/proc/", 6) || !strncmp(path, "/sys/", 5) ||
                      (!strncmp(path, "/dev/", 5) && strncmp(path, "/dev/shm/", 9));
    bool is_there = is_kernels || !access(path, F_OK);
    bool is_rewritten = !is_kernels && is_read_again(path, writes) && is_there;
    return NO_DESCRIPTOR | (is_kernels ? 0 : CONDITION_NO_PERMISSION) | (may_create && !is_there ? FULL : 0) |
           (is_rewritten ? CONDITION_REWRITTEN : 0);
}

/* The program's standard streams are left alone, since a hook has nowhere else to say what went wrong. */
static unsigned on_descriptor(int descriptor, uint64_t length)
{
    struct stat status;
    if (descriptor <= STDERR_FILENO || fstat(descriptor, &status))
        return 0;
    if (S_ISREG(status.st_mode))
        return FULL;
    bool is_stream = S_ISSOCK(status.st_mode) || S_ISFIFO(status.st_mode);
    return !is_stream ? 0 : INTERRUPTED | (length > WHOLE_TRANSFER ? CONDITION_SHORT_TRANSFER : 0);
}

static unsigned conditions_of(const struct point *point, const uint64_t *words)
{
    const char *path = (const char *)words[point->form == AT_PATH_FLAGS];
    const char *other = (const char *)words[1];
    int second = (int)words[1];
    switch (point->form) {
    case PATH_FLAGS: return point->conditions & on_path(path, second & O_CREAT, second & O_ACCMODE);
    case AT_PATH_FLAGS: return point->conditions & on_path(path, words[2] & O_CREAT, words[2] & O_ACCMODE);
    case PATH_MODE: return point->conditions & on_path(path, *other != 'r', strpbrk(other, "wa+"));
    case NEW_PATH: return path && !access(path, F_OK) ? point->conditions & NO_DESCRIPTOR : point->conditions & on_path(path, true, true);
    case OLD_PATH: return point->conditions & on_path(path, false, false);
    case RENAME: return point->conditions & on_path(other, true, true);
    case TRANSFER: return point->conditions & on_descriptor((int)words[0], words[2]);
    case FLOCK: return second == LOCK_EX || second == LOCK_SH ? INTERRUPTED : 0;
    case LOCKF: return second == F_LOCK ? INTERRUPTED : 0;
    case FCNTL: return second == F_SETLKW || second == F_OFD_SETLKW ? INTERRUPTED : 0;
    default: return point->conditions;
    }
}

static uint32_t offset_of(uintptr_t address)
{
    const struct object *object = object_at(address);
    return object && object->side == SIDE_HOOK ? (uint32_t)(address - object->map->l_addr) : 0;
}

/* Unlike the program's marks, these are no sign of progress. */
static void note(const struct point *point, unsigned conditions, uint32_t lock, uintptr_t caller, bool is_in_call, int pause)
{
    static _Atomic unsigned count;
    char text[128];
    if (!(trace->options & OPTION_NOTE_POINTS) || !(is_in_call || conditions) || count++ >= MOST_MARKS)
        return;
    size_t length = (size_t)snprintf(text, sizeof text, "%s %u %u %u %u %d %d", point->name, point->sort, point->gives,
                                     conditions, lock, pause, is_in_call);
    struct mark_record *mark = trace_append(RECORD_MARK, MARK_POINT, NO_ENTRY, sizeof *mark + length + 1);
    if (mark) {
        mark->value = offset_of(caller);
        memcpy(mark->text, text, length);
    }
}

static bool is_to_pause(void)
{
    return trace->trap.mode == TRAP_PAUSE && trace->trap.pid == (uint32_t)syscall(SYS_gettid);
}

/* Each store is a point once in a call. */
void points_begin_call(void)
{
    if (trace->options & OPTION_NOTE_POINTS || is_to_pause())
        blocks_arm_stores();
}

static void pass(const struct point *point, unsigned conditions, uint32_t lock, uintptr_t caller, bool is_in_call)
{
    struct trap *trap = &trace->trap;
    bool pauses = is_to_pause() && trap_is_due();
    note(point, conditions, lock, caller, is_in_call, pauses * (trap->skipped + 1));
    if (pauses)
        trap_hold();
}

void point_of_driver(const char *name, bool is_in_call)
{
    pass(&(struct point){.name = name, .sort = POINT_DRIVER}, 0, 0, 0, is_in_call);
}

void point_of_store(uintptr_t address, bool is_in_call)
{
    if (is_in_call)
        pass(&(struct point){.name = "store", .sort = POINT_STORE}, 0, 0, address, true);
}

static int code_of(enum system_condition condition)
{
    switch (condition) {
    case CONDITION_NO_DESCRIPTOR: return EMFILE;
    case CONDITION_NO_PERMISSION: return EACCES;
    case CONDITION_FULL_DISK: return ENOSPC;
    case CONDITION_NO_THREAD: return EAGAIN;
    default: return EINTR;
    }
}

bool point_fails(const struct binding *binding, uint64_t *words, uintptr_t caller, bool is_in_call, uint64_t *result)
{
    const struct point *point = &points[binding->entry];
    const struct trap *trap = &trace->trap;
    bool is_asked = trace->options & OPTION_NOTE_POINTS || trap->mode == TRAP_FAIL_SYSTEM;
    unsigned conditions = is_asked ? conditions_of(point, words) : 0;
    pass(point, conditions, point->form == ON_LOCK ? offset_of(words[0]) : 0, caller, is_in_call);
    if (trap->mode != TRAP_FAIL_SYSTEM || !(conditions & trap->entry) || !trap_is_due())
        return false;
    if (trap->entry == CONDITION_SHORT_TRANSFER) {
        words[2] /= 2;
        return false;
    }
    if (trap->entry == CONDITION_REWRITTEN) { /* its writer has emptied it, and not yet written */
        words[0] = (uintptr_t)"/dev/null";
        return false;
    }
    int code = code_of(trap->entry), *(*programs_errno)(void) = (int *(*)(void))symbol_past_program("__errno_location");
    *result = point->gives == THE_CODE ? (uint64_t)code : point->gives == MINUS_ONE ? UINT64_MAX : 0;
    *programs_errno() = code;
    return true;
}

/* The C library's calls to itself are its own, and so are a sanitizer's. */
static bool has_points(const struct object *caller)
{
    if (!(trace->options & OPTION_POINTS) || own_side != SIDE_PROGRAM || caller->side != SIDE_HOOK || !caller->map)
        return false;
    const char *name = caller->map->l_name;
    return !object_is_c_library(caller) && !strstr(name, "san.so") && !strstr(name, "libclang_rt") && !strstr(name, "/ld-linux");
}

uintptr_t point_for(struct object *caller, const char *name, uintptr_t target)
{
    for (unsigned number = 0; target && has_points(caller) && !binding_at(target) && number < sizeof points / sizeof *points; number++)
        if (!strcmp(name, points[number].name))
            return binding_thunk((struct binding){.target = target, .caller = caller, .entry = (uint16_t)number, .kind = BINDING_POINT});
    return target;
}
