/* The generated libraries that carry the driver's, NVML's and the runtime's names, and the functions behind them. */
#include "witness.h"

enum { STUB_SIZE = 32 };

struct descriptor { /* see exports.S.j2 */
    void *enter; /* reads "witness" until it is set */
    int32_t to_stubs;
    uint32_t count;
};

static struct {
    const unsigned char *stubs;
    uint32_t count;
    uint16_t entries[MAX_ENTRIES]; /* of each stub, whose own bytes a hook may overwrite */
    struct object *behind;
} libraries[3];
static void *addresses[MAX_ENTRIES];
static void *_Atomic functions[MAX_ENTRIES];

/* Knows a generated library by its descriptor, since a hook may reach it through a link of any name. */
bool exports_adopt(struct object *object, enum library library)
{
    if (!object->start || object->start != object->map->l_addr)
        return false;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)object->start;
    struct descriptor *descriptor = (struct descriptor *)(object->start + header->e_entry);
    if (memcmp(descriptor, "witness", sizeof "witness"))
        return false;
    const unsigned char *stub = (const unsigned char *)&descriptor->to_stubs + descriptor->to_stubs;
    descriptor->enter = enter_below;
    libraries[library].stubs = stub;
    libraries[library].count = descriptor->count;
    for (unsigned index = 0; index < descriptor->count; index++, stub += STUB_SIZE) {
        uint16_t entry = (uint16_t)entry_in_use(stub_entry(stub));
        libraries[library].entries[index] = entry;
        addresses[entry] = (void *)stub;
        patches_expect(entry, stub);
    }
    return true;
}

void exports_behind(struct object *object, enum library library)
{
    libraries[library].behind = object;
}

void *exports_address(unsigned entry)
{
    return addresses[entry];
}

/* The entry point at this address, whether or not its code has been patched. */
unsigned exports_entry(uintptr_t address)
{
    for (unsigned library = DRIVER; library <= RUNTIME; library++) {
        uintptr_t offset = address - (uintptr_t)libraries[library].stubs;
        if (offset < (uintptr_t)libraries[library].count * STUB_SIZE && offset % STUB_SIZE == 0)
            return libraries[library].entries[offset / STUB_SIZE];
    }
    return NO_ENTRY;
}

static void *model_of(const struct object *standin, unsigned entry)
{
    char name[256] = "standin_";
    strncat(name, table_name(table, entry), sizeof name - sizeof "standin_");
    return object_symbol(standin, name);
}

/* The real driver's function or the stand-in's. Null where the stand-in has no model. */
void *function_behind(unsigned entry)
{
    void *function = atomic_load_explicit(&functions[entry], memory_order_relaxed);
    if (function)
        return function;
    zeroes_map(); /* for calls that constructors make */
    const struct entry *described = table_entry(table, entry);
    struct object *behind = libraries[described->library == NVML ? NVML : DRIVER].behind;
    if (!behind || !behind->map)
        return NULL;
    if (trace->options & OPTION_STANDIN) {
        function = model_of(behind, entry);
        function = function ? function : model_of(behind, described->plain);
    } else {
        function = object_symbol(behind, table_name(table, entry));
    }
    atomic_store_explicit(&functions[entry], function, memory_order_relaxed);
    return function;
}

/* One of the stand-in's functions that is no model of an entry point. */
void *standin_service(enum library library, const char *name)
{
    const struct object *standin = libraries[library].behind;
    return standin && standin->map ? object_symbol(standin, name) : NULL;
}

/* For the witness's own questions to the driver, which leave no record. */
void *function_named(const char *name)
{
    return function_behind(table_find(table, name));
}
