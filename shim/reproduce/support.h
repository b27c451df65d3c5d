/* What a reproducer needs beside its calls: the driver's own functions, a way to stand in front of one, and a verdict.
 * The exit status is 0 if the fault does not show, 1 if it does, and 2 if it cannot show here. */
#pragma once
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef PATIENCE
#define PATIENCE 20 /* seconds that one call may take */
#endif

static pid_t first_process;
static int has_finished;

static inline __attribute__((noreturn, format(printf, 2, 3))) void give_up(int status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fputs(status == 1 ? "FAIL: " : "CANNOT RUN: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    _exit(status);
}

#define CHECK(condition) ((condition) ? (void)0 : give_up(1, "not so: %s", #condition))
#define GIVES(wanted, call) gives(wanted, (alarm(PATIENCE), (int)(call)), #call)

static inline void gives(int wanted, int result, const char *call)
{
    if (result != wanted)
        give_up(1, "%.*s gives %d, and not %d", (int)strcspn(call, "(") - 1, call, result, wanted);
}

static inline void on_alarm(int number)
{
    static const char text[] = "FAIL: a call has not returned\n";
    (void)number, (void)!write(2, text, sizeof text - 1);
    if (getpgrp() == getpid() && signal(SIGTERM, SIG_IGN) != SIG_ERR)
        kill(0, SIGTERM);
    _exit(1);
}

static inline void on_exit_unasked(void)
{
    if (!has_finished && getpid() == first_process)
        give_up(1, "something has called exit");
}

static inline void begin(void)
{
    first_process = getpid();
    signal(SIGALRM, on_alarm);
    alarm(PATIENCE);
    atexit(on_exit_unasked);
}

static inline int finish(void)
{
    has_finished = 1;
    puts("ok");
    return 0;
}

/* The C library's, where a hook may have its own. */
static inline void *true_dlsym(void *handle, const char *name)
{
    static void *(*found)(void *, const char *);
    static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"};
    for (unsigned index = 0; !found && index < 3; index++)
        found = (void *(*)(void *, const char *))dlvsym(dlopen("libdl.so.2", RTLD_NOW), "dlsym", versions[index]);
    return found(handle, name);
}

/* What a program that is linked to the library calls. */
static inline void *linked(const char *library, const char *name)
{
    dlopen(library, RTLD_NOW | RTLD_GLOBAL);
    return true_dlsym(RTLD_DEFAULT, name);
}

struct answer {
    void *function; /* the address of `untouched` if it was not written */
    int code, status;
};
static char untouched;

static inline struct answer ask(void *resolver, const char *name, int version, uint64_t flags)
{
    struct answer answer = {&untouched, 0, 77};
    CHECK(resolver);
    answer.code = ((int (*)(const char *, void **, int, uint64_t, int *))resolver)(name, &answer.function, version, flags, &answer.status);
    return answer;
}

static inline void *resolve(void *resolver, const char *name, int version, uint64_t flags)
{
    void *function = ask(resolver, name, version, flags).function;
    return function == &untouched ? NULL : function;
}

/* Every driver exports the debugger's variables, and a library that takes its place seldom does. */
static inline void *true_library(const char *name)
{
    const char *file = !strncmp(name, "nvml", 4) ? "libnvidia-ml.so.1" : !strncmp(name, "cuda", 4) ? "libcudart.so" : NULL;
    void *(*open)(const char *, int) = (void *(*)(const char *, int))true_dlsym(dlopen("libdl.so.2", RTLD_NOW), "dlopen");
    struct link_map *map, *found = NULL;
    Dl_info holder;
    if (file)
        return open(file, RTLD_NOW);
    open("libcuda.so.1", RTLD_NOW);
    dlinfo(open(NULL, RTLD_NOW), RTLD_DI_LINKMAP, &map);
    for (; map; map = map->l_next) {
        void *library = *map->l_name ? open(map->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        void *telltale = library ? true_dlsym(library, "cudbgApiClientPid") : NULL;
        if (telltale && dladdr(telltale, &holder) && !strcmp(holder.dli_fname, map->l_name))
            found = library;
    }
    return found;
}

static inline void *drivers_own(const char *name)
{
    void *library = true_library(name);
    return library ? true_dlsym(library, name) : NULL;
}

static inline int hook_is_present(int may_replace)
{
    const char *preloaded = getenv("LD_PRELOAD") ?: "";
    int is_only_the_clock = strstr(preloaded, "libcuconform_clock.so") && !strchr(preloaded, ':');
    if ((*preloaded && !is_only_the_clock) || !access("/etc/ld.so.preload", R_OK))
        return 1;
    return may_replace && dlopen("libcuda.so.1", RTLD_NOW) != true_library("cuInit");
}

/* A spy has overwritten the start of a function of the driver's with a jump, in this process alone. */
struct spy {
    unsigned char *function, jump[16], kept[16];
    int pauses;
    _Atomic char is_busy;
};

static inline void spy_pause(struct spy *spy, int change)
{
    while (__atomic_test_and_set((char *)&spy->is_busy, __ATOMIC_ACQUIRE))
        continue;
    spy->pauses += change;
    if (memcmp(spy->function, spy->pauses ? spy->kept : spy->jump, sizeof spy->jump))
        memcpy(spy->function, spy->pauses ? spy->kept : spy->jump, sizeof spy->jump);
    __builtin___clear_cache((char *)spy->function, (char *)spy->function + sizeof spy->jump);
    spy->is_busy = 0;
}

/* False while the driver is not loaded, or if it lacks the function. */
static inline int spy_on(struct spy *spy, const char *name, void *instead)
{
    unsigned char *function = drivers_own(name);
    uintptr_t page = (uintptr_t)function & -(uintptr_t)getpagesize();
    if (!function)
        return 0;
    if (mprotect((void *)page, (uintptr_t)function + sizeof spy->jump - page, PROT_READ | PROT_WRITE | PROT_EXEC))
        give_up(2, "this system does not let a program patch its own code");
    *spy = (struct spy){.function = function};
    memcpy(spy->kept, function, sizeof spy->kept);
    memcpy(spy->jump, function, sizeof spy->jump);
#if defined __x86_64__ /* mov $instead, %rax; jmp *%rax */
    memcpy(spy->jump, "\x48\xb8--------\xff\xe0", 12);
    memcpy(spy->jump + 2, &instead, 8);
#else /* ldr x16, instead; br x16 */
    memcpy(spy->jump, (uint32_t[]){0x58000050, 0xd61f0200}, 8);
    memcpy(spy->jump + 8, &instead, 8);
#endif
    spy_pause(spy, 0);
    return 1;
}

#define SPY_ON(spy, name, instead) (spy_on(spy, #name, (void *)instead) ? (void)0 : give_up(2, "the driver has no " #name))
#define PASS_ON(spy, name, ...) \
    ({ spy_pause(spy, 1); int result_ = (int)((__typeof__(&name))(spy)->function)(__VA_ARGS__); spy_pause(spy, -1); result_; })

/* Zeroes, for a pointer whose memory does not matter. */
static inline void *spare(void)
{
    static void *memory;
    return memory ?: (memory = mmap(NULL, (size_t)8 << 30, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
}

static inline int do_nothing(void)
{
    return 0;
}

#define MIB ((uint64_t)1 << 20)
#define IS_BETWEEN(value, least, end) ((value) - (least) < (end) - (least))

static inline int has_default_action(int number)
{
    struct sigaction action;
    return !sigaction(number, NULL, &action) && action.sa_handler == SIG_DFL;
}

static inline int is_blocked(int number)
{
    sigset_t blocked;
    return !pthread_sigmask(SIG_BLOCK, NULL, &blocked) && sigismember(&blocked, number);
}

static inline void put_word(void *memory, size_t offset, uint64_t word)
{
    memcpy((char *)memory + offset, &word, sizeof word);
}

static inline uint64_t word_at(const void *memory, size_t offset)
{
    uint64_t word;
    return memcpy(&word, (const char *)memory + offset, sizeof word), word;
}

static inline int is_same(const void *one, const void *two, size_t size)
{
    return one && two && !memcmp(one, two, size);
}

static inline int is_filled(const void *memory, int byte, size_t size)
{
    while (size && ((const unsigned char *)memory)[size - 1] == byte)
        size--;
    return !size;
}

/* Asked behind the hook. */
static inline void device_room(size_t *available, size_t *total)
{
    int (*get_info)(size_t *, size_t *) = (int (*)(size_t *, size_t *))drivers_own("cuMemGetInfo_v2");
    if (!get_info || get_info(available, total))
        *available = *total = 0;
}

static inline size_t free_memory(void)
{
    size_t available, total;
    return device_room(&available, &total), available;
}

static inline void require_standin(void)
{
    if (!getenv("CUCONFORM_TRACE"))
        give_up(2, "some of its arguments are made up, so it is for `cuconform exec` alone");
}
