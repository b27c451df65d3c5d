/* What a program may expect of the loader, with or without a hook that interposes on it. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "probe.h"

typedef const char *(*name_fn)(void);

/* The libraries lie in a folder that only this program's own run path names. */
static void *open_library(const char *name, int scope)
{
    void *library = dlopen(name, RTLD_NOW | scope);
    EXPECT(library != NULL);
    return library;
}

static int says(void *function, const char *name)
{
    return function && !strcmp(((name_fn)function)(), name);
}

static void *ask(void *library, const char *function)
{
    void *(*asker)(void) = (void *(*)(void))dlsym(library, function);
    EXPECT(asker != NULL);
    return asker();
}

static void next_twice(void)
{
    void *first = dlsym(RTLD_NEXT, "puts"), *second = dlsym(RTLD_NEXT, "puts");
    EXPECT(first != NULL);
    EXPECT(second == first);
    EXPECT(dlsym(RTLD_DEFAULT, "puts") == dlsym(RTLD_DEFAULT, "puts"));
}

/* Both libraries define library_name. The first asks for the next one, and must not find itself. */
static void next_from_library(void)
{
    void *first = open_library("libfirst.so", RTLD_GLOBAL);
    EXPECT(says(ask(first, "find_next"), "second"));
}

/* A library that was opened privately still finds its own names. */
static void default_from_library(void)
{
    EXPECT(says(ask(open_library("libprivate.so", RTLD_LOCAL), "find_own"), "private"));
}

/* Other libraries' names start with "cu" too. */
static void private_handle(void)
{
    open_library("libsecond.so", RTLD_GLOBAL);
    void *library = open_library("libprivate.so", RTLD_LOCAL);
    EXPECT(says(dlsym(library, "cudnnProbeName"), "private"));
    EXPECT(says(dlsym(library, "curl_probe_name"), "private"));
    EXPECT(dlsym(library, "cublasProbeName") == NULL);
}

static void driver_name_elsewhere(void)
{
    open_library("libcuda.so.1", RTLD_LOCAL);
    EXPECT(dlsym(open_library("libm.so.6", RTLD_LOCAL), "cuMemAlloc_v2") == NULL);
}

static void errors(void)
{
    void *driver = open_library("libcuda.so.1", RTLD_LOCAL);
    dlerror();
    EXPECT(dlsym(driver, "cuInit") != NULL && dlerror() == NULL);
    EXPECT(dlsym(RTLD_DEFAULT, "puts") != NULL && dlerror() == NULL);
    EXPECT(dlsym(driver, "cuNoSuchFunction") == NULL && dlerror() != NULL);
    EXPECT(dlsym(RTLD_DEFAULT, "no_such_function") == NULL && dlerror() != NULL);
    EXPECT(dlerror() == NULL);
}

static void origin(void)
{
    open_library("libsecond.so", RTLD_LOCAL);
    open_library("$ORIGIN/lib/libprivate.so", RTLD_LOCAL);
}

/* Nothing to do with CUDA: memory, a lookup, and a shell. */
static void no_cuda(void)
{
    free(malloc(64));
    EXPECT(dlsym(RTLD_DEFAULT, "puts") != NULL);
    OBSERVE(system("exit 7"));
}

STEPS({"next-twice", next_twice}, {"next-from-library", next_from_library}, {"default-from-library", default_from_library},
      {"private-handle", private_handle}, {"driver-name-elsewhere", driver_name_elsewhere}, {"dlerror", errors},
      {"origin", origin}, {"no-cuda", no_cuda})
