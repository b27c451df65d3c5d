/* Which library a name stands for, and on whose behalf it is opened. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "witness.h"

/* The libraries that a hook can take the place of. */
static struct replaceable {
    const char *stem, *name;
    enum path replacement;
    bool is_loaded;
} replaceables[] = {
    [DRIVER] = {"libcuda.so", "libcuda.so.1", PATH_REPLACEMENT, false},
    [NVML] = {"libnvidia-ml.so", "libnvidia-ml.so.1", PATH_NVML_REPLACEMENT, false},
};

enum side own_side;

/* The program's call of dlopen that the hook is serving on this thread. */
static THREAD_LOCAL struct request {
    const char *name;
    const struct object *caller;
} request;

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_library(const char *path, const char *stem)
{
    const char *name = base_name(path);
    size_t length = strlen(stem);
    return !strncmp(name, stem, length) && (!name[length] || name[length] == '.');
}

bool is_hook(const char *path)
{
    for (const char *hook = trace_path(PATH_HOOKS); *hook; hook += strlen(hook) + 1)
        if (!strcmp(hook, path))
            return true;
    return false;
}

/* A daemon is behind the replacement, so it has none. */
static struct replaceable *replaced(const char *name)
{
    for (enum library library = DRIVER; name && own_side == SIDE_PROGRAM && library <= NVML; library++)
        if (is_library(name, replaceables[library].stem) && *trace_path(replaceables[library].replacement))
            return &replaceables[library];
    return NULL;
}

static int folder_length(const char *path)
{
    return (int)(base_name(path) - path);
}

/* The file that a name means to a library of the hook's: a bare name and $ORIGIN count from its folder. */
static const char *beside(char path[PATH_MAX], const char *library, const char *name)
{
    size_t skipped = !strncmp(name, "$ORIGIN/", 8) ? 8 : !strncmp(name, "${ORIGIN}/", 10) ? 10 : 0;
    if (!skipped && strchr(name, '/'))
        return name;
    snprintf(path, PATH_MAX, "%.*s%s", folder_length(library), library, name + skipped);
    return path;
}

/* As if the replacement were installed under the library's name in its folder, and that folder were searched first. */
static bool leads_to_replacement(const char *name, const struct replaceable *library)
{
    char buffer[PATH_MAX];
    struct stat named, own;
    const char *replacement = trace_path(library->replacement), *path = beside(buffer, replacement, name);
    if (!strcmp(name, library->name))
        return true;
    if (!stat(path, &named))
        return !stat(replacement, &own) && named.st_dev == own.st_dev && named.st_ino == own.st_ino;
    int length = folder_length(replacement);
    return !strncmp(path, replacement, length) && !strcmp(path + length, library->name);
}

/* A driver's symbol names come early in its file. One that cannot be read counts as a driver. */
static bool may_be_driver(const char *path)
{
    enum { SEARCHED = 1 << 20 };
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return true;
    size_t size = fstat(fd, &status) ? 0 : status.st_size < SEARCHED ? (size_t)status.st_size : SEARCHED;
    void *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (start == MAP_FAILED)
        return true;
    bool found = memmem(start, size, DRIVER_TELLTALE, sizeof DRIVER_TELLTALE);
    munmap(start, size);
    return found;
}

/* A hook that wraps dlopen may keep a library of its own under the driver's name, in or under its folder. */
static bool is_hooks_own(const char *name)
{
    char buffer[PATH_MAX];
    for (const char *hook = trace_path(PATH_HOOKS); *hook && strchr(name, '/'); hook += strlen(hook) + 1) {
        const char *path = beside(buffer, hook, name);
        if (!strncmp(path, hook, folder_length(hook)) && !may_be_driver(path))
            return true;
    }
    return false;
}

/* Inside a hook's dlopen, the loader's caller only shows whether the hook made a tail call. The name says more. */
static enum side side_asking(const char *name, const struct object *asker)
{
    if (!asker)
        return own_side;
    if (request.name && (asker->side == SIDE_HOOK || asker == request.caller))
        return strcmp(base_name(name), base_name(request.name)) ? SIDE_HOOK : SIDE_PROGRAM;
    return asker->side;
}

/* Such as libcuda.so.470.57.02 on driver 580. */
static bool is_of_other_version(const char *name, const char *stem)
{
    char spaced[64];
    const char *end = base_name(name) + strlen(stem), *version = end + !!*end;
    snprintf(spaced, sizeof spaced, " %s ", version);
    return strspn(version, "0123456789") >= 3 && strcmp(version, table_at(table, table->version)) && !strstr(trace->versions, spaced);
}

/* The hook finds a library in any folder, but a folder of its own choice is noted. Another version's file is not there. */
static const char *as_hook_finds(const char *name, enum library library, const char *path)
{
    struct stat named, own;
    bool is_given = !stat(name, &named) && !stat(path, &own) && named.st_dev == own.st_dev && named.st_ino == own.st_ino;
    bool is_other = is_of_other_version(name, replaceables[library].stem);
    if (is_given || !(is_other || *name == '/'))
        return path;
    trace_mark(MARK_DRIVER_PATH, name, 0);
    return is_other || trace->options & OPTION_NO_FOLDERS ? "/nonexistent/library.so" : path;
}

int runtime_version;

/* As in libcudart.so.12 and libcudart.so.10.2. */
static int version_in(const char *name)
{
    int parts[2] = {0}, part = -1;
    for (const char *at = strstr(name, "libcudart.so") + strlen("libcudart.so"); *at && part < 2; at++)
        if (*at == '.')
            part++;
        else if (part >= 0)
            parts[part] = 10 * parts[part] + (*at - '0');
    return 1000 * parts[0] + 10 * parts[1];
}

struct found search_library(const char *name, const struct object *asker)
{
    bool is_runtime = trace->options & OPTION_LAYERED && asker && asker->side == SIDE_BEHIND && replaced(name);
    enum side side = is_runtime ? SIDE_PROGRAM : side_asking(name, asker);
    bool bare = (trace->options & (OPTION_OFF | OPTION_STANDIN)) == OPTION_OFF;
    struct found found = {name, side == SIDE_WITNESS ? SIDE_BEHIND : side};
    const struct replaceable *library = replaced(name);
    if (is_hook(name)) {
        found.side = SIDE_HOOK;
    } else if (library && (side == SIDE_PROGRAM || (side == SIDE_HOOK && leads_to_replacement(name, library)))) {
        found = (struct found){trace_path(library->replacement), SIDE_HOOK};
    } else if (!strcmp(name, "libcuconform_behind_cuda.so")) {
        found.path = trace_path(PATH_DRIVER_BEHIND);
    } else if (!strcmp(name, "libcuconform_behind_nvml.so")) {
        found.path = trace_path(PATH_NVML_BEHIND);
    } else if (is_library(name, "libcuda.so")) {
        bool is_hooks_choice = side == SIDE_HOOK || (request.name && strcmp(name, request.name));
        if (is_hooks_choice && !*trace_path(PATH_REPLACEMENT) && is_hooks_own(name))
            found.side = SIDE_HOOK;
        else
            found = (struct found){trace_path(bare ? PATH_DRIVER_BEHIND : PATH_DRIVER), SIDE_WITNESS};
    } else if (is_library(name, "libnvidia-ml.so") && *trace_path(PATH_NVML)) {
        found.path = trace_path(bare ? PATH_NVML_BEHIND : PATH_NVML);
    } else if (is_library(name, "libcudart.so")) {
        runtime_version = runtime_version ?: version_in(name);
        found = (struct found){*trace_path(PATH_RUNTIME) ? trace_path(PATH_RUNTIME) : name, own_side};
    }
    for (enum library each = DRIVER; each <= NVML; each++)
        if (side == SIDE_HOOK && found.path != name && is_library(name, replaceables[each].stem))
            found.path = as_hook_finds(name, each, found.path);
    return found;
}

/* The loader matches a name with the sonames of what it has loaded before it searches. A driver that comes before
 * its replacement would so take the name from it, and is left with only the end of its soname. */
void search_note_loaded(struct object *object)
{
    for (enum library library = DRIVER; library <= NVML; library++)
        replaceables[library].is_loaded |= !strcmp(object->map->l_name, trace_path(replaceables[library].replacement)) &&
                                           *object->map->l_name;
    Elf64_Dyn *soname = object->side > SIDE_HOOK ? object_item(object, DT_SONAME) : NULL;
    const char *name = soname ? (const char *)object_dynamic(object, DT_STRTAB) + soname->d_un.d_val : NULL;
    const struct replaceable *library = replaced(name);
    if (library && !library->is_loaded && !strcmp(name, library->name))
        patch_word(&soname->d_un.d_val, soname->d_un.d_val + strlen("lib"), object);
}

/* A library keeps the name by which it was first opened. The program must not give the replacement any other,
 * since the replacement may use that one for the real driver. */
const char *search_name_for_program(const char *name)
{
    return replaced(name) ? replaced(name)->name : name;
}

uintptr_t search_through_hook(const struct binding *binding, const uint64_t *words, uintptr_t return_address)
{
    struct request outer = request;
    request = (struct request){(const char *)words[0], object_at(return_address)};
    uintptr_t handle = invoke_from(return_address, binding->target, words);
    request = outer;
    return handle;
}
