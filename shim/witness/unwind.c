/* Walking a stack by the objects' .eh_frame. The compiler's unwinder will not do: it follows a smashed stack into
 * a second fault, and before glibc 2.35 it takes the loader's lock and sees only its own namespace. */
#include <errno.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "faults.h"

enum { MAX_IMAGES = 4096, MAX_REMEMBERED = 4, LONGEST_ENTRY = 1 << 18, NO_REGISTER = REGISTERS };
enum { PAGE = 4096 }; /* or a part of one */

/* None is ever taken off: at exit, an object's threads still run after the loader has closed it. */
static struct image {
    uintptr_t base, start, end, index; /* `index` is .eh_frame_hdr */
    uint32_t record;
} images[MAX_IMAGES];
static _Atomic unsigned image_count;

/* The loader serialises calls to this. */
void unwind_add(uintptr_t elf_header, uint32_t record)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)elf_header;
    if (image_count == MAX_IMAGES || !is_readable(elf_header) || memcmp(header, ELFMAG, SELFMAG) ||
        header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr) > PAGE)
        return;
    struct image image = {.start = elf_header, .record = record};
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(elf_header + header->e_phoff);
    for (const Elf64_Phdr *segment = segments; segment < segments + header->e_phnum; segment++) {
        if (segment->p_type == PT_LOAD) {
            image.base = image.end ? image.base : elf_header - segment->p_vaddr;
            image.end = image.base + segment->p_vaddr + segment->p_memsz;
        } else if (segment->p_type == PT_GNU_EH_FRAME) {
            image.index = segment->p_vaddr;
        }
    }
    image.index += image.index ? image.base : 0;
    images[image_count] = image;
    image_count++;
}

static const struct image *image_at(uintptr_t address)
{
    for (unsigned number = image_count; number--;)
        if (address >= images[number].start && address < images[number].end)
            return &images[number];
    return NULL;
}

/* The kernel reads the new mask before it refuses the operation. No sandbox forbids this call. */
bool is_readable(uintptr_t address)
{
    return address >= PAGE && syscall(SYS_rt_sigprocmask, -1, address & ~(uintptr_t)7, NULL, 8) && errno == EINVAL;
}

/* Every read goes through one of these. What cannot be read is zero. */
struct reader {
    uintptr_t at, good_page;
};

static uint64_t take(struct reader *reader, unsigned size)
{
    uint64_t value = 0;
    for (unsigned byte = 0; byte < size; byte++) {
        uintptr_t at = reader->at++;
        if ((at | (PAGE - 1)) == reader->good_page || is_readable(at)) {
            reader->good_page = at | (PAGE - 1);
            value |= (uint64_t)*(const volatile uint8_t *)at << 8 * byte;
        }
    }
    return value;
}

static uint64_t take_at(struct reader *reader, uintptr_t at, unsigned size)
{
    reader->at = at;
    return take(reader, size);
}

static uint64_t take_leb(struct reader *reader, bool is_signed)
{
    uint64_t value = 0, byte = 0x80;
    unsigned shift = 0;
    for (; byte & 0x80 && shift < 64; shift += 7)
        value |= ((byte = take(reader, 1)) & 0x7f) << shift;
    return is_signed && byte & 0x40 && shift < 64 ? value | ~UINT64_C(0) << shift : value;
}

/* How to find the caller's registers at one instruction. Offsets wrap around as addresses do. */
struct rules {
    uint64_t code_unit, word; /* what distances and offsets count in */
    uint64_t cfa_register, cfa_offset;
    bool cfa_is_indirect;
    struct saved {
        enum { UNCHANGED, LOST, FROM_CFA, FROM_FP } how;
        uint64_t offset;
    } saved[REGISTERS + 1];
};

static struct saved *saved(struct rules *rules, uint64_t number)
{
    return &rules->saved[number < REGISTERS ? number : NO_REGISTER];
}

/* Of expressions, only those of a function that realigns its stack: the frame pointer plus an offset. */
static bool take_expression(struct reader *reader, uint64_t *offset)
{
    enum { DW_OP_BREG = 0x70 };
    uint64_t length = take_leb(reader, false), end = reader->at + length;
    bool is_known = take(reader, 1) == DW_OP_BREG + FP;
    *offset = take_leb(reader, true);
    reader->at = end;
    return is_known;
}

/* Runs call frame instructions up to `end`, or until they have covered `distance` bytes of code. */
static bool run(struct reader *reader, uintptr_t end, uint64_t distance, struct rules *rules)
{
    struct rules initial = *rules, remembered[MAX_REMEMBERED];
    uint64_t covered = 0, number, offset;
    for (unsigned depth = 0, steps = 0; reader->at < end && covered <= distance; steps++) {
        unsigned code = (unsigned)take(reader, 1), low = code & 0x3f;
        switch (steps > LONGEST_ENTRY ? 0xff : code & 0xc0 ? code & 0xc0 : code) {
        case 0x00: /* nop */
        case 0x2d: /* negate_ra_state: a signature is taken off in any case */
            break;
        case 0x40: /* advance_loc */
            covered += low * rules->code_unit;
            break;
        case 0x02 ... 0x04: /* advance_loc1, 2 and 4 */
            covered += take(reader, 1u << (code - 2)) * rules->code_unit;
            break;
        case 0x80: /* offset */
        case 0x05: /* offset_extended */
        case 0x11: /* offset_extended_sf */
            number = code & 0x80 ? low : take_leb(reader, false);
            *saved(rules, number) = (struct saved){FROM_CFA, take_leb(reader, code == 0x11) * rules->word};
            break;
        case 0xc0: /* restore */
        case 0x06: /* restore_extended */
        case 0x08: /* same_value */
            number = code & 0x80 ? low : take_leb(reader, false);
            *saved(rules, number) = *saved(&initial, number);
            break;
        case 0x07: /* undefined */
        case 0x09: /* register */
            saved(rules, take_leb(reader, false))->how = LOST;
            if (code == 0x09)
                take_leb(reader, false);
            break;
        case 0x0a: /* remember_state */
            if (depth == MAX_REMEMBERED)
                return false;
            remembered[depth++] = *rules;
            break;
        case 0x0b: /* restore_state */
            if (!depth)
                return false;
            *rules = remembered[--depth];
            break;
        case 0x0c: /* def_cfa */
        case 0x0d: /* def_cfa_register */
            rules->cfa_register = take_leb(reader, false);
            rules->cfa_offset = code == 0x0c ? take_leb(reader, false) : rules->cfa_offset;
            rules->cfa_is_indirect = false;
            break;
        case 0x0e: /* def_cfa_offset */
            rules->cfa_offset = take_leb(reader, false);
            break;
        case 0x0f: /* def_cfa_expression; the other kind is a PLT's, where only the return address is pushed */
            rules->cfa_is_indirect = take_expression(reader, &offset);
            rules->cfa_register = rules->cfa_is_indirect ? FP : SP;
            rules->cfa_offset = rules->cfa_is_indirect ? offset : 8;
            break;
        case 0x10: /* expression */
            number = take_leb(reader, false);
            saved(rules, number)->how = take_expression(reader, &saved(rules, number)->offset) ? FROM_FP : LOST;
            break;
        case 0x2e: /* GNU_args_size */
            take_leb(reader, false);
            break;
        default:
            return false;
        }
    }
    return true;
}

/* The last entry that starts at or before `address`, from the sorted table in the form that every linker writes. */
static uintptr_t find_entry(struct reader *reader, uintptr_t index, uintptr_t address)
{
    enum { USUAL_FORM = 0x3b031b01 };
    if (take_at(reader, index, 4) != USUAL_FORM)
        return 0;
    uint64_t low = 0, high = take_at(reader, index + 8, 4);
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        if (index + (uintptr_t)(int32_t)take_at(reader, index + 12 + 8 * middle, 4) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? index + (uintptr_t)(int32_t)take_at(reader, index + 8 + 8 * low, 4) : 0;
}

static bool find_rules(const struct image *image, uintptr_t address, struct rules *rules)
{
    struct reader reader = {0};
    uintptr_t entry = image ? find_entry(&reader, image->index, address) : 0;
    uintptr_t entry_end = entry + 4 + take_at(&reader, entry, 4), common = entry + 4 - take(&reader, 4);
    uintptr_t distance = address - (entry + 8 + (uintptr_t)(int32_t)take(&reader, 4));
    if (distance >= take(&reader, 4))
        return false;
    uintptr_t common_end = common + 4 + take_at(&reader, common, 4);
    if (take_at(&reader, common + 9, 1) != 'z')
        return false;
    for (unsigned letters = 0; letters < 8 && take(&reader, 1); letters++)
        continue;
    *rules = (struct rules){.code_unit = take_leb(&reader, false)};
    rules->word = take_leb(&reader, true);
    reader.at++; /* the return address's column */
    uint64_t skipped = take_leb(&reader, false);
    reader.at += skipped;
    if (!run(&reader, common_end, 0, rules))
        return false;
    reader.at = entry + 16;
    skipped = take_leb(&reader, false);
    reader.at += skipped;
    return run(&reader, entry_end, distance, rules) && rules->cfa_register < REGISTERS;
}

static void apply(const struct rules *rules, struct reader *stack, uint64_t *registers)
{
    uint64_t cfa = registers[rules->cfa_register] + rules->cfa_offset, frame = registers[FP];
    if (rules->cfa_is_indirect)
        cfa = take_at(stack, cfa, 8);
    for (unsigned number = 0; number < REGISTERS; number++) {
        struct saved where = rules->saved[number];
        if (where.how != UNCHANGED)
            registers[number] = where.how == LOST ? 0 : take_at(stack, (where.how == FROM_CFA ? cfa : frame) + where.offset, 8);
    }
    registers[SP] = cfa;
    registers[PC] = code_address(registers[RETURN_COLUMN]);
}

static void load_context(struct reader *stack, uintptr_t context, uint64_t *registers)
{
    for (unsigned number = 0; number < REGISTERS; number++)
        registers[number] = take_at(stack, context + register_place(number), 8);
}

unsigned unwind(const ucontext_t *context, struct stack_frame *frames, unsigned most)
{
    static const struct rules just_called = {
        .cfa_register = SP, .cfa_offset = CALL_PUSHES, .saved[RETURN_COLUMN] = {CALL_PUSHES ? FROM_CFA : UNCHANGED, (uint64_t)-8}};
    static const struct rules frame_pointer = {
        .cfa_register = FP, .cfa_offset = 16, .saved = {[FP] = {FROM_CFA, (uint64_t)-16}, [RETURN_COLUMN] = {FROM_CFA, (uint64_t)-8}}};
    struct reader stack = {0};
    struct rules rules;
    uint64_t registers[REGISTERS];
    unsigned count = 0;
    load_context(&stack, (uintptr_t)context, registers);
    for (bool interrupted = true; count < most && (interrupted || registers[PC]);) {
        /* A call that never returns may be its function's last instruction. */
        uintptr_t address = registers[PC] - !interrupted, top = registers[SP];
        const struct image *image = image_at(address);
        frames[count++] = image ? (struct stack_frame){image->record, (uint32_t)(address - image->base)}
                                : (struct stack_frame){0, address < UINT32_MAX ? (uint32_t)address : UINT32_MAX};
        if (!interrupted && take_at(&stack, registers[PC], 8) == SIGNAL_RETURN_CODE) {
            load_context(&stack, top + SIGNAL_CONTEXT_AT, registers);
            interrupted = true;
            continue;
        }
        if (find_rules(image, address, &rules))
            apply(&rules, &stack, registers);
        else if (interrupted && (!image || fault_address(context) == address))
            apply(&just_called, &stack, registers); /* through a pointer that led to no code */
        else
            apply(&frame_pointer, &stack, registers);
        if (registers[SP] < top + !interrupted) /* the innermost function need not have a frame */
            break;
        interrupted = false;
    }
    return count;
}
