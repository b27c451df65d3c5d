/* The loader does not report bindings made without a PLT, nor, before glibc 2.35, those made at load time.
 * They are read from each object's relocations once it is certain to have been relocated. */
#include <sys/mman.h>

#include "witness.h"

/* A thread that loads objects sees them relocated by the time it next runs the program's code. */
static THREAD_LOCAL struct object *unscanned;

void got_defer(struct object *object)
{
    object->next_unscanned = unscanned;
    unscanned = object;
}

void patch_word(uintptr_t *slot, uintptr_t value, const struct object *object)
{
    uintptr_t address = (uintptr_t)slot;
    void *page = (void *)(address & ~(uintptr_t)4095);
    bool guarded = address >= object->relro_start && address < object->relro_end;
    if (guarded && mprotect(page, 4096, PROT_READ | PROT_WRITE))
        return;
    *slot = value;
    if (guarded)
        mprotect(page, 4096, PROT_READ);
}

static void scan(struct object *object, const Elf64_Rela *relocations, size_t size)
{
    const Elf64_Sym *symbols = (const Elf64_Sym *)object_dynamic(object, DT_SYMTAB);
    const char *strings = (const char *)object_dynamic(object, DT_STRTAB);
    for (size_t index = 0; relocations && index < size / sizeof *relocations; index++) {
        const Elf64_Rela *relocation = &relocations[index];
        unsigned type = ELF64_R_TYPE(relocation->r_info);
        if (type != R_X86_64_GLOB_DAT && type != R_X86_64_JUMP_SLOT && (type != R_X86_64_64 || relocation->r_addend))
            continue;
        uintptr_t *slot = (uintptr_t *)(object->map->l_addr + relocation->r_offset), value = *slot;
        bool unbound = value >= object->start && value < object->end;
        if (unbound || binding_at(value) || (!value && type != R_X86_64_GLOB_DAT))
            continue;
        const char *name = strings + symbols[ELF64_R_SYM(relocation->r_info)].st_name;
        enum route route = type == R_X86_64_JUMP_SLOT ? ROUTE_NOW : ROUTE_NOPLT;
        uintptr_t wrapped = object->side == SIDE_HOOK ? lookup_from_hook(object, name, value)
                                                      : lookup_linked(object, route, name, value);
        if (wrapped != value)
            patch_word(slot, wrapped, object);
    }
}

void got_scan_deferred(void)
{
    while (unscanned) {
        struct object *object = unscanned;
        unscanned = object->next_unscanned;
        if (!object->map || object->side > SIDE_HOOK || object_dynamic(object, DT_FLAGS) & DF_TEXTREL)
            continue;
        scan(object, (const Elf64_Rela *)object_dynamic(object, DT_RELA), object_dynamic(object, DT_RELASZ));
        scan(object, (const Elf64_Rela *)object_dynamic(object, DT_JMPREL), object_dynamic(object, DT_PLTRELSZ));
    }
}
