/* Observing the real driver's export tables: each slot is wrapped in place, and nothing is imitated. */
#include "witness.h"

enum { MAX_TABLE_BYTES = 16384 };

/* Each table gets a lookup with its id for a name, its size in `flags` and slot 0; then one for each slot. */
void tables_observe(uintptr_t *slots, const unsigned char *id)
{
    char name[33] = {0};
    for (unsigned at = 0; at < 32; at++)
        name[at] = "0123456789abcdef"[id[at / 2] >> (at % 2 ? 0 : 4) & 15];
    uint64_t size = slots && slots[0] <= MAX_TABLE_BYTES ? slots[0] : 0; /* most start with their size */
    lookup_begin(ROUTE_SLOT, NO_ENTRY, name, NULL)->flags = size;

    /* The runtime checks the driver's integrity through this table, so it is left as it is. */
    struct object *driver = object_at((uintptr_t)slots);
    if (!strncmp(name, "d4082055", 8) || !driver || (uintptr_t)slots < driver->relro_start)
        return;
    for (unsigned slot = 1; slot < size / 8; slot++) {
        if (slots[slot] < driver->code_start || slots[slot] >= driver->code_end)
            continue;
        struct lookup_record *lookup = lookup_begin(ROUTE_SLOT, NO_ENTRY, name, NULL);
        lookup->flags = size;
        lookup->version = (int32_t)slot;
        struct binding binding = {.target = slots[slot], .lookup = lookup, .via = reference(lookup), .entry = NO_ENTRY,
                                  .route = ROUTE_SLOT, .kind = BINDING_ABOVE};
        patch_word(&slots[slot], binding_thunk(binding), driver);
    }
}
