/* One driver as the shim knows it: the catalogue's signatures, the profile's resolver and the device.
 * cuconform/build/table.py writes the file; every offset counts from its start. */
#pragma once
#include <stdint.h>
#include <string.h>

/* A call's frame is a list of words: six integer registers, four vector registers, then the stack. */
enum { FIRST_STACK_WORD = 10, UNKNOWN_WORDS = 26, MAX_WORDS = 64, NO_WORD = 0xff };
enum { MAX_ENTRIES = 8192, NO_ENTRY = 0xffff };

enum library { DRIVER, NVML, RUNTIME };
enum role { ROLE_IN = 1, ROLE_OUT, ROLE_INOUT, ROLE_TEXT, ROLE_IMAGE, ROLE_ARGUMENTS, ROLE_EXTRA };
enum special { PLAIN, RESOLVER, RESOLVER_V2, GIVES_FUNCTION, GIVES_KERNEL, GIVES_TABLE, COPY_2D, COPY_3D, COPY_ANY };

struct entry {
    uint32_t name, query_name, query_version; /* the query is one that makes the resolver give this entry */
    uint16_t family, plain;                   /* plain: the same function on the legacy stream */
    uint16_t first_pointee;
    uint8_t pointees, words, library, special, stream_word, exported;
    uint8_t is_simple; /* all its arguments are in registers, and point to small outputs if to anything */
    uint8_t capability, unused[6];
};

/* The memory behind one argument. Its length is `element` times the count, where there is one. */
struct pointee {
    uint8_t word, role, count_word, count_size, count_is_pointer, unused[3];
    uint32_t element;
};

enum { POINTER_NULL = -1, POINTER_UNTOUCHED = -2, POINTER_UNEXPORTED = -3, STATUS_UNTOUCHED = -1 };
struct answer {
    uint32_t from_version;
    int32_t code, pointer, status;
};

enum { FLAG_CLASSES = 5 };
struct resolver_name {
    uint32_t name;
    uint32_t first_answer[2 * FLAG_CLASSES + 1];
};

struct device {
    uint64_t total_memory, context_memory;
    uint32_t name, attribute_count, attributes; /* attributes: pairs of result code and value */
    uint32_t limit_count, limits, unused;       /* limits: 64-bit pairs likewise */
};

struct table {
    uint32_t api_version, version;
    uint32_t entry_count, entries, pointees; /* entries and names are sorted by name */
    uint32_t name_count, names, answers;
    struct device device;
};

static inline const void *table_at(const struct table *table, uint32_t offset)
{
    return (const char *)table + offset;
}

static inline const struct entry *table_entry(const struct table *table, unsigned id)
{
    return (const struct entry *)table_at(table, table->entries) + id;
}

static inline const char *table_name(const struct table *table, unsigned id)
{
    return table_at(table, table_entry(table, id)->name);
}

/* Finds a name among sorted items that start with one. Returns its index, or -1. */
static inline int table_search(const struct table *table, uint32_t items, uint32_t count, size_t size,
                               const char *name)
{
    for (uint32_t low = 0, high = count; low < high;) {
        uint32_t middle = (low + high) / 2;
        int order = strcmp(name, table_at(table, *(const uint32_t *)table_at(table, items + middle * size)));
        if (!order)
            return (int)middle;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return -1;
}

static inline unsigned table_find(const struct table *table, const char *name)
{
    int id = table_search(table, table->entries, table->entry_count, sizeof(struct entry), name);
    return id < 0 ? NO_ENTRY : (unsigned)id;
}

/* What the profiled driver's resolver answers. */
static inline struct answer table_resolve(const struct table *table, int v2, const char *name,
                                          uint32_t version, uint64_t flags)
{
    int found = table_search(table, table->names, table->name_count, sizeof(struct resolver_name), name);
    const struct resolver_name *rows = table_at(table, table->names);
    const struct answer *answers = table_at(table, table->answers);
    const uint32_t *row = rows[found < 0 ? 0 : found].first_answer; /* "" sorts first: any unknown name */
    row += (v2 ? FLAG_CLASSES : 0) + (flags < FLAG_CLASSES ? flags : FLAG_CLASSES - 1);
    for (uint32_t at = row[1]; at-- > row[0];)
        if (answers[at].from_version <= version)
            return answers[at];
    return (struct answer){0, 500, POINTER_UNTOUCHED, STATUS_UNTOUCHED};
}
