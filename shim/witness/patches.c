/* A hook may overwrite a function's code at any time. Its address is then the hook's, also for those who looked it
 * up before. A lookup stays the hook's if the patch is taken off again; each call says where it went itself. */
#include "witness.h"

enum { MAX_WATCHED = 1 << 20 };

struct stub stubs[MAX_ENTRIES];

/* For each entry point, a list of the lookups that gave its address and still name the driver as the owner. */
static struct {
    uint32_t lookup, next;
} watched[MAX_WATCHED];
static _Atomic uint32_t watched_count, first_watched[MAX_ENTRIES];

void patches_expect(unsigned entry, const void *code)
{
    stubs[entry] = (struct stub){code, stub_sum(code)};
}

static void give_to_hook(struct lookup_record *lookup)
{
    lookup->owner = OWNER_HOOK;
    lookup->given = NO_ENTRY;
}

void patches_watch(struct lookup_record *lookup)
{
    unsigned entry = lookup->given;
    if (is_patched(entry)) {
        give_to_hook(lookup);
    } else if (!trace->problems && watched_count < MAX_WATCHED / 2) { /* the other half is room for a race */
        uint32_t number = ++watched_count;
        watched[number].lookup = reference(lookup);
        watched[number].next = first_watched[entry];
        while (!atomic_compare_exchange_weak(&first_watched[entry], &watched[number].next, number))
            continue;
    }
}

void patches_notice(unsigned entry)
{
    if (!first_watched[entry] || !is_patched(entry))
        return;
    for (uint32_t number = atomic_exchange(&first_watched[entry], 0); number; number = watched[number].next)
        give_to_hook((struct lookup_record *)((uint64_t *)trace + watched[number].lookup));
}

void patches_notice_all(void)
{
    for (unsigned entry = 0; entry < table->entry_count; entry++)
        patches_notice(entry);
}
