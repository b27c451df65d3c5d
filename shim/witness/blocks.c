/* Which blocks of the hook's code run. Each that the trace lists gets a breakpoint, which its first hit removes.
 * The hit is in the trace at once, so it survives a kill. Its stores get breakpoints in the same way, for a call whose
 * points are wanted. */
#include <sys/mman.h>
#include <sys/stat.h>

#include "faults.h"

static struct armed {
    const struct object *object;
    uintptr_t base; /* at exit the loader has closed the object, and its code may still run */
    struct code_block *first, *end;
} armed[MOST_BLOCK_FILES];
static bool is_disarmed;

static bool open_code(uintptr_t start, uintptr_t end)
{
    return !mprotect((void *)(start & -page_size), end - (start & -page_size), PROT_READ | PROT_WRITE | PROT_EXEC);
}

static void put(const struct armed *file, const struct code_block *block, uint32_t code)
{
    char *address = (char *)file->base + block->offset;
    *(volatile breakpoint *)address = (breakpoint)code;
    __builtin___clear_cache(address, address + sizeof(breakpoint));
}

static void arm(const struct armed *file, bool of_stores)
{
    for (struct code_block *block = file->first; block < file->end; block++) {
        uintptr_t address = file->base + block->offset;
        if ((of_stores ? block->is_store : !block->has_run) && address >= file->object->code_start &&
            address < file->object->code_end && *(breakpoint *)address == (breakpoint)block->code)
            put(file, block, BREAKPOINT);
    }
}

void blocks_arm_stores(void)
{
    for (const struct armed *file = armed; file < armed + MOST_BLOCK_FILES && !is_disarmed; file++)
        if (file->object && file->object->map && open_code(file->object->code_start, file->object->code_end))
            arm(file, true);
}

void blocks_arm(const struct object *object)
{
    struct code_block *blocks = (struct code_block *)((char *)trace + trace->start) - trace->block_count, *end = blocks + trace->block_count;
    struct stat status;
    if (!trace->block_count || stat(object->map->l_name, &status) || object_dynamic(object, DT_FLAGS) & DF_TEXTREL)
        return;
    for (unsigned number = 0; number < MOST_BLOCK_FILES; number++) {
        struct armed file = {object, object->map->l_addr, blocks, blocks};
        while (file.end < end && file.end->file == number)
            file.end++;
        blocks = file.end;
        if (trace->block_files[number] != status.st_ino || file.first == file.end || !open_code(object->code_start, object->code_end))
            continue;
        armed[number] = file;
        arm(&file, false);
    }
}

bool blocks_are_armed(void)
{
    return own_side == SIDE_PROGRAM && trace->block_count;
}

/* Two threads may have come to one breakpoint, so it need not be there any more. */
bool blocks_take_hit(ucontext_t *context)
{
    uintptr_t *counter = (uintptr_t *)((char *)context + register_place(PC)), address = *counter - PAST_BREAKPOINT;
    for (const struct armed *file = armed; file < armed + MOST_BLOCK_FILES; file++) {
        if (!file->object || address < file->object->code_start || address >= file->object->code_end)
            continue;
        struct code_block *low = file->first, *high = file->end;
        uint32_t offset = (uint32_t)(address - file->base);
        while (high - low > 1)
            *(low[(high - low) / 2].offset <= offset ? &low : &high) = low + (high - low) / 2;
        if (low->offset != offset || !open_code(address, address + sizeof(breakpoint)))
            continue;
        low->has_run = true;
        put(file, low, low->code);
        *counter = address;
        if (low->is_store && !is_disarmed && trace->options & OPTION_POINTS) {
            sigprocmask(SIG_SETMASK, &context->uc_sigmask, NULL); /* or nothing could wake a paused thread */
            point_of_store(address, is_in_program_call());
        }
        return true;
    }
    return false;
}

/* For a process in which something else is about to take the signal. */
void blocks_disarm(void)
{
    is_disarmed = true;
    for (const struct armed *file = armed; file < armed + MOST_BLOCK_FILES; file++)
        if (file->object && file->object->map && open_code(file->object->code_start, file->object->code_end))
            for (const struct code_block *block = file->first; block < file->end; block++)
                if (*(breakpoint *)(file->base + block->offset) == BREAKPOINT)
                    put(file, block, block->code);
}
