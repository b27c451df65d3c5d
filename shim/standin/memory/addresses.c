/* Addresses that the host cannot read, as a device's. They come from a region of their own, so which of them is given out
 * again depends on the driver's calls alone, and not on when a thread got its stack or its heap. */
#include <sys/mman.h>
#include <unistd.h>

#include "memory.h"
#include "room.h"

static const uint64_t REGION = 0x30008a000000, REGION_SIZE = (uint64_t)16 << 40;
static struct list taken; /* extents of the region, in order */

static size_t first_from(uint64_t start)
{
    size_t index = 0;
    while (index < taken.count && ((struct extent *)taken.items[index])->start < start)
        index++;
    return index;
}

static char *reserve_at(uint64_t address, uint64_t size)
{
    char *start = map_large((void *)address, size, PROT_NONE, UNCOUNTED, -1);
    if (start != (char *)address) {
        if (start != MAP_FAILED)
            munmap(start, size);
        return NULL;
    }
    struct extent extent = {.start = address - REGION, .size = round_up(size, GRANULE)};
    if (extent.start < REGION_SIZE && extent.size <= REGION_SIZE - extent.start)
        list_insert(&taken, first_from(extent.start), copy_of(&extent, sizeof extent));
    return start;
}

/* For a rare alignment, and for a system whose addresses end below the region. */
static char *reserve_anywhere(uint64_t size, uint64_t alignment)
{
    char *start = map_large(NULL, size + alignment, PROT_NONE, UNCOUNTED, -1);
    if (start == MAP_FAILED)
        return NULL;
    uint64_t before = -(uintptr_t)start % alignment;
    munmap(start, before);
    munmap(start + before + size, alignment - before);
    return start + before;
}

/* It gives those that are wanted, if they are free. The alignment is at least a granule. */
char *reserve_addresses(uint64_t wanted, uint64_t size, uint64_t alignment)
{
    size = round_up(size, (uint64_t)getpagesize());
    char *start = wanted ? reserve_at(wanted, size) : NULL;
    uint64_t gap = best_gap(taken, round_up(size, GRANULE), REGION_SIZE, &(size_t){0}, &(uint64_t){UINT64_MAX});
    if (!start && gap < REGION_SIZE && (REGION + gap) % alignment == 0)
        start = reserve_at(REGION + gap, size);
    return start ?: reserve_anywhere(size, alignment);
}

void release_addresses(uint64_t address, uint64_t size)
{
    size_t index = first_from(address - REGION);
    struct extent *extent = index < taken.count ? taken.items[index] : NULL;
    munmap((void *)address, size);
    if (extent && extent->start == address - REGION) {
        list_remove(&taken, extent);
        free(extent);
    }
}
