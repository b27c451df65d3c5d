/* The loaded objects: where each lies, and what it defines. */
#include <sys/auxv.h>

#include "witness.h"

enum { MAX_OBJECTS = 65536, DIGESTED_BYTES = 1 << 20 };
static struct object objects[MAX_OBJECTS];
static _Atomic unsigned object_count;

static void measure(struct object *object)
{
    struct link_map *map = object->map;
    const Elf64_Phdr *segments;
    size_t count;
    if (!map->l_prev) {
        segments = (const Elf64_Phdr *)getauxval(AT_PHDR);
        count = getauxval(AT_PHNUM);
    } else {
        const Elf64_Ehdr *header = (const Elf64_Ehdr *)map->l_addr; /* unless it was prelinked */
        char magic[SELFMAG];
        if (!read_memory(magic, header, SELFMAG) || memcmp(magic, ELFMAG, SELFMAG))
            return;
        segments = (const Elf64_Phdr *)((const char *)header + header->e_phoff);
        count = header->e_phnum;
    }
    object->segments = segments;
    object->segment_count = count;
    for (const Elf64_Phdr *segment = segments; segment < segments + count; segment++) {
        uintptr_t start = map->l_addr + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_LOAD) {
            object->start = object->start ? object->start : start;
            object->end = end;
            if (segment->p_flags & PF_X) {
                object->code_start = start;
                object->code_end = end;
            }
        } else if (segment->p_type == PT_GNU_RELRO) {
            object->relro_start = start & -page_size;
            object->relro_end = end & -page_size;
        }
    }
}

/* Before glibc 2.35, an audit module makes the loader bind all calls lazily. They are named as they would be without. */
static enum route route_of(const struct object *object)
{
    bool is_now = object_dynamic(object, DT_FLAGS) & DF_BIND_NOW || object_dynamic(object, DT_FLAGS_1) & DF_1_NOW;
    return is_now ? ROUTE_NOW : ROUTE_LAZY;
}

/* The loader serialises calls to this. */
struct object *object_add(struct link_map *map)
{
    if (object_count == MAX_OBJECTS) {
        trace->problems |= PROBLEM_BINDINGS;
        return NULL;
    }
    struct object *object = &objects[object_count];
    object->map = map;
    object->route = route_of(object);
    measure(object);
    object_count++;
    return object;
}

/* The loader also hands over cookies that this module never set. */
bool object_is_ours(const void *cookie)
{
    return (uintptr_t)cookie - (uintptr_t)objects < sizeof objects;
}

/* The kernel leaves the gaps between the loader's segments free, and whole libraries can fit in them. */
bool object_maps(const struct object *object, uintptr_t address)
{
    const struct link_map *map = object->map;
    for (size_t index = 0; map && index < object->segment_count; index++) {
        const Elf64_Phdr *segment = &object->segments[index];
        if (segment->p_type == PT_LOAD && address - map->l_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

struct object *object_at(uintptr_t address)
{
    for (struct object *object = objects; object < objects + object_count; object++)
        if (object_holds(object, address))
            return object;
    return NULL;
}

Elf64_Dyn *object_item(const struct object *object, int64_t tag)
{
    for (Elf64_Dyn *item = object->map->l_ld; item && item->d_tag != DT_NULL; item++)
        if (item->d_tag == tag)
            return item;
    return NULL;
}

uintptr_t object_dynamic(const struct object *object, int64_t tag)
{
    bool is_address = tag == DT_SYMTAB || tag == DT_STRTAB || tag == DT_GNU_HASH || tag == DT_HASH ||
                      tag == DT_RELA || tag == DT_JMPREL;
    uintptr_t base = object->map->l_addr;
    const Elf64_Dyn *item = object_item(object, tag);
    if (!item)
        return 0;
    /* The loader adds the base in place, unless the section is read-only. */
    return is_address && item->d_un.d_ptr < base ? base + item->d_un.d_ptr : item->d_un.d_ptr;
}

/* dlsym for one object alone. The real one may be the hook's. */
void *object_symbol(const struct object *object, const char *name)
{
    const Elf64_Sym *symbols = (const Elf64_Sym *)object_dynamic(object, DT_SYMTAB);
    const char *strings = (const char *)object_dynamic(object, DT_STRTAB);
    const uint32_t *gnu = (const uint32_t *)object_dynamic(object, DT_GNU_HASH);
    const uint32_t *plain = (const uint32_t *)object_dynamic(object, DT_HASH), *chain = NULL;
    uint32_t index = 1, end = plain ? plain[1] : 0;
    if (gnu && gnu[0]) {
        uint32_t hash = 5381;
        for (const char *letter = name; *letter; letter++)
            hash = hash * 33 + (unsigned char)*letter;
        const uint32_t *buckets = gnu + 4 + 2 * gnu[2];
        chain = buckets + gnu[0] - gnu[1];
        index = buckets[hash % gnu[0]];
        end = index ? UINT32_MAX : 0;
    }
    for (; index < end; index++) {
        const Elf64_Sym *symbol = &symbols[index];
        if (symbol->st_shndx != SHN_UNDEF && !strcmp(strings + symbol->st_name, name))
            return (void *)(object->map->l_addr + symbol->st_value);
        if (chain && chain[index] & 1)
            break;
    }
    return NULL;
}

bool object_is_c_library(const struct object *object)
{
    const char *slash = object && object->map ? strrchr(object->map->l_name, '/') : NULL;
    return slash && (!strcmp(slash, "/libc.so.6") || !strcmp(slash, "/libpthread.so.0") || !strcmp(slash, "/libdl.so.2"));
}

/* The first definition in a hook or in the C library. */
void *symbol_past_program(const char *name)
{
    void *found = NULL;
    for (const struct object *object = objects; object < objects + object_count && !found; object++)
        if (object_is_c_library(object) || (object->map && is_hook(object->map->l_name)))
            found = object_symbol(object, name);
    return found;
}

static uint64_t digest(uint64_t hash, uintptr_t start, uint64_t size)
{
    for (const uint64_t *word = (const uint64_t *)(start & ~(uintptr_t)7); (uintptr_t)word < start + size; word++) {
        hash = (hash ^ *word) * DIGEST_BASE;
        hash ^= hash >> 32;
    }
    return hash;
}

uint64_t objects_hook_digest(void)
{
    uint64_t hash = 1;
    for (const struct object *object = objects; object < objects + object_count; object++) {
        for (size_t index = 0; object->side == SIDE_HOOK && object->map && index < object->segment_count; index++) {
            const Elf64_Phdr *segment = &object->segments[index];
            uint64_t size = segment->p_memsz < DIGESTED_BYTES ? segment->p_memsz : DIGESTED_BYTES;
            if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
                hash = digest(hash, object->map->l_addr + segment->p_vaddr, size);
        }
    }
    return hash;
}
