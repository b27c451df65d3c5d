/* What the player asks of the witness, behind the hook's back. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "player.h"
#include "witness_link.h"

extern struct cuconform_link *cuconform_link;

void note_measuring(void)
{
    cuconform_link->mark(MARK_NEED, "", NEED_MEASURE);
}

void note_progress(void)
{
    cuconform_link->mark(MARK_FACT, "it sleeps", 0);
}

void note_exit(pid_t process)
{
    cuconform_link->mark(MARK_KILLED, "", process);
}

void note_skip(const char *why)
{
    cuconform_link->mark(MARK_SKIP, why, 0);
}

/* A hook may keep the context in another process. Then only the node's ledger can tell, and only for a single card. */
bool read_device(uint64_t *used, uint64_t *available)
{
    struct room room = cuconform_link->device_room();
    if (!room.total && cuconform_link->options & OPTION_STANDIN) {
        room.total = (uint64_t)cuconform_link->standin_count("only_card_total");
        room.available = room.total - (uint64_t)cuconform_link->standin_count("only_card_used");
    }
    *used = room.total - room.available, *available = room.available;
    return room.total;
}

void hold_call(const char *entry, unsigned turn)
{
    struct trap *trap = cuconform_link->trap;
    trap->entry = turn ? NO_ENTRY : table_find(cuconform_link->table, entry);
    trap->pid = (uint32_t)getpid();
    trap->skipped = turn ? (int32_t)turn - 1 : 0, trap->times = 1, trap->seen = trap->sprung = 0;
    trap->mode = turn ? TRAP_HOLD_AFTER : TRAP_HOLD_BEFORE;
}

int player_pause(unsigned point)
{
    struct trap *trap = cuconform_link->trap;
    trap->pid = (uint32_t)syscall(SYS_gettid);
    trap->skipped = (int32_t)point - 1, trap->times = 1, trap->seen = trap->sprung = 0;
    trap->mode = TRAP_PAUSE;
    return 0;
}

int player_fail_own(const char *entry, unsigned skipped, unsigned times)
{
    struct trap *trap = cuconform_link->trap;
    trap->entry = table_find(cuconform_link->table, entry);
    trap->skipped = (int32_t)skipped, trap->times = (int32_t)times, trap->seen = trap->sprung = 0;
    trap->mode = TRAP_FAIL_OWN;
    return 0;
}

/* Takes all of the first device's free memory as another tenant would, or gives that back. */
int player_fill_card(int is_to_be_full)
{
    cuconform_link->standin_count(is_to_be_full ? "fill_first_device" : "empty_first_device");
    return 0;
}

bool is_hooked(void)
{
    return getenv("CUCONFORM_HOOKED");
}

void delay_own_calls(unsigned milliseconds)
{
    cuconform_link->arm->delay = milliseconds;
}

bool is_held(void)
{
    return cuconform_link->trap->mode && cuconform_link->trap->sprung;
}

void release_call(void)
{
    if (cuconform_link->trap->mode != TRAP_FAIL_OWN && cuconform_link->trap->mode != TRAP_FAIL_SYSTEM)
        cuconform_link->trap->mode = TRAP_OFF;
}
