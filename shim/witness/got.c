/* The loader does not report bindings made without a PLT, nor, before glibc 2.35, those made at load time.
 * They are read from each object's relocations once it is certain to have been relocated. */
#include "faults.h"

/* A thread that loads objects sees them relocated by the time it next runs the program's code. */
static THREAD_LOCAL struct object *loaded_by_thread;
/* Before glibc 2.35, the loader clears an audit module's thread-local storage once it has loaded the program. */
static struct object *loaded_at_start;
static bool has_started;

void got_defer(struct object *object)
{
    struct object **unscanned = has_started ? &loaded_by_thread : &loaded_at_start;
    object->next_unscanned = *unscanned;
    *unscanned = object;
}

static void scan(struct object *object, const Elf64_Rela *relocations, size_t size)
{
    const Elf64_Sym *symbols = (const Elf64_Sym *)object_dynamic(object, DT_SYMTAB);
    const char *strings = (const char *)object_dynamic(object, DT_STRTAB);
    struct opened_page page = {0};
    for (size_t index = 0; relocations && index < size / sizeof *relocations; index++) {
        const Elf64_Rela *relocation = &relocations[index];
        unsigned type = ELF64_R_TYPE(relocation->r_info);
        if (type != RELOCATION_GOT && type != RELOCATION_PLT && (type != RELOCATION_WORD || relocation->r_addend))
            continue;
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocation->r_info)];
        uintptr_t *address = (uintptr_t *)(object->map->l_addr + relocation->r_offset), value = *address;
        bool is_own = object_holds(object, value), is_lazy = is_own && type == RELOCATION_PLT;
        if ((is_own && !is_lazy) || (!value && type != RELOCATION_GOT))
            continue;
        struct slot slot = {
            .address = address,
            .seen = value,
            .object = object,
            .name = strings + symbol->st_name,
            .route = is_lazy ? object->route : type == RELOCATION_PLT ? ROUTE_NOW : ROUTE_NOPLT,
            .is_variable = type == RELOCATION_WORD,
        };
        if (!is_lazy && !binding_at(value)) {
            uintptr_t target = past_sanitizer(slot.name, value);
            slot.seen = object->side == SIDE_HOOK ? lookup_from_hook(object, slot.name, target)
                                                  : lookup_linked(object, slot.route, slot.name, target, &slot.lookup);
        }
        if (!is_lazy) /* or the value leads only to the loader */
            slot.seen = point_for(object, slot.name, wrapper_for(object, slot.name, value) ?: slot.seen);
        if (slot.seen != value && page_open(&page, address, object))
            *address = slot.seen;
        if (object->side == SIDE_PROGRAM)
            slots_watch(slot);
    }
    page_close(&page);
}

void got_scan_deferred(void)
{
    struct object **unscanned = has_started ? &loaded_by_thread : &loaded_at_start;
    has_started = true;
    while (*unscanned) {
        struct object *object = *unscanned;
        *unscanned = object->next_unscanned;
        if (!object->map || object->side > SIDE_HOOK || object_dynamic(object, DT_FLAGS) & DF_TEXTREL)
            continue;
        scan(object, (const Elf64_Rela *)object_dynamic(object, DT_RELA), object_dynamic(object, DT_RELASZ));
        scan(object, (const Elf64_Rela *)object_dynamic(object, DT_JMPREL), object_dynamic(object, DT_PLTRELSZ));
    }
}
