/* The stand-in shares the program's heap. It counts its own part, so that a probe can see the hook's. */
#include <malloc.h>

#include "../standin.h"

static _Atomic int64_t taken;

static int64_t size_of(void *memory)
{
    return memory ? (int64_t)(malloc_usable_size(memory) + sizeof(size_t)) : 0;
}

static void *counted(void *memory)
{
    if (!memory)
        abort();
    taken += size_of(memory);
    return memory;
}

void *zeroed(size_t size)
{
    return counted(calloc(1, size + !size));
}

void *resized(void *memory, size_t size)
{
    taken -= size_of(memory);
    return counted(realloc(memory, size));
}

void counted_free(void *memory)
{
    taken -= size_of(memory);
    (free)(memory);
}

EXPORT int64_t heap_taken(void)
{
    return taken;
}
