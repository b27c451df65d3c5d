/* Large mappings and files. If the user's limit refuses one, no answer that the program could get would be true, so
 * it ends here. cuconform/room.py looks for the command in what it printed. */
#pragma once
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static inline void end_if_over_limit(int resource, uint64_t size)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) || limit.rlim_cur == RLIM_INFINITY || size <= limit.rlim_cur)
        return;
    dprintf(STDERR_FILENO, "cuconform: the stand-in needs more than `ulimit -%c` allows\n", resource == RLIMIT_AS ? 'v' : 'f');
    _exit(2);
}

static inline void *map_large(void *where, uint64_t size, int protection, int flags, int file)
{
    const uint64_t impossible = 1ull << 46; /* with no limit either */
    void *memory = mmap(where, size, protection, flags, file, 0);
    if (memory == MAP_FAILED && errno == ENOMEM && size < impossible)
        end_if_over_limit(RLIMIT_AS, UINT64_MAX);
    return memory;
}
