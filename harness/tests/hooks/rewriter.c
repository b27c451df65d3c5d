/* Rewrites the GOT slots of cuMemAlloc_v2, dlsym and dlopen in other objects, at load time and after each dlopen.
 * It calls what it last found in a slot as the real function, and leaves the pages writable.
 *
 *     -DLATE     leaves cuMemAlloc_v2 alone until the first dlopen
 *     -DTAIL     makes tail calls
 *     -DRUNTIME  takes cudaMalloc in its place
 *     -DHALVED   has a fault: it halves the size */
#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#ifdef TAIL
#define PASS(call) return call
#else
#define PASS(call) __typeof__(call) volatile result = call; return result
#endif

#ifdef RUNTIME
#define WANTED "cudaMalloc"
#else
#define WANTED "cuMemAlloc_v2"
#endif

static int (*real_alloc)(uint64_t *, size_t);
static void *(*real_dlsym)(void *, const char *);
static int wants_alloc;
static void rewrite(void);

static int wrap_alloc(uint64_t *address, size_t size)
{
#ifdef HALVED
    size /= 2;
#endif
    PASS(real_alloc(address, size));
}

static void *wrap_dlsym(void *handle, const char *name)
{
    PASS(real_dlsym(handle, name));
}

static void *wrap_dlopen(const char *name, int flags)
{
    void *handle = dlopen(name, flags);
    wants_alloc = 1;
    rewrite();
    return handle;
}

static void put(void **slot, void *wrapper, void *real)
{
    if (*slot == wrapper)
        return;
    if (real)
        memcpy(real, slot, sizeof *slot);
    mprotect((void *)((uintptr_t)slot & -(uintptr_t)4096), 4096, PROT_READ | PROT_WRITE);
    *slot = wrapper;
}

static uintptr_t item(const struct link_map *map, int64_t tag)
{
    const Elf64_Dyn *found = map->l_ld;
    while (found->d_tag && found->d_tag != tag)
        found++;
    return found->d_un.d_val;
}

static void rewrite_table(const struct link_map *map, int64_t table, int64_t size)
{
    const Elf64_Rela *relocations = (const Elf64_Rela *)item(map, table);
    for (size_t index = 0; index < item(map, size) / sizeof *relocations; index++) {
        const Elf64_Sym *symbol = (const Elf64_Sym *)item(map, DT_SYMTAB) + ELF64_R_SYM(relocations[index].r_info);
        const char *name = (const char *)item(map, DT_STRTAB) + symbol->st_name;
        void **slot = (void **)(map->l_addr + relocations[index].r_offset);
        if (wants_alloc && !strcmp(name, WANTED))
            put(slot, wrap_alloc, &real_alloc);
        else if (!strcmp(name, "dlsym"))
            put(slot, wrap_dlsym, &real_dlsym);
        else if (!strcmp(name, "dlopen"))
            put(slot, wrap_dlopen, NULL);
    }
}

static void rewrite(void)
{
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        if (map->l_ld != _DYNAMIC) {
            rewrite_table(map, DT_RELA, DT_RELASZ);
            rewrite_table(map, DT_JMPREL, DT_PLTRELSZ);
        }
    }
}

__attribute__((constructor)) static void start(void)
{
#ifndef LATE
    wants_alloc = 1;
#endif
    rewrite();
}
