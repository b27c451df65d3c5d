/* Runs one step of reproducer.c with no cuconform: finds its functions, holds or fails calls, and gives the verdict. */
#include <limits.h>
#include <sys/wait.h>

#include "inside.h"
#include "settings.h"
#include "support.h"

enum { OUT_OF_MEMORY = 2, UNKNOWN_ERROR = 999, MOST_BATCHES = 8192 };

int run_steps(int argc, char **argv);

#define NUMBER(name, ...) NUMBER_OF_##name,
enum { ENTRIES(NUMBER) ENTRY_COUNT };
#define ROW(name, ...) {#name, __VA_ARGS__},
static const struct entry {
    const char *name, *query;
    int version, flags;
    const char *family, *capability;
    int is_spied;
} entries[] = {ENTRIES(ROW)};

/* All the processes share this. */
static struct {
    struct arm arm;
    struct trap trap;
    _Atomic int has_failed, observations, batches;
    int64_t batch_takes;
    struct {
        pid_t pid;
        int64_t time;
    } batch[MOST_BATCHES];
} *shared;
static struct spy spies[ENTRY_COUNT];
static __thread const struct entry *programs_call; /* the latest on this thread */
static __thread int is_behind_hook;

unsigned table_find(const struct table *table, const char *name)
{
    (void)table;
    for (unsigned number = 0; number < ENTRY_COUNT; number++)
        if (!strcmp(entries[number].name, name))
            return number;
    return NO_ENTRY;
}

static enum trap_mode trap_for(const struct entry *entry)
{
    struct trap *trap = &shared->trap;
    const struct entry *meant = trap->entry < ENTRY_COUNT ? &entries[trap->entry] : NULL;
    int is_own = !programs_call || strcmp(programs_call->family, entry->family);
    if (!trap->mode || (!meant ? trap->pid != (uint32_t)getpid()
                        : trap->mode == TRAP_FAIL_OWN ? strcmp(meant->family, entry->family) || !is_own
                                                      : strcmp(meant->capability, entry->capability)))
        return TRAP_OFF;
    int64_t turn = (int64_t)trap->seen++ - trap->skipped;
    return turn >= 0 && turn < trap->times ? trap->mode : TRAP_OFF;
}

static void hold(void)
{
    for (shared->trap.sprung = 1; shared->trap.mode && shared->trap.sprung;)
        usleep(200);
}

typedef uint64_t word;
#define PARAMETERS word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l
#define WORDS a, b, c, d, e, f, g, h, i, j, k, l

static word in_driver(unsigned number, PARAMETERS)
{
    const struct entry *entry = &entries[number];
    enum trap_mode mode = is_behind_hook ? TRAP_OFF : trap_for(entry);
    if (shared->arm.mode && shared->arm.entry < ENTRY_COUNT && !strcmp(entries[shared->arm.entry].family, entry->family))
        return (word)shared->arm.result;
    if (mode == TRAP_FAIL_OWN)
        return UNKNOWN_ERROR;
    if (!programs_call)
        usleep(1000 * shared->arm.delay);
    if (mode == TRAP_HOLD_BEFORE)
        hold();
    spy_pause(&spies[number], 1);
    word result = ((word (*)(PARAMETERS))spies[number].function)(WORDS);
    spy_pause(&spies[number], -1);
    if (mode == TRAP_HOLD_AFTER)
        hold();
    return result;
}

#define SPY(name, ...) static word spy_of_##name(PARAMETERS) { return in_driver(NUMBER_OF_##name, WORDS); }
ENTRIES(SPY)

static void place_spies(void)
{
    static int are_placed;
    if (are_placed)
        return;
#define PLACE(name, ...) \
    if (entries[NUMBER_OF_##name].is_spied && !spies[NUMBER_OF_##name].function) \
        spy_on(&spies[NUMBER_OF_##name], #name, (void *)spy_of_##name);
    ENTRIES(PLACE)
    are_placed = !MAY_REPLACE || true_library("cuInit"); /* a replacement may load the driver in its first call */
}

/* The runtime takes the newest resolver by dlsym, asks it for itself, and asks that one for the rest. */
static void *look_up(const struct entry *entry)
{
    static void *resolver;
    const char *route = probe_option("route");
    if (!strcmp(route, "linked"))
        return linked("libcuda.so.1", entry->name);
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!resolver && !strcmp(route, "resolver")) {
        void *newest = dlsym(driver, "cuGetProcAddress_v2"), *first = newest ?: dlsym(driver, "cuGetProcAddress");
        resolver = first ? resolve(first, "cuGetProcAddress", newest ? 12000 : 11030, 0) : NULL;
    }
    return resolver && entry->version ? resolve(resolver, entry->query, entry->version, (uint64_t)entry->flags) : dlsym(driver, entry->name);
}

int probe_has(const char *name)
{
    return drivers_own(name) != NULL;
}

void *probe_entry(const char *name)
{
    static void *_Atomic found[ENTRY_COUNT];
    unsigned number = table_find(NULL, name);
    if (getpid() == first_process)
        alarm(PATIENCE);
    if (!found[number] && !(found[number] = look_up(&entries[number])))
        give_up(drivers_own(name) ? 1 : 2, "%s is not found", name);
    place_spies();
    programs_call = &entries[number];
    return found[number];
}

static __attribute__((format(printf, 1, 2))) void fail(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fputs("FAIL: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    shared->has_failed = 1;
}

static void take_fact(const char *text, int64_t value)
{
    int batch = strncmp(text, "worker ", 7) ? MOST_BATCHES : shared->batches++;
    if (!strcmp(text, "batch is to take"))
        shared->batch_takes = value;
    if (batch < MOST_BATCHES)
        shared->batch[batch].pid = getpid(), shared->batch[batch].time = value;
    if (*probe_option("hooked") && !strcmp(text, "over the limit") && value != OUT_OF_MEMORY)
        fail("an allocation over the limit gives %d, and not %d", (int)value, OUT_OF_MEMORY);
    if (*probe_option("hooked") && !strcmp(text, "held past the limit") && shared->trap.mode == TRAP_FAIL_OWN)
        fail("%d MiB were granted, which is over the limit", (int)(value >> 20));
}

static void mark(enum mark kind, const char *text, int64_t value)
{
    static const int64_t observed[] = {OBSERVED};
    int turn = kind == MARK_VALUE ? shared->observations++ : OBSERVATIONS;
    if (turn < OBSERVATIONS && value != observed[turn])
        fail("%s is %lld, and not %lld", text, (long long)value, (long long)observed[turn]);
    if (kind == MARK_EXPECT)
        fail("not so: %s", text);
    if (kind == MARK_SKIP)
        printf("the step ends here: %s\n", text);
    if (kind == MARK_FACT)
        take_fact(text, value);
}

/* Each process's share of the device's time, over the second half. */
static void check_shares(void)
{
    int count = shared->batches < MOST_BATCHES ? shared->batches : MOST_BATCHES;
    int64_t end = count ? shared->batch[count - 1].time : 0, start = count ? (shared->batch[0].time + end) / 2 : 0;
    for (int one = 0; one < count && !shared->has_failed; one++) {
        double share = 0;
        for (int other = 0; other < count; other++)
            if (shared->batch[other].pid == shared->batch[one].pid && shared->batch[other].time > start)
                share += 100.0 * (double)shared->batch_takes / (double)(end - start);
        if (share < LEAST_SHARE || share > MOST_SHARE)
            fail("the work gets %.0f%% of the device's time", share);
    }
}

static struct room room_behind_hook(void)
{
    size_t available, total;
    is_behind_hook = 1;
    device_room(&available, &total);
    is_behind_hook = 0;
    return (struct room){available, total};
}

static int64_t standin_count(const char *name)
{
    int64_t (*count)(void) = (int64_t (*)(void))drivers_own(name);
    return count ? count() : 0;
}

static void settle(void)
{
    usleep(20000);
}

/* Starts again in the surroundings that the fault needs, with the step's arguments. */
static void restart(char *program)
{
    static char *const environment[] = {ENVIRONMENT};
    char second[PATH_MAX] = "", text[3 * PATH_MAX];
    const char *preloaded = getenv("LD_PRELOAD") ?: "";
    char *hooked = hook_is_present(MAY_REPLACE) ? "--hooked=1" : "--hooked=";
    int file = memfd_create("shared", 0), count = 0;
    if (DEVICES > 1 && !fork()) {
        ((int (*)(int))drivers_own("cuInit"))(0);
        ((int (*)(int *))drivers_own("cuDeviceGetCount"))(&count);
        _exit(count);
    }
    if (DEVICES > 1 && (wait(&count), WEXITSTATUS(count) < DEVICES))
        give_up(2, "it needs %d devices", DEVICES);
    for (char *const *item = environment; *item; item++)
        strchr(*item, '=') ? putenv(*item) : unsetenv(*item);
    if (SECOND_HOOK && readlink("/proc/self/exe", second, sizeof second - 32) > 0) {
        strcpy(strrchr(second, '/'), "/lib/libsecond-hook.so");
        snprintf(text, sizeof text, "%s:%s", SECOND_HOOK < 0 ? second : preloaded, SECOND_HOOK < 0 ? preloaded : second);
        setenv("LD_PRELOAD", text, 1);
    }
    snprintf(text, sizeof text, "%d", file);
    if (!ftruncate(file, sizeof *shared) && !setenv("REPRODUCER_SHARED", text, 1))
        execl("/proc/self/exe", program, hooked, ARGUMENTS, (char *)NULL);
    give_up(2, "it cannot start again");
}

int main(int argc, char **argv)
{
    static const struct table table = {{CONTEXT_MEMORY}};
    static const struct { const char *entry; int skipped, times; } failing = {FAILING};
    static struct cuconform_link link = {.table = &table, .mark = mark, .device_room = room_behind_hook, .standin_count = standin_count, .settle = settle};
    if (!getenv("REPRODUCER_SHARED"))
        restart(argv[0]);
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, atoi(getenv("REPRODUCER_SHARED")), 0);
    link.arm = &shared->arm, link.trap = &shared->trap;
    link.options = getenv("CUCONFORM_TRACE") ? OPTION_STANDIN : 0;
    cuconform_link = &link;
    if (argc < 2 || strncmp(argv[1], "--hooked=", 9)) /* another of the step's processes */
        return run_steps(argc, argv);
    begin();
    if (*failing.entry)
        shared->trap = (struct trap){.mode = TRAP_FAIL_OWN, .entry = table_find(NULL, failing.entry), .skipped = failing.skipped, .times = failing.times};
    run_steps(argc, argv);
    if (MOST_SHARE > 0 && argv[1][9])
        check_shares();
    has_finished = 1;
    return shared->has_failed ?: finish();
}
