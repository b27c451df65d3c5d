/* Reading the kernels and variables of a compiled image: a cubin, or a fat binary with an entry that is not compressed.
 * A driver is given no size, so the image's own sizes are trusted here too. */
#include <elf.h>

#include "code.h"

enum { IS_ENTRY = 0x10, STT_CUDA_OBJECT = 13, SIZED = 4, PARAMETER = 0x17, WIDE_PARAMETER = 0x45, MOST_THREADS = 0x05, REGISTERS = 0x2f };
enum { ENTRY_PTX = 1, COMPRESSED = 0xa000 };
static const char FAT_BINARY[] = "\x50\xed\x55\xba", WRAPPER[] = "\xb1\x43\x62\x46";

bool is_compiled(const char *image)
{
    return !strncmp(image, ELFMAG, SELFMAG) || !strncmp(image, FAT_BINARY, 4) || !strncmp(image, WRAPPER, 4);
}

static uint64_t number_at(const char *place, size_t size)
{
    uint64_t number = 0;
    memcpy(&number, place, size);
    return number;
}

struct cubin {
    const char *bytes;
    Elf64_Ehdr head;
};

static Elf64_Shdr section_at(const struct cubin *cubin, unsigned index)
{
    Elf64_Shdr section = {0};
    if (index < cubin->head.e_shnum)
        memcpy(&section, cubin->bytes + cubin->head.e_shoff + index * sizeof section, sizeof section);
    return section;
}

static const char *name_of(const struct cubin *cubin, Elf64_Shdr section)
{
    return cubin->bytes + section_at(cubin, cubin->head.e_shstrndx).sh_offset + section.sh_name;
}

static Elf64_Shdr section_named(const struct cubin *cubin, const char *start, const char *rest)
{
    for (unsigned index = 0; index < cubin->head.e_shnum; index++) {
        const char *name = name_of(cubin, section_at(cubin, index));
        if (!strncmp(name, start, strlen(start)) && !strcmp(name + strlen(start), rest))
            return section_at(cubin, index);
    }
    return (Elf64_Shdr){0};
}

/* A record is a format, an attribute, and either a value or the size of what follows. */
static void read_records(const struct cubin *cubin, Elf64_Shdr section, struct symbol *kernel, uint64_t symbol)
{
    for (const char *at = cubin->bytes + section.sh_offset, *end = at + section.sh_size; at + 4 <= end;) {
        const char *data = at + 4;
        if (at[0] == SIZED && (at[1] == PARAMETER || at[1] == WIDE_PARAMETER))
            add_parameter(kernel, (uint32_t)number_at(data + 4, 2), (uint32_t)number_at(data + 6, 2),
                          (uint32_t)(at[1] == PARAMETER ? number_at(data + 8, 4) >> 18 : number_at(data + 8, 2)));
        if (at[0] == SIZED && at[1] == MOST_THREADS)
            kernel->facts[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = (int)(number_at(data, 4) * number_at(data + 4, 4) * number_at(data + 8, 4));
        if (at[0] == SIZED && at[1] == REGISTERS && number_at(data, 4) == symbol)
            kernel->facts[CU_FUNC_ATTRIBUTE_NUM_REGS] = (int)number_at(data + 4, 4);
        at = data + (at[0] == SIZED ? number_at(at + 2, 2) : 0);
    }
}

static CUresult read_cubin(struct module *module, const char *image)
{
    struct cubin cubin = {.bytes = image};
    REQUIRE(image[EI_CLASS] == ELFCLASS64, INVALID_IMAGE);
    memcpy(&cubin.head, image, sizeof cubin.head);
    REQUIRE(cubin.head.e_machine == EM_CUDA, INVALID_IMAGE);
    module->target = (int)(cubin.head.e_flags >> (cubin.head.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xff);
    Elf64_Shdr table = section_named(&cubin, ".symtab", "");
    for (uint64_t index = 0; index < table.sh_size / sizeof(Elf64_Sym); index++) {
        Elf64_Sym symbol;
        memcpy(&symbol, image + table.sh_offset + index * sizeof symbol, sizeof symbol);
        const char *name = image + section_at(&cubin, table.sh_link).sh_offset + symbol.st_name;
        Elf64_Shdr home = section_at(&cubin, symbol.st_shndx);
        unsigned type = ELF64_ST_TYPE(symbol.st_info);
        bool is_constant = !strcmp(name_of(&cubin, home), ".nv.constant3");
        if (type == STT_FUNC && symbol.st_other & IS_ENTRY) {
            struct symbol *kernel = add_kernel(module, name);
            uint64_t shared = section_named(&cubin, ".nv.shared.", name).sh_size, reserved = (uint64_t)ATTRIBUTE(RESERVED_SHARED_MEMORY_PER_BLOCK);
            kernel->facts[CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = (int)(shared - (module->target >= 90 ? MIN(shared, reserved) : 0));
            read_records(&cubin, section_named(&cubin, ".nv.info.", name), kernel, index);
            read_records(&cubin, section_named(&cubin, ".nv.info", ""), kernel, index);
        } else if ((type == STT_OBJECT || type == STT_CUDA_OBJECT) && symbol.st_size && (is_constant || !strncmp(name_of(&cubin, home), ".nv.global", 10))) {
            struct symbol *variable = add_symbol(module, VARIABLE, name);
            variable->size = symbol.st_size;
            if (strcmp(name_of(&cubin, home), ".nv.global"))
                variable->initial = copy_of(image + home.sh_offset + symbol.st_value, symbol.st_size);
            module->constant_size += is_constant ? (int)symbol.st_size : 0;
        }
        module->uses_heap |= !strcmp(name, "malloc");
    }
    return CUDA_SUCCESS;
}

CUresult read_compiled(struct module *module, const char *image)
{
    if (!strncmp(image, WRAPPER, 4))
        return read_image(module, (const char *)number_at(image + 8, 8));
    if (strncmp(image, FAT_BINARY, 4))
        return read_cubin(module, image);
    const char *at = image + number_at(image + 6, 2), *end = at + number_at(image + 8, 8);
    for (uint64_t head; at < end && (head = number_at(at + 4, 4)); at += head + number_at(at + 8, 8))
        if (!(number_at(at + 40, 8) & COMPRESSED) && (number_at(at, 2) == ENTRY_PTX || !strncmp(at + head, ELFMAG, SELFMAG)))
            return number_at(at, 2) == ENTRY_PTX ? read_ptx(module, at + head) : read_cubin(module, at + head);
    module->is_opaque = true;
    return CUDA_SUCCESS;
}
