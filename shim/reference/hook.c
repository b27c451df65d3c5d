/* The three ways by which a program comes to the wrappers: linking, dlsym and the driver's resolvers.
 *
 * The rule throughout is to let the loader or the driver answer first, and then to exchange the address if it
 * is one that we wrap. Versions, stream flags, status codes and absent names are then right on every driver. */
#include <dlfcn.h>
#include <string.h>

#include "hook.h"
#include "jump.h"

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)

UNCHECKED dlsym_fn hook_next_dlsym(void)
{
    static dlsym_fn next;
    if (!LOAD(next))
        STORE(next, (dlsym_fn)dlvsym(RTLD_NEXT, "dlsym", DLSYM_VERSION));
    return LOAD(next);
}

enum library { DRIVER, NVML, RUNTIME };

static enum library library_of(const char *name)
{
    return name[0] == 'n' ? NVML : strncmp(name, "cuda", 4) ? DRIVER : RUNTIME;
}

/* It is opened on first use, never at start-up: most processes have no use for it. The runtime is the program's own. */
static void *find_library(enum library library, int flags)
{
    static void *handles[RUNTIME];
    if (library == RUNTIME)
        return RTLD_NEXT;
    void *handle = LOAD(handles[library]);
    if (!handle && (handle = dlopen(library == NVML ? "libnvidia-ml.so.1" : "libcuda.so.1", RTLD_LAZY | flags))) {
        for (unsigned index = 0; index < hook_entry_count; index++)
            if (library_of(hook_entries[index].name) == library)
                STORE(hook_entries[index].real, hook_next_dlsym()(handle, hook_entries[index].name));
        dlerror(); /* a function that it lacks is no error of the program's */
        STORE(handles[library], handle);
    }
    return handle;
}

static void *look_up(const char *name, int flags)
{
    void *handle = find_library(library_of(name), flags), *found = handle ? hook_next_dlsym()(handle, name) : NULL;
    if (handle && !found)
        dlerror();
    return found;
}

static void *find_entry(struct hook_entry *entry, int flags)
{
    if (library_of(entry->name) == RUNTIME && !LOAD(entry->real))
        STORE(entry->real, look_up(entry->name, flags));
    return find_library(library_of(entry->name), flags) ? LOAD(entry->real) : NULL;
}

void *hook_find(struct hook_entry *entry)
{
    return entry ? find_entry(entry, 0) : NULL;
}

void *hook_real_named(const char *name)
{
    struct hook_entry *entry = hook_named(name);
    return entry ? hook_real(entry) : look_up(name, 0);
}

struct hook_entry *hook_named(const char *name)
{
    for (unsigned low = 0, high = hook_entry_count; low < high;) {
        unsigned middle = (low + high) / 2;
        int order = strcmp(name, hook_entries[middle].name);
        if (!order)
            return &hook_entries[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

void *hook_usual_swap(void *address)
{
    for (unsigned index = 0; address && index < hook_entry_count; index++)
        if (LOAD(hook_entries[index].real) == address)
            return hook_entries[index].wrapper;
    return address;
}
__typeof__(hook_swap) hook_swap __attribute__((weak, alias("hook_usual_swap")));

HOOK_EXPORT CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags)
{
    if (!REAL(cuGetProcAddress))
        return CUDA_ERROR_NOT_FOUND;
    CUresult result = REAL(cuGetProcAddress)(name, function, version, flags);
    if (result == CUDA_SUCCESS)
        *function = hook_swap(*function);
    return result;
}

HOOK_EXPORT CUresult cuGetProcAddress_v2(const char *name, void **function, int version, cuuint64_t flags,
                                         CUdriverProcAddressQueryResult *status)
{
    if (!REAL(cuGetProcAddress_v2))
        return CUDA_ERROR_NOT_FOUND;
    CUresult result = REAL(cuGetProcAddress_v2)(name, function, version, flags, status);
    if (result == CUDA_SUCCESS)
        *function = hook_swap(*function);
    return result;
}

static void *swapping_dlsym(void *handle, const char *name)
{
    find_entry(hook_named(name), RTLD_NOLOAD);
    return hook_swap(hook_next_dlsym()(handle, name));
}

static void *wrapper_dlsym(void *handle, const char *name)
{
    (void)handle;
    return hook_named(name)->wrapper;
}

/* Fails as the loader would have without our export, with its message in dlerror. */
static void *absent_dlsym(void *handle, const char *name)
{
    (void)handle;
    void *volatile next = hook_next_dlsym()(RTLD_NEXT, name); /* volatile: we must be the caller here */
    return next;
}

/* A library that defines a driver function itself is another hook, asking for what comes after it. */
static int defines(void *caller, const char *name)
{
    Dl_info asker, definer;
    void *library = dladdr(caller, &asker) ? dlopen(asker.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library)
        return 0;
    void *own = hook_next_dlsym()(library, name);
    dlclose(library);
    return own && dladdr(own, &definer) && definer.dli_fbase == asker.dli_fbase;
}

UNCHECKED dlsym_fn hook_usual_route(void *handle, const char *name, void *caller)
{
    struct hook_entry *entry = (name[0] == 'c' && name[1] == 'u') || (name[0] == 'n' && name[1] == 'v') ? hook_named(name) : NULL;
    if (!entry)
        return hook_next_dlsym();
    if (handle != RTLD_NEXT && handle != RTLD_DEFAULT)
        return swapping_dlsym;
    if (!find_entry(entry, RTLD_NOLOAD))
        return absent_dlsym;
    return handle == RTLD_DEFAULT || defines(caller, name) ? hook_next_dlsym() : wrapper_dlsym;
}
__typeof__(hook_route_dlsym) hook_route_dlsym __attribute__((weak, used, alias("hook_usual_route"))); /* by assembly, which LTO cannot see */

DEFINE_DLSYM(weak, hook_route_dlsym);
