/* The memory that made-up pointers point to. Every process has it at one address, since a hook may pass such a
 * pointer to its daemon. */
#include <sys/mman.h>

#include "room.h"
#include "witness.h"

#ifndef MAP_FIXED_NOREPLACE
#define MAP_FIXED_NOREPLACE 0x100000
#endif
enum { LEAST_ZEROES = 16 << 20 };

static bool map_at(uintptr_t address, uint64_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    void *memory = map_large((void *)address, size, PROT_READ | PROT_WRITE, flags, -1);
    if (memory != MAP_FAILED && memory != (void *)address) /* an old kernel takes the address for a hint */
        munmap(memory, size);
    return memory == (void *)address;
}

/* Not to be called as the process loads: a sanitizer's runtime refuses to start if it finds this range taken. */
void zeroes_map(void)
{
    static _Atomic bool tried;
    if (!(trace->options & OPTION_STANDIN) || atomic_exchange(&tried, true))
        return;
    if (map_at(MADE_UP_TEXT, page_size))
        strcpy((char *)MADE_UP_TEXT, "made up");
    if (!map_at(ZEROES, ZEROES_SIZE))
        map_at(ZEROES, LEAST_ZEROES);
}
