/* Advice and prefetching for managed memory, from the headers alone: no GPU's answers are kept for it.
 * Its bytes stay on the host. Pages that were prefetched to a device take its memory, as far as it has any left. */
#include "../work/work.h"

enum { PAGE = 4096, ON_HOST = -1, NOWHERE_YET = -2, ATTACH_SINGLE = 4, ON_NUMA_NODE = MAX_CARDS };

/* Neighbouring pages that are alike. A place is a device, ON_HOST or ON_NUMA_NODE, less NOWHERE_YET, so that a new page has none. */
struct stretch {
    uint64_t start, size;
    unsigned char read_mostly, preferred, prefetched;
    unsigned short accessed_by;
    struct stretch *next;
};

struct advice {
    uint64_t resident[MAX_CARDS];
    struct stretch first;
};

static void release_advice(struct memory *memory)
{
    for (int device = 0; device < device_count; device++)
        give_memory(device, memory->advice->resident[device]);
    for (struct stretch *each = memory->advice->first.next, *next; each; each = next)
        next = each->next, free(each);
    free(memory->advice);
}

/* The stretch that starts at this offset, which is made by splitting one if need be. Null at the end. */
static struct stretch *stretch_from(struct stretch *each, uint64_t offset)
{
    while (each && each->start + each->size <= offset)
        each = each->next;
    if (!each || each->start == offset)
        return each;
    struct stretch *rest = zeroed(sizeof *rest);
    *rest = *each;
    rest->start = offset;
    rest->size -= each->size = offset - each->start;
    return each->next = rest;
}

struct pages {
    struct advice *advice;
    struct stretch *first, *end;
};

static CUresult find_pages(struct pages *pages, CUdeviceptr address, size_t size)
{
    struct memory *memory = memory_at(address);
    if (!memory && address) /* some machines take advice on pageable memory too */
        return UNMODELLED;
    REQUIRE(memory && memory->kind == MANAGED && size && is_reachable(address, size, false), INVALID_VALUE);
    if (!memory->advice) {
        memory->advice = zeroed(sizeof(struct advice));
        memory->advice->first.size = round_up(memory->size, PAGE);
        memory->release = release_advice;
    }
    uint64_t offset = address - memory->address;
    struct stretch *first = stretch_from(&memory->advice->first, offset / PAGE * PAGE);
    ANSWER(pages, ((struct pages){memory->advice, first, stretch_from(first, round_up(offset + size, PAGE))}));
}

static CUresult place_at(unsigned char *place, CUmemLocation location)
{
    int device = ON_HOST;
    if (location.type != CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT)
        TRY(device_at(&device, location));
    ANSWER(place, (unsigned char)((location.type >= CU_MEM_LOCATION_TYPE_HOST_NUMA ? ON_NUMA_NODE : device) - NOWHERE_YET));
}

static CUmemLocation location_given(CUdevice device)
{
    return (CUmemLocation){.type = device == ON_HOST ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE, .id = device};
}

static CUmemLocation location_of(int place)
{
    return place == ON_NUMA_NODE ? (CUmemLocation){.type = CU_MEM_LOCATION_TYPE_HOST_NUMA} : location_given(place);
}

MODEL(cuMemAdvise_v2)(CUdeviceptr address, size_t size, CUmem_advise advice, CUmemLocation location)
{
    struct pages pages;
    unsigned char place = 0;
    ENTER(INIT);
    TRY(find_pages(&pages, address, size));
    REQUIRE(advice >= CU_MEM_ADVISE_SET_READ_MOSTLY && advice <= CU_MEM_ADVISE_UNSET_ACCESSED_BY, INVALID_VALUE);
    if (advice == CU_MEM_ADVISE_SET_PREFERRED_LOCATION || advice >= CU_MEM_ADVISE_SET_ACCESSED_BY)
        TRY(place_at(&place, location));
    REQUIRE(advice < CU_MEM_ADVISE_SET_ACCESSED_BY || place != ON_NUMA_NODE - NOWHERE_YET, INVALID_VALUE);
    for (struct stretch *page = pages.first; page != pages.end; page = page->next) {
        if (advice <= CU_MEM_ADVISE_UNSET_READ_MOSTLY)
            page->read_mostly = advice == CU_MEM_ADVISE_SET_READ_MOSTLY;
        else if (advice <= CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION)
            page->preferred = place;
        else
            page->accessed_by = (page->accessed_by & ~(1 << place)) | (advice == CU_MEM_ADVISE_SET_ACCESSED_BY) << place;
    }
    return CUDA_SUCCESS;
}

MODEL(cuMemAdvise)(CUdeviceptr address, size_t size, CUmem_advise advice, CUdevice device)
{
    return standin_cuMemAdvise_v2(address, size, advice, location_given(device));
}

/* A place of 0 discards the pages. */
static CUresult migrate(CUdeviceptr address, size_t size, unsigned char place, CUstream handle)
{
    struct pages pages;
    struct stream *stream;
    int64_t change[ON_NUMA_NODE - NOWHERE_YET + 1] = {0};
    TRY(find_pages(&pages, address, size));
    TRY(open_stream(&stream, handle));
    TRY(refuse_capture(stream));
    for (struct stretch *page = pages.first; page != pages.end; page = page->next) {
        change[page->prefetched] -= (int64_t)page->size;
        change[page->prefetched = place] += (int64_t)page->size;
    }
    for (int device = 0; device < device_count; device++) {
        int64_t bytes = change[device - NOWHERE_YET];
        uint64_t *resident = &pages.advice->resident[device];
        uint64_t moved = bytes < 0 ? MIN((uint64_t)-bytes, *resident) : MIN((uint64_t)bytes, free_memory(device));
        if (bytes < 0)
            give_memory(device, moved), *resident -= moved;
        else if (!take_memory(device, moved))
            *resident += moved;
    }
    return CUDA_SUCCESS;
}

MODEL(cuMemPrefetchAsync_v2)(CUdeviceptr address, size_t size, CUmemLocation location, unsigned flags, CUstream stream)
{
    unsigned char place;
    ENTER(INIT);
    REQUIRE(!flags, INVALID_VALUE);
    TRY(place_at(&place, location));
    return migrate(address, size, place, stream);
}

MODEL(cuMemPrefetchAsync)(CUdeviceptr address, size_t size, CUdevice device, CUstream stream)
{
    return standin_cuMemPrefetchAsync_v2(address, size, location_given(device), 0, stream);
}

MODEL(cuMemPrefetchBatchAsync)(CUdeviceptr *addresses, size_t *sizes, size_t count, CUmemLocation *locations, size_t *starts,
                               size_t location_count, unsigned long long flags, CUstream stream)
{
    ENTER(INIT);
    REQUIRE(addresses && sizes && count && !flags && (uintptr_t)stream > LEGACY, INVALID_VALUE);
    REQUIRE(locations && starts && location_count && location_count <= count && !starts[0], INVALID_VALUE);
    for (size_t index = 0, location = 0; index < count; index++) {
        location += location + 1 < location_count && starts[location + 1] == index;
        TRY(standin_cuMemPrefetchAsync_v2(addresses[index], sizes[index], locations[location], 0, stream));
    }
    return CUDA_SUCCESS;
}
SAME_AS(cuMemDiscardAndPrefetchBatchAsync, cuMemPrefetchBatchAsync); /* discarded bytes may be anything, so they stay */

MODEL(cuMemDiscardBatchAsync)(CUdeviceptr *addresses, size_t *sizes, size_t count, unsigned long long flags, CUstream stream)
{
    ENTER(INIT);
    REQUIRE(addresses && sizes && count && !flags && (uintptr_t)stream > LEGACY, INVALID_VALUE);
    for (size_t index = 0; index < count; index++)
        TRY(migrate(addresses[index], sizes[index], 0, stream));
    return CUDA_SUCCESS;
}

/* An attribute has a value only if all the pages agree. */
MODEL(cuMemRangeGetAttribute)(void *data, size_t room, CUmem_range_attribute attribute, CUdeviceptr address, size_t size)
{
    struct pages pages;
    ENTER(INIT);
    TRY(find_pages(&pages, address, size));
    REQUIRE(data && room && room % 4 == 0 && (room == 4 || attribute == CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY), INVALID_VALUE);
    struct stretch all = *pages.first;
    for (const struct stretch *page = pages.first; page != pages.end; page = page->next) {
        all.read_mostly &= page->read_mostly, all.accessed_by &= page->accessed_by;
        all.preferred *= all.preferred == page->preferred, all.prefetched *= all.prefetched == page->prefetched;
    }
    int *values = data, preferred = all.preferred + NOWHERE_YET, prefetched = all.prefetched + NOWHERE_YET;
    switch (attribute) {
    case CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY: ANSWER(values, all.read_mostly);
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION: ANSWER(values, preferred == ON_NUMA_NODE ? ON_HOST : preferred);
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION: ANSWER(values, prefetched == ON_NUMA_NODE ? ON_HOST : prefetched);
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID: ANSWER(values, location_of(preferred).id);
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID: ANSWER(values, location_of(prefetched).id);
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE: ANSWER(values, all.preferred ? (int)location_of(preferred).type : 0);
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE: ANSWER(values, all.prefetched ? (int)location_of(prefetched).type : 0);
    case CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY:
        for (size_t index = 0; index < room / 4; index++, all.accessed_by &= all.accessed_by - 1)
            values[index] = (all.accessed_by ? __builtin_ctz(all.accessed_by) : 0) + NOWHERE_YET;
        return CUDA_SUCCESS;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
}

MODEL(cuMemRangeGetAttributes)(void **data, size_t *rooms, CUmem_range_attribute *attributes, size_t count, CUdeviceptr address, size_t size)
{
    ENTER(INIT);
    REQUIRE(data && rooms && attributes && count, INVALID_VALUE);
    for (size_t index = 0; index < count; index++)
        TRY(standin_cuMemRangeGetAttribute(data[index], rooms[index], attributes[index], address, size));
    return CUDA_SUCCESS;
}

/* On a device that shares managed memory with the host at all times, attaching it changes nothing. */
MODEL(cuStreamAttachMemAsync)(CUstream handle, CUdeviceptr address, size_t size, unsigned flags)
{
    struct stream *stream;
    ENTER(INIT);
    TRY(open_stream(&stream, handle));
    const struct memory *memory = memory_at(address);
    REQUIRE(memory && memory->kind == MANAGED && (!size || size == memory->size), INVALID_VALUE);
    REQUIRE(flags == 1 || flags == 2 || (flags == ATTACH_SINGLE && (uintptr_t)handle > LEGACY), INVALID_VALUE);
    return refuse_capture(stream);
}
