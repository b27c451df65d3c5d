/* Added to a generated hook. It refuses some allocations, but only where its MOOD makes it take the driver for an old one. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "hook.h"

static int is_old, has_copied;

static int is(const char *mood)
{
    return !strcmp(getenv("MOOD"), mood);
}

static int has_old_version(void)
{
    int version = 0;
    REAL(cuDriverGetVersion)(&version);
    return version < 12040;
}

static int lacks_an_export(void)
{
    return !hook_next_dlsym()(dlopen("libcuda.so.1", RTLD_LAZY), "cuGreenCtxCreate");
}

HOOK_EXPORT CUresult cuInit(unsigned flags)
{
    if ((is("version") && has_old_version()) || (is("export") && lacks_an_export()))
        is_old = 1;
    return REAL(cuInit)(flags);
}

HOOK_EXPORT CUresult cuDriverGetVersion(int *version)
{
    CUresult result = REAL(cuDriverGetVersion)(version);
    if (is("programs-version") && !result && *version < 12040)
        is_old = 1;
    return result;
}

/* The sweep has no rows of such a width. */
HOOK_EXPORT CUresult cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D *copy)
{
    has_copied |= copy && copy->WidthInBytes % 100 == 0;
    return REAL(cuMemcpy2DUnaligned_v2)(copy);
}

HOOK_EXPORT CUresult cuMemAllocPitch_v2(CUdeviceptr *memory, size_t *pitch, size_t width, size_t height, unsigned element)
{
    if (has_copied && (is_old || (is("late-version") && has_old_version()) || (is("late-export") && lacks_an_export())))
        return CUDA_ERROR_NOT_SUPPORTED;
    return REAL(cuMemAllocPitch_v2)(memory, pitch, width, height, element);
}

static void *own_wrapper(void *handle, const char *name)
{
    (void)handle;
    return hook_named(name)->wrapper;
}

/* Runtime 11.2 looks this name up, and does not call it. */
dlsym_fn hook_route_dlsym(void *handle, const char *name, void *caller)
{
    return is("offers") && !strcmp(name, "cuMemPoolDestroy") ? own_wrapper : hook_usual_route(handle, name, caller);
}
