/* Reading the declarations in PTX text. Its instructions are not checked. */
#include <ctype.h>

#include "code.h"

enum { MAX_WORD = 8192, MOST_INITIAL = 16 << 20, LEAST_REGISTERS = 4, MOST_REGISTERS = 64 };

struct reader {
    const char *text;
    char word[MAX_WORD];
};

/* Moves to the next word or sign. False at the end. */
static bool next(struct reader *reader)
{
    const char *text = reader->text;
    while (text += strspn(text, " \t\r\n"), *text == '/' && (text[1] == '/' || text[1] == '*'))
        text = text[1] == '/' ? text + strcspn(text, "\n") : strstr(text, "*/") ? strstr(text, "*/") + 2 : "";
    size_t length = *text == '"' ? 1 + strcspn(text + 1, "\"") : strcspn(text, " \t\r\n(),;[]{}=<>");
    length += (!length || *text == '"') && text[length];
    snprintf(reader->word, MAX_WORD, "%.*s", (int)length, text);
    reader->text = text + length;
    return length;
}

static bool is(const struct reader *reader, const char *word)
{
    return !strcmp(reader->word, word);
}

static uint64_t next_number(struct reader *reader)
{
    next(reader);
    return strtoull(reader->word, NULL, 0);
}

struct declared {
    char name[MAX_WORD];
    uint64_t count, element, alignment;
    enum kind reference_kind;
    bool is_managed;
};

/* Reads `[.align N] .type name[count]` up to the sign that ends it. */
static void read_declaration(struct reader *reader, struct declared *declared)
{
    *declared = (struct declared){.count = 1, .element = 1};
    for (bool is_pointer = false; next(reader) && !strchr(",);=", *reader->word);) {
        const char *word = reader->word;
        if (is(reader, ".attribute")) {
            declared->is_managed = next(reader) && next(reader) && is(reader, ".managed") && next(reader);
        } else if (is(reader, ".align")) {
            uint64_t alignment = next_number(reader);
            declared->alignment = is_pointer ? declared->alignment : alignment;
        } else if (*word == '[' || *word == '<' || (*word == '.' && word[1] == 'v' && isdigit((unsigned char)word[2]))) {
            declared->count *= *word == '.' ? strtoull(word + 2, NULL, 10) : next_number(reader);
        } else if (*word == '.' && word[1] && isdigit((unsigned char)word[2])) {
            declared->element = strtoull(word + 2, NULL, 10) / 8;
        } else if (is(reader, ".texref") || is(reader, ".surfref")) {
            declared->reference_kind = is(reader, ".texref") ? TEXREF : SURFREF;
            declared->element = 8;
        } else if (*word == '.') {
            is_pointer |= !strncmp(word, ".ptr", 4);
        } else if (!strchr("]>", *word)) {
            strcpy(declared->name, word);
        }
    }
    declared->alignment = MAX(declared->alignment ?: declared->element, 1);
}

static void read_variable(struct reader *reader, struct module *module)
{
    struct declared declared;
    bool is_constant = is(reader, ".const");
    read_declaration(reader, &declared);
    struct symbol *variable = add_symbol(module, VARIABLE, declared.name);
    variable->size = MAX(declared.count * declared.element, 1);
    variable->reference_kind = declared.reference_kind;
    variable->is_managed = declared.is_managed;
    module->constant_size += is_constant ? (int)variable->size : 0;
    if (!is(reader, "=") || variable->size > MOST_INITIAL || declared.element > 8)
        return;
    variable->initial = zeroed(variable->size);
    for (uint64_t at = 0; next(reader) && !is(reader, ";");) {
        const char *word = reader->word;
        bool is_bits = word[0] == '0' && word[1] && strchr("fFdD", word[1]);
        uint64_t value = is_bits ? strtoull(word + 2, NULL, 16) : strtoull(word, NULL, 0);
        if (!strchr("{},", *word) && at + declared.element <= variable->size)
            memcpy(variable->initial + at, &value, declared.element), at += declared.element;
    }
}

static int next_product(struct reader *reader)
{
    uint64_t product = next_number(reader);
    while (reader->text[strspn(reader->text, " \t")] == ',' && next(reader))
        product *= next_number(reader);
    return (int)product;
}

/* Only a compiler knows how many registers it needs. Those that it declares are a guess. */
static CUresult read_kernel(struct reader *reader, struct module *module)
{
    struct declared declared;
    next(reader);
    struct symbol *kernel = add_kernel(module, reader->word);
    int *facts = kernel->facts, depth = 0;
    for (bool more = next(reader) && is(reader, "("); more; more = is(reader, ",")) {
        read_declaration(reader, &declared);
        if (*declared.name)
            add_parameter(kernel, kernel->count, (uint32_t)round_up(kernel->size, declared.alignment), (uint32_t)(declared.count * declared.element));
    }
    uint64_t registers = 0;
    do {
        depth += is(reader, "{") - is(reader, "}");
        if (!depth && (is(reader, "}") || is(reader, ";"))) {
            facts[CU_FUNC_ATTRIBUTE_NUM_REGS] = (int)MIN(LEAST_REGISTERS + registers, MOST_REGISTERS);
            return CUDA_SUCCESS;
        }
        if (is(reader, ".maxntid") || is(reader, ".reqntid"))
            facts[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = next_product(reader);
        if (is(reader, ".shared") || is(reader, ".local") || is(reader, ".reg")) {
            int *total = is(reader, ".reg") ? NULL : &facts[is(reader, ".local") ? CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES : CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES];
            read_declaration(reader, &declared);
            if (total)
                *total = (int)(round_up((uint64_t)*total, declared.alignment) + declared.count * declared.element);
            else
                registers += declared.count * declared.element / 4;
        }
    } while (next(reader));
    return CUDA_ERROR_INVALID_PTX;
}

CUresult read_ptx(struct module *module, const char *text)
{
    struct reader reader = {.text = text};
    REQUIRE(strstr(text, ".version"), INVALID_IMAGE);
    while (next(&reader)) {
        if (is(&reader, ".entry")) {
            TRY(read_kernel(&reader, module));
        } else if (is(&reader, ".global") || is(&reader, ".const")) {
            read_variable(&reader, module);
        } else if (is(&reader, ".target") && next(&reader)) {
            module->target = atoi(reader.word + strcspn(reader.word, "0123456789"));
        }
        module->uses_heap |= is(&reader, "malloc");
    }
    return CUDA_SUCCESS;
}
