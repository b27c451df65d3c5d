/* Physical memory: its bytes, what it takes of a card, and how it is shared with other processes. */
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memory.h"
#include "room.h"

enum { PAGE = 4096 };

struct block {
    struct list extents, *blocks;
    char *addresses;
    int device;
};

CUresult new_store(struct store **store, int device, uint64_t size, uint64_t charged)
{
    REQUIRE(size <= LARGEST_SIZE, OUT_OF_MEMORY);
    TRY(take_memory(device, charged));
    *store = copy_of(&(struct store){.references = 1, .device = device, .size = size, .charged = charged}, sizeof **store);
    return CUDA_SUCCESS;
}

void drop_store(struct store *store)
{
    if (!store || --store->references)
        return;
    if (store->bytes && !store->is_lent)
        munmap(store->bytes, store->size);
    if (store->shared && !store->is_imported)
        leave_shared(store->shared, store->device, store->charged);
    else
        give_memory(store->device, store->charged);
    free(store->written);
    free(store);
}

char *store_bytes(struct store *store, uint64_t offset, uint64_t length, bool writing)
{
    if (!store->bytes && (store->bytes = map_large(NULL, store->size, PROT_READ | PROT_WRITE, UNCOUNTED, -1)) == MAP_FAILED) {
        perror("cuconform: the stand-in cannot map a device's memory");
        abort();
    }
    if (writing && length) {
        store->written = store->written ?: zeroed(store->size / GRANULE + 1);
        memset(store->written + offset / GRANULE, true, (offset + length - 1) / GRANULE - offset / GRANULE + 1);
    }
    return store->bytes + offset;
}

static char *map_and_close(int file, uint64_t size)
{
    char *bytes = map_large(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file);
    close(file);
    if (bytes == MAP_FAILED)
        return NULL;
    madvise(bytes, size, MADV_DONTFORK); /* under an emulator, a forked child keeps them too */
    return bytes;
}

/* Moves the bytes into a file that others can map. */
CUresult export_store(struct store *store, const void *properties, size_t length)
{
    static const char zeroes[PAGE];
    if (store->shared)
        return CUDA_SUCCESS;
    uint64_t charged = store->charged ? store->charged : round_up(store->size, ALIGNMENT);
    char *bytes = map_and_close(share_file(store->device, store->size, charged, properties, length, &store->shared), store->size);
    REQUIRE(bytes, OPERATING_SYSTEM);
    for (uint64_t at = 0, part; store->written && at < store->size; at += part) {
        part = MIN(store->written[at / GRANULE] ? PAGE : GRANULE, store->size - at);
        if (store->written[at / GRANULE] && memcmp(store->bytes + at, zeroes, part))
            memcpy(bytes + at, store->bytes + at, part);
    }
    if (store->bytes)
        munmap(store->bytes, store->size);
    store->bytes = bytes;
    return CUDA_SUCCESS;
}

CUresult import_store(struct store **store, uint64_t inode)
{
    struct shared *shared = shared_with_inode(inode);
    int device = shared && shared->card == MAX_CARDS ? NO_DEVICE : 0;
    REQUIRE(shared, INVALID_VALUE);
    while (device != NO_DEVICE && device < device_count && card_of[device] != shared->card)
        device++;
    REQUIRE(device < device_count, INVALID_DEVICE);
    char *bytes = map_and_close(open_shared(shared), shared->size);
    REQUIRE(bytes, OPERATING_SYSTEM);
    *store = copy_of(&(struct store){.references = 1, .device = device, .size = shared->size, .bytes = bytes,
                                     .is_imported = true, .shared = shared}, sizeof **store);
    return CUDA_SUCCESS;
}

CUresult inode_behind(uint64_t *inode, int descriptor)
{
    struct stat status;
    REQUIRE(!fstat(descriptor, &status), OPERATING_SYSTEM);
    ANSWER(inode, status.st_ino);
}

/* The start of the smallest gap that is large enough, or `end`. `gap` must be larger than that gap beforehand. */
uint64_t best_gap(struct list extents, uint64_t size, uint64_t end, size_t *index, uint64_t *gap)
{
    uint64_t best = end, start = 0;
    for (size_t at = 0; at <= extents.count; at++) {
        const struct extent *next = at < extents.count ? extents.items[at] : &(struct extent){.start = end};
        if (next->start - start >= size && next->start - start < *gap)
            best = start, *gap = next->start - start, *index = at;
        start = next->start + next->size;
    }
    return best;
}

CUresult place(struct extent *extent, struct context *context, enum use use, uint64_t size, uint64_t *address)
{
    struct list *blocks = &whole(context)->blocks[use];
    uint64_t gap = UINT64_MAX;
    size_t index = 0;
    *extent = (struct extent){.size = round_up(size, ALIGNMENT)};
    EACH(block, block, *blocks) {
        uint64_t start = best_gap(block->extents, extent->size, GRANULE, &index, &gap);
        if (start < GRANULE)
            extent->start = start, extent->block = block;
    }
    if (!extent->block) {
        TRY(take_memory(context->device, GRANULE));
        struct block block = {.blocks = blocks, .addresses = reserve_addresses(0, GRANULE, GRANULE), .device = context->device};
        list_add(blocks, extent->block = copy_of(&block, sizeof block));
    }
    list_insert(&extent->block->extents, index, extent);
    GIVE(address, (uintptr_t)extent->block->addresses + extent->start);
    return CUDA_SUCCESS;
}

void unplace(struct extent *extent)
{
    struct block *block = extent->block;
    extent->block = NULL;
    if (!block || (list_remove(&block->extents, extent), block->extents.count))
        return;
    list_remove(block->blocks, block);
    give_memory(block->device, GRANULE);
    release_addresses((uintptr_t)block->addresses, GRANULE);
    list_clear(&block->extents);
    free(block);
}
