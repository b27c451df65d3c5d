/* Reading the table: the catalogue's signatures, the profile's resolver and the device. */
#pragma once
#include <stddef.h>
#include <string.h>

#include "layouts.h"

enum { MAX_ENTRIES = 8192 };

static inline uint64_t padded(uint64_t size)
{
    return (size + 7) & ~(uint64_t)7;
}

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
