/* Opens the driver under each name that programs know it by, and makes everyday calls through that handle. */
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda_api.h"
#include "probe.h"

#define FROM(driver, name) ((__typeof__(&name))found(driver, #name))

static void *found(void *driver, const char *name)
{
    void *function = dlsym(driver, name);
    DEMAND(function, "dlsym finds the driver's functions on its handle", "it does not find %s", name);
    return function;
}

static void use(const char *name)
{
    CUcontext context;
    CUdeviceptr memory;
    void *driver = dlopen(name, RTLD_NOW);
    DEMAND(driver, "dlopen opens the driver under this name", "it says: %s", driver ? "" : dlerror());
    OK(FROM(driver, cuInit)(0));
    OK(FROM(driver, cuDevicePrimaryCtxRetain)(&context, 0));
    OK(FROM(driver, cuCtxSetCurrent)(context));
    OK(FROM(driver, cuMemAlloc_v2)(&memory, 4096));
    OK(FROM(driver, cuMemFree_v2)(memory));
}

/* The path of one of the installed driver's own files, found as programs do that search for it themselves. */
static const char *installed(const char *pattern)
{
    static char path[PATH_MAX];
    if (*probe_option("replaced"))
        probe_skip("this name leads past a replacement that is installed as libcuda.so.1");
    char *folders = strdup(getenv("LD_LIBRARY_PATH") ? getenv("LD_LIBRARY_PATH") : "");
    for (char *folder; (folder = strsep(&folders, ":"));) {
        glob_t matches;
        snprintf(path, sizeof path, "%s/%s", folder, pattern);
        if (*folder == '/' && !glob(path, 0, NULL, &matches))
            return matches.gl_pathv[0];
    }
    probe_skip("LD_LIBRARY_PATH does not lead to the driver");
}

static void soname(void)
{
    use("libcuda.so.1");
}

static void link_name(void)
{
    use("libcuda.so");
}

static void versioned(void)
{
    use(strrchr(installed("libcuda.so.[1-9][0-9]*"), '/') + 1);
}

static void absolute(void)
{
    use(installed("libcuda.so.1"));
}

STEPS({"soname", soname}, {"link-name", link_name}, {"versioned", versioned}, {"absolute", absolute})
