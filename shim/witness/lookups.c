/* The witness above, for lookups: which address the program is given for a name, by each route. */
#include <dlfcn.h>

#include "witness.h"

enum { MAX_NAME = 256 };

bool lookup_is_wanted(const char *name)
{
    if (name[0] == 'c' && name[1] == 'u' && name[2] >= 'A' && name[2] <= 'Z')
        return true;
    bool likely = !strncmp(name, "cuda", 4) || !strncmp(name, "__cuda", 6) || !strncmp(name, "nvml", 4);
    return likely && entry_named(name) != NO_ENTRY;
}

struct lookup_record *lookup_begin(enum route route, unsigned entry, const char *name, struct object *caller)
{
    static THREAD_LOCAL uint64_t spare[(sizeof(struct lookup_record) + 7) / 8];
    size_t length = strnlen(name, MAX_NAME);
    struct lookup_record *lookup = trace_append(RECORD_LOOKUP, route, entry, sizeof *lookup + length + 1);
    if (!lookup) { /* the trace is full and says so; the program goes on unwitnessed */
        lookup = (struct lookup_record *)spare;
        lookup->head.entry = NO_ENTRY;
        return lookup;
    }
    memcpy(lookup->name, name, length);
    lookup->caller = caller ? caller->record : 0;
    lookup->given = NO_ENTRY;
    return lookup;
}

static enum owner owner_of(uintptr_t target, bool is_known_name)
{
    if (!target)
        return OWNER_NOBODY;
    struct object *object = object_at(target);
    if (object && (object->side == SIDE_BEHIND || object->side == SIDE_OTHER_DRIVER))
        return OWNER_UNSEEN;
    /* The real runtime, or a library's own function of this name. */
    return object && object->side == SIDE_PROGRAM && is_known_name ? OWNER_DRIVER : OWNER_HOOK;
}

/* Completes the record, and returns the address that the program is to have. */
static uintptr_t lookup_end(struct lookup_record *lookup, struct object *caller, uintptr_t target)
{
    struct binding *wrapped = binding_at(target);
    if (wrapped)
        target = wrapped->target;
    uint16_t entry = lookup->head.entry, stub = (uint16_t)exports_entry(target);
    bool is_stub = stub != NO_ENTRY;
    enum owner owner = is_stub ? OWNER_DRIVER : owner_of(target, entry != NO_ENTRY);
    lookup->target = target;
    lookup->owner = owner;
    lookup->given = is_stub ? stub : owner == OWNER_DRIVER ? entry : NO_ENTRY;
    struct object *holder = owner == OWNER_HOOK ? object_at(target) : NULL;
    lookup->object = holder ? holder->record : 0;
    lookup->offset = holder ? (uint32_t)(target - holder->map->l_addr) : 0;
    if (is_stub)
        patches_watch(lookup);
    if (!target || entry == NO_ENTRY)
        return target;
    return binding_thunk((struct binding){.target = target, .lookup = lookup, .caller = caller, .via = lookup->via,
                                          .entry = entry, .route = lookup->head.flags, .kind = BINDING_ABOVE,
                                          .owner = owner, .is_stub = is_stub, .stub = stub});
}

static enum binding_kind kind_of(const char *name)
{
    return !strcmp(name, "dlsym") ? BINDING_DLSYM : !strcmp(name, "dlopen") ? BINDING_DLOPEN : BINDING_ABOVE;
}

/* Whether the program gets a thunk when it is linked to this name. */
bool lookup_is_wrapped(const char *name)
{
    return kind_of(name) != BINDING_ABOVE || (lookup_is_wanted(name) && entry_named(name) != NO_ENTRY);
}

/* Writes into the record that it is given, or else gives a new one. */
uintptr_t lookup_linked(struct object *caller, enum route route, const char *name, uintptr_t target,
                        struct lookup_record **record)
{
    enum binding_kind kind = kind_of(name);
    if (kind != BINDING_ABOVE && target)
        return binding_thunk((struct binding){
            .target = target, .caller = caller, .kind = kind, .owner = owner_of(target, true)});
    unsigned entry = lookup_is_wanted(name) ? entry_named(name) : NO_ENTRY;
    if (entry == NO_ENTRY)
        return target;
    /* Libraries have functions of their own under the driver's names, and the runtime calls itself. */
    struct object *definer = object_at(target);
    if (definer && definer->side == SIDE_PROGRAM && (definer == caller || table_entry(table, entry)->library != RUNTIME))
        return target;
    *record = *record ? *record : lookup_begin(route, entry, name, caller);
    return lookup_end(*record, caller, target);
}

/* For a binding that the program still uses after its record has gone to the hook with its slot. */
void lookup_anew(struct binding *binding)
{
    struct lookup_record *lookup =
        lookup_begin(binding->route, binding->entry, table_name(table, binding->entry), binding->caller);
    lookup_end(lookup, binding->caller, binding->target);
    binding->lookup = lookup;
}

/* The real runtime has no generated library in front of it, so a hook that wraps it is seen from below by wrapping its bindings. */
uintptr_t lookup_from_hook(struct object *hook, const char *name, uintptr_t target)
{
    unsigned entry = lookup_is_wanted(name) ? entry_named(name) : NO_ENTRY;
    if (entry == NO_ENTRY || table_entry(table, entry)->library != RUNTIME)
        return target;
    struct object *definer = object_at(target);
    if (!definer || definer->side != SIDE_PROGRAM)
        return target;
    return binding_thunk((struct binding){
        .target = target, .caller = hook, .entry = (uint16_t)entry, .route = ROUTE_BELOW, .kind = BINDING_BELOW});
}

uintptr_t lookup_dlsym(struct binding *binding, const uint64_t *words, uintptr_t return_address)
{
    void *handle = (void *)words[0];
    const char *name = (const char *)words[1];
    enum route route = handle == RTLD_DEFAULT ? ROUTE_DEFAULT : handle == RTLD_NEXT ? ROUTE_NEXT : ROUTE_DLSYM;
    struct lookup_record *lookup = lookup_begin(route, entry_named(name), name, binding->caller);
    return lookup_end(lookup, binding->caller, invoke_from(return_address, binding->target, words));
}

uint64_t lookup_resolver(struct binding *binding, uint64_t *words)
{
    const char *name = (const char *)words[0];
    uintptr_t *pointer = (uintptr_t *)words[1];
    bool v2 = table_entry(table, binding->entry)->special == RESOLVER_V2;
    int32_t *status = v2 ? (int32_t *)words[4] : NULL;
    if (!name || !pointer)
        return invoke((void *)binding->target, words, 5);

    struct answer truth = table_resolve(table, v2, name, (uint32_t)words[2], words[3]);
    unsigned entry = truth.pointer >= 0 ? (unsigned)truth.pointer : NO_ENTRY;
    struct lookup_record *lookup = lookup_begin(ROUTE_RESOLVER, entry, name, binding->caller);
    lookup->via = reference(binding->lookup);
    lookup->version = (int32_t)words[2];
    lookup->flags = words[3];
    lookup->has_status = status != NULL;
    lookup->status_before = status ? *status : 0;

    uintptr_t before = *pointer;
    uint64_t result = invoke((void *)binding->target, words, 5);
    lookup->code = (int32_t)result;
    lookup->status_after = status ? *status : 0;
    if (*pointer == before)
        lookup->owner = before ? OWNER_UNTOUCHED : OWNER_STILL_NULL;
    else
        *pointer = lookup_end(lookup, binding->caller, *pointer);
    return result;
}

/* What the stand-in gives where the real resolver has a function that it does not export. */
static int unexported(void)
{
    return 801;
}

/* The resolver as the hook finds it: it gives the generated library's addresses, as dlsym does. */
uint64_t resolver_below(unsigned entry, uint64_t *words)
{
    const char *name = (const char *)words[0];
    void **pointer = (void **)words[1];
    bool v2 = table_entry(table, entry)->special == RESOLVER_V2;
    if (!(trace->options & OPTION_STANDIN)) {
        uint64_t result = invoke(function_behind(entry), words, 5);
        if (!(int32_t)result && pointer && *pointer) {
            struct answer truth = table_resolve(table, v2, name, (uint32_t)words[2], words[3]);
            if (truth.pointer >= 0 && *pointer == function_behind(truth.pointer))
                *pointer = exports_address(truth.pointer);
        }
        return result;
    }
    struct answer answer = table_resolve(table, v2, name, (uint32_t)words[2], words[3]);
    if (!pointer)
        return 1;
    if (answer.pointer == POINTER_UNEXPORTED)
        *pointer = (void *)unexported;
    else if (answer.pointer != POINTER_UNTOUCHED)
        *pointer = answer.pointer == POINTER_NULL ? NULL : exports_address(answer.pointer);
    /* A hook that calls this resolver with four arguments leaves rubbish in the fifth, as on a real driver. */
    if (v2 && words[4] && answer.status != STATUS_UNTOUCHED)
        *(int32_t *)words[4] = answer.status;
    return (uint32_t)answer.code;
}
