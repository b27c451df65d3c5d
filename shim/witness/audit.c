/* The loader's callbacks: they put the witness wherever the driver is asked for, and tell the sides apart. */
#include <stdlib.h>

#include "faults.h"

#define EXPORT __attribute__((visibility("default")))

static struct cuconform_link services;
static struct process_state at_start;
static enum side next_side; /* of the object that the loader is searching for; it loads one at a time */

static struct room device_room(void)
{
    int (*get_info)(uint64_t *, uint64_t *) = (int (*)(uint64_t *, uint64_t *))function_named("cuMemGetInfo_v2");
    struct room room;
    return get_info && !get_info(&room.available, &room.total) ? room : (struct room){0};
}

static int64_t standin_count(const char *name)
{
    int64_t (*count)(void) = (int64_t (*)(void))standin_service(DRIVER, name);
    return count ? count() : 0;
}

/* Lookups that the hook has taken over since they were made are put down as the hook's. */
static void catch_up(void)
{
    got_scan_deferred();
    slots_refresh();
    patches_notice_all();
}

static void mark(enum mark kind, const char *text, int64_t value)
{
    if (kind == MARK_STEP || kind == MARK_END)
        catch_up();
    trace_mark(kind, text, value);
    if (kind == MARK_END)
        process_compare(&at_start);
}

EXPORT unsigned la_version(unsigned version)
{
    if (!trace_open())
        return 0;
    next_side = own_side = getenv("CUCONFORM_SERVER") ? SIDE_HOOK : SIDE_PROGRAM;
    services = (struct cuconform_link){
        .options = trace->options,
        .table = table,
        .node = trace_path(PATH_NODE),
        .runtime_version = &runtime_version,
        .arm = &trace->arm,
        .mark = mark,
        .peek = call_peek,
        .device_room = device_room,
        .standin_count = standin_count,
        .trap = &trace->trap,
        .hook_digest = objects_hook_digest,
        .settle = wait_until_settled,
    };
    faults_start(own_side == SIDE_HOOK);
    process_read(&at_start);
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

EXPORT char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    if (flag != LA_SER_ORIG)
        return (char *)name;
    const struct object *asker = (const struct object *)*cookie;
    struct found found = search_library(name, object_is_ours(asker) ? asker : NULL);
    next_side = found.side;
    return (char *)found.path;
}

static enum side side_of(struct object *object)
{
    const char *path = object->map->l_name;
    enum side side = next_side;
    for (enum library library = DRIVER; library <= NVML && *path; library++) {
        if (!strcmp(path, trace_path(library == DRIVER ? PATH_DRIVER_BEHIND : PATH_NVML_BEHIND))) {
            exports_behind(object, library);
            side = SIDE_BEHIND;
        }
    }
    static const char *const telltales[] = {[DRIVER] = "cuInit", [NVML] = "nvmlInit_v2", [RUNTIME] = "cudaMalloc"};
    for (enum library library = DRIVER; library <= RUNTIME; library++)
        if (object_symbol(object, telltales[library]) && exports_adopt(object, library))
            return SIDE_WITNESS;
    if (side == SIDE_HOOK && !is_hook(path) && object_symbol(object, DRIVER_TELLTALE))
        return SIDE_OTHER_DRIVER;
    return side;
}

EXPORT unsigned la_objopen(struct link_map *map, Lmid_t namespace, uintptr_t *cookie)
{
    (void)namespace;
    struct object *object = object_add(map);
    *cookie = (uintptr_t)object;
    if (!object)
        return 0;
    object->side = side_of(object);
    next_side = own_side;
    search_note_loaded(object);
    size_t length = strlen(map->l_name);
    struct record *record = trace_append(RECORD_OBJECT, object->side, NO_ENTRY, sizeof *record + length + 1);
    if (record)
        memcpy(record + 1, map->l_name, length);
    object->record = reference(record);
    services.clock = node_clock = node_clock ?: object_symbol(object, "cuconform_clock");
    struct cuconform_link **link = object_symbol(object, "cuconform_link");
    if (link)
        *link = &services;
    if (trace->options & (OPTION_OFF | OPTION_UNWATCHED))
        return 0;
    unwind_add(object->start, object->record);
    got_defer(object);
    if (object->side == SIDE_HOOK && blocks_are_armed())
        blocks_arm(object);
    if (object->side <= SIDE_HOOK)
        constructors_divert(object);
    return LA_FLG_BINDTO | (object->side <= SIDE_HOOK ? LA_FLG_BINDFROM : 0);
}

EXPORT unsigned la_objclose(uintptr_t *cookie)
{
    struct object *object = (struct object *)*cookie;
    /* The witness and what is behind it are never unloaded, and are still called after their turn at exit. */
    if (object_is_ours(object) && object->side <= SIDE_HOOK) {
        object->map = NULL;
        slots_wait();
    }
    return 0;
}

EXPORT void la_preinit(uintptr_t *cookie)
{
    (void)cookie;
    zeroes_map();
    catch_up();
    trace->starts++;
    if (own_side == SIDE_PROGRAM)
        process_compare(&at_start);
}

EXPORT uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned index, uintptr_t *from, uintptr_t *to,
                              unsigned *flags, const char *name)
{
    (void)index, (void)to;
    struct object *caller = (struct object *)*from;
    bool is_dlsym = *flags & LA_SYMB_DLSYM, at_load = *flags & LA_SYMB_NOPLTENTER;
    *flags |= LA_SYMB_NOPLTENTER | LA_SYMB_NOPLTEXIT;
    if (!object_is_ours(caller) || !symbol->st_value)
        return symbol->st_value;
    uintptr_t target = past_sanitizer(name, symbol->st_value);
    uintptr_t wrapper = is_dlsym ? 0 : wrapper_for(caller, name, target);
    if (caller->side == SIDE_HOOK)
        return point_for(caller, name, wrapper ?: lookup_from_hook(caller, name, target));
    if (wrapper)
        return wrapper;
    if (caller->side != SIDE_PROGRAM || is_dlsym) /* the wrapper of dlsym sees more than the loader does */
        return target;
    if (!at_load)
        return slots_bind_lazily(caller, name, target);
    return lookup_linked(caller, ROUTE_NOW, name, target, &(struct lookup_record *){NULL});
}
