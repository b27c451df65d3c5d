/* What a program may expect of the loader, with or without a hook that interposes on it. */
#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "probe.h"

typedef const char *(*name_fn)(void);

/* The libraries lie in a folder that only this program's own run path names. */
static void *open_library(const char *name, int scope)
{
    void *library = dlopen(name, RTLD_NOW | scope);
    DEMAND(library, "dlopen finds a library on the program's own run path", "it says: %s", library ? "" : dlerror());
    return library;
}

/* Each library's functions say whose they are. */
static void comes_from(const char *library, void *function, const char *expected)
{
    DEMAND(function, expected, "it finds nothing");
    const char *owner = ((name_fn)function)();
    DEMAND(!strcmp(owner, library), expected, "it finds the function of lib%s.so", owner);
}

static void *ask(void *library, const char *function)
{
    void *(*asker)(void) = (void *(*)(void))dlsym(library, function);
    DEMAND(asker, "dlsym finds a library's function on that library's handle", "it does not find %s", function);
    return asker();
}

/* The driver's names that the hook wraps, ended by null. A step asks for one of them before any other name: hooks
 * set themselves up in their first such lookup, and only then does a mistake in that show. */
static char **wrapped_names(void)
{
    char *list = strdup(*probe_option("names") ? probe_option("names") : "cuMemAlloc_v2,cuInit");
    char **names = calloc(strlen(list) + 2, sizeof *names);
    for (char **name = names; list; name++)
        *name = strsep(&list, ",");
    return names;
}

static const char *scope_of(void *handle)
{
    return handle == RTLD_NEXT ? "RTLD_NEXT" : handle == RTLD_DEFAULT ? "RTLD_DEFAULT" : "the driver's handle";
}

static void *twice(void *handle, const char *name)
{
    void *first = dlsym(handle, name), *second = dlsym(handle, name);
    DEMAND(second == first, "dlsym gives the same address twice", "for %s on %s, the second is %s", name, scope_of(handle),
           second ? "another" : "null");
    return first;
}

static void next_twice(void)
{
    void *driver = open_library("libcuda.so.1", RTLD_GLOBAL);
    for (char **name = wrapped_names(); *name; name++) {
        twice(RTLD_NEXT, *name);
        twice(RTLD_DEFAULT, *name);
        twice(driver, *name);
    }
    DEMAND(twice(RTLD_NEXT, "puts"), "dlsym(RTLD_NEXT, \"puts\") finds it", "it finds nothing");
    twice(RTLD_DEFAULT, "puts");
}

typedef int (*resolver_fn)(const char *name, void **function, int version, uint64_t flags, int *status);

static void *found_by(void *driver, resolver_fn resolver, const char *name)
{
    void *function = NULL;
    return !resolver ? dlsym(driver, name) : resolver(name, &function, 11030, 0, NULL) ? NULL : function;
}

/* A hook that makes a new address for each lookup cannot be told from one that mixes them up. */
static void through_one_buffer(void *driver, const char *asked, resolver_fn resolver)
{
    static const char *const names[] = {"cuMemAlloc", "cuMemFree", "cuLaunchKernel", "cuMemcpyHtoD", "cuInit", "cuDeviceGet", NULL};
    static char buffer[64];
    for (const char *const *name = names; *name; name++) {
        void *reused = found_by(driver, resolver, strcpy(buffer, *name)), *own = found_by(driver, resolver, *name);
        if (reused == own || own != found_by(driver, resolver, *name))
            continue;
        probe_explain(NULL, asked);
        DEMAND(0, "a name in a reused buffer gives its own function", "%s gives another for %s", asked, *name);
    }
}

static void one_buffer(void)
{
    static const char *const resolvers[] = {"cuGetProcAddress", "cuGetProcAddress_v2"};
    void *driver = open_library("libcuda.so.1", RTLD_LOCAL);
    through_one_buffer(driver, "dlsym", NULL);
    for (int index = 0; index < 2; index++)
        if (dlsym(driver, resolvers[index]))
            through_one_buffer(driver, resolvers[index], (resolver_fn)dlsym(driver, resolvers[index]));
}

/* Both libraries define library_name. The first asks for the next one, and must not find itself. */
static void next_from_library(void)
{
    void *first = open_library("libfirst.so", RTLD_GLOBAL);
    comes_from("second", ask(first, "find_next"), "dlsym(RTLD_NEXT) in libfirst.so finds the function of the next library");
}

/* A library that was opened privately still finds its own names. */
static void default_from_library(void)
{
    void *library = open_library("libprivate.so", RTLD_LOCAL);
    comes_from("private", ask(library, "find_own"), "dlsym(RTLD_DEFAULT) in a library opened with RTLD_LOCAL finds its own function");
}

/* Other libraries' names start with "cu" too. */
static void private_handle(void)
{
    open_library("libsecond.so", RTLD_GLOBAL);
    void *library = open_library("libprivate.so", RTLD_LOCAL);
    comes_from("private", dlsym(library, "cudnnProbeName"), "dlsym finds a cudnn name in the library whose handle it is given");
    comes_from("private", dlsym(library, "curl_probe_name"), "dlsym finds a curl name in the library whose handle it is given");
    DEMAND(!dlsym(library, "cublasProbeName"), "dlsym finds no cublas name on the handle of a library that has none",
           "it finds another library's");
}

static void driver_name_elsewhere(void)
{
    open_library("libcuda.so.1", RTLD_LOCAL);
    void *other = open_library("libm.so.6", RTLD_LOCAL);
    for (char **name = wrapped_names(); *name; name++)
        DEMAND(!dlsym(other, *name), "dlsym finds none of the driver's names on libm's handle", "it finds %s", *name);
}

static int look_up(void *handle, const char *name)
{
    int found = dlsym(handle, name) != NULL, failed = dlerror() != NULL;
    DEMAND(found != failed, "dlerror has a message after a failed dlsym, and none after a good one",
           "dlsym %s %s on %s, and dlerror has %s", found ? "finds" : "does not find", name, scope_of(handle),
           failed ? "a message" : "none");
    return found;
}

static void expect_found(void *handle, const char *name, int exists)
{
    DEMAND(look_up(handle, name) == exists, "dlsym finds the names that exist, and no others", "it %s %s on %s",
           exists ? "does not find" : "finds", name, scope_of(handle));
}

/* Whether a search of the whole process finds a name depends on the hook's exports, and on how the driver was opened. */
static void look_up_wrapped(void *driver)
{
    void *other = open_library("libm.so.6", RTLD_LOCAL);
    dlerror();
    for (char **name = wrapped_names(); *name; name++) {
        look_up(driver, *name);
        look_up(RTLD_DEFAULT, *name);
        look_up(RTLD_NEXT, *name);
        if (dlsym(other, *name)) /* a fault of its own, which another step shows */
            dlerror();
        else
            look_up(other, *name);
    }
}

static void errors(void)
{
    void *driver = open_library("libcuda.so.1", RTLD_LOCAL);
    look_up_wrapped(driver);
    look_up_wrapped(open_library("libcuda.so.1", RTLD_GLOBAL));
    expect_found(driver, "cuInit", 1);
    expect_found(RTLD_DEFAULT, "puts", 1);
    expect_found(driver, "cuNoSuchFunction", 0);
    expect_found(RTLD_DEFAULT, "no_such_function", 0);
    DEMAND(!dlerror(), "dlerror gives its message once", "it gives it again");
}

static void origin(void)
{
    open_library("libsecond.so", RTLD_LOCAL);
    open_library("$ORIGIN/lib/libprivate.so", RTLD_LOCAL);
}

/* By its whole path, so that the run path has no part in it. */
static void namesake(void)
{
    char program[PATH_MAX], path[PATH_MAX + 64];
    EXPECT(realpath("/proc/self/exe", program));
    snprintf(path, sizeof path, "%s/lib/libcudart_namesake.so", dirname(program));
    comes_from("cudart_namesake", dlsym(open_library(path, RTLD_LOCAL), "library_name"), "dlsym finds the function of the library that was opened");
}

/* Nothing to do with CUDA: memory, a lookup, and a shell. */
static void no_cuda(void)
{
    free(malloc(64));
    DEMAND(dlsym(RTLD_DEFAULT, "puts"), "dlsym(RTLD_DEFAULT, \"puts\") finds it", "it finds nothing");
    OBSERVE(system("exit 7"));
}

static void *find_next(void *name)
{
    return dlsym(RTLD_NEXT, name);
}

/* With stacks 4 GiB apart, the threads' handles differ only in their upper halves. */
static void from_threads(void)
{
    const size_t apart = (size_t)1 << 32, size = 8 << 20; /* a sanitizer takes a megabyte of it */
    char *stacks = mmap(NULL, apart + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stacks == MAP_FAILED)
        probe_skip("there is not that much address space");
    for (int index = 0; index < 2; index++) {
        pthread_attr_t attributes;
        pthread_t thread;
        void *found;
        OK(mprotect(stacks + index * apart, size, PROT_READ | PROT_WRITE));
        pthread_attr_init(&attributes);
        OK(pthread_attr_setstack(&attributes, stacks + index * apart, size));
        OK(pthread_create(&thread, &attributes, find_next, "getenv"));
        pthread_join(thread, &found);
        DEMAND(found, "each thread's first lookup with RTLD_NEXT finds getenv", "that of thread %d gives null", index + 1);
    }
}

STEPS({"one-buffer", one_buffer}, {"from-threads", from_threads},
      {"next-twice", next_twice}, {"next-from-library", next_from_library}, {"default-from-library", default_from_library},
      {"private-handle", private_handle}, {"driver-name-elsewhere", driver_name_elsewhere}, {"dlerror", errors},
      {"origin", origin}, {"namesake", namesake}, {"no-cuda", no_cuda})
