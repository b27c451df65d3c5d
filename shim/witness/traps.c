/* Holding a call below the hook, or failing one that the hook makes for itself. */
#include <unistd.h>

#include "witness.h"

/* Whether the program's outermost call on this thread is of this family. */
static bool is_forwarded(const struct entry *entry, uint32_t open_call)
{
    const struct call_record *call = NULL;
    for (uint32_t at = open_call; at; at = call->parent)
        call = (const struct call_record *)((const uint64_t *)trace + at);
    return call && !(call->head.flags & CALL_BELOW) && call->head.entry != NO_ENTRY &&
           table_entry(table, call->head.entry)->family == entry->family;
}

static bool is_meant(const struct trap *trap, const struct entry *entry, uint32_t open_call)
{
    if (trap->mode > TRAP_FAIL_OWN)
        return false;
    if (trap->entry == NO_ENTRY)
        return trap->pid == (uint32_t)getpid();
    const struct entry *meant = table_entry(table, trap->entry);
    if (trap->mode == TRAP_FAIL_OWN)
        return meant->family == entry->family && !is_forwarded(entry, open_call);
    return meant->library == entry->library && meant->capability == entry->capability;
}

/* Counts one more of the calls that the trap is meant for. */
bool trap_is_due(void)
{
    int64_t turn = (int64_t)trace->trap.seen++ - trace->trap.skipped;
    return turn >= 0 && turn < trace->trap.times;
}

enum trap_mode trap_for(const struct entry *entry, uint32_t open_call)
{
    return is_meant(&trace->trap, entry, open_call) && trap_is_due() ? trace->trap.mode : TRAP_OFF;
}

void trap_hold(void)
{
    trace->trap.sprung = 1;
    while (trace->trap.mode && trace->trap.sprung)
        nap(1000);
}
