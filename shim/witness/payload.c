/* What a recording needs in order to run again on a GPU: whole code images, and the host side of copies. */
#include "cuda_api.h"
#include "witness.h"

enum { FATBIN_WRAPPER = 0x466243b1 };
static const uint32_t FATBIN = 0xba55ed50;

/* The size of a fatbin, cubin or PTX text. The runtime's wrapper around a fatbin is stepped through. */
uint64_t image_size(const void **image)
{
    if (*(const uint32_t *)*image == FATBIN_WRAPPER)
        *image = ((const void *const *)*image)[1];
    if (*(const uint32_t *)*image == FATBIN)
        return ((const uint16_t *)*image)[3] + ((const uint64_t *)*image)[1];
    if (memcmp(*image, ELFMAG, SELFMAG))
        return strlen(*image) + 1;
    const Elf64_Ehdr *elf = *image;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)((const char *)elf + elf->e_shoff);
    uint64_t size = elf->e_shoff + (uint64_t)elf->e_shnum * elf->e_shentsize;
    uint64_t programs = elf->e_phoff + (uint64_t)elf->e_phnum * elf->e_phentsize;
    size = programs > size ? programs : size;
    for (unsigned index = 0; index < elf->e_shnum; index++)
        if (sections[index].sh_type == SHT_PROGBITS && sections[index].sh_offset + sections[index].sh_size > size)
            size = sections[index].sh_offset + sections[index].sh_size;
    return size;
}

static const void *on_host(CUmemorytype type, const void *host, CUdeviceptr unified)
{
    if (type != CU_MEMORYTYPE_UNIFIED)
        return type == CU_MEMORYTYPE_HOST ? host : NULL;
    __typeof__(&cuPointerGetAttribute) attribute = function_named("cuPointerGetAttribute");
    unsigned found = 0;
    bool is_host = attribute(&found, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, unified) || found == CU_MEMORYTYPE_HOST;
    return is_host ? (const void *)unified : NULL;
}

static void add(struct capture *plan, unsigned word, enum role role, const void *host, uint64_t length)
{
    if (host && length)
        capture_add(plan, (struct piece){(uint8_t)word, PART_HOST_DATA, role, host, length, NULL});
}

#define HOST(copy, side) on_host(copy->side##MemoryType, copy->side##Host, copy->side##Device)
#define SPAN(copy, side, rows_before) \
    ((rows_before + copy->side##Y + copy->Height - 1) * copy->side##Pitch + copy->side##XInBytes + copy->WidthInBytes)
#define SLICES(copy, side) (copy->side##Z + copy->Depth - 1) * copy->side##Height

static CUstream stream_of(const struct entry *entry, const uint64_t *words)
{
    bool per_thread = table_entry(table, entry->plain) != entry;
    return (CUstream)(words[entry->stream_word] ? words[entry->stream_word] : per_thread ? 2 : 0);
}

static bool is_queued_copy(const struct entry *entry)
{
    return entry->is_copy && entry->stream_word != NO_WORD;
}

static bool is_captured(const struct entry *entry, const uint64_t *words)
{
    __typeof__(&cuStreamIsCapturing) is_capturing = function_named("cuStreamIsCapturing");
    CUstreamCaptureStatus status;
    return is_capturing(stream_of(entry, words), &status) || status != CU_STREAM_CAPTURE_STATUS_NONE;
}

/* A captured copy reads its source at each launch of the graph, and has written nothing yet. */
static void put_off(struct capture *plan, const struct entry *entry)
{
    bool has_descriptor = entry->special == COPY_2D || entry->special == COPY_3D;
    for (const struct piece *piece = plan->input; piece < plan->input + plan->inputs; piece++)
        if (piece->part == PART_HOST_DATA || !has_descriptor)
            sources_add(piece->address, piece->length);
    plan->outputs = 0;
    plan->output_size = 0;
}

void payload_plan(struct capture *plan, const struct entry *entry, const uint64_t *words)
{
    const CUDA_MEMCPY2D *flat = (const CUDA_MEMCPY2D *)words[0];
    const CUDA_MEMCPY3D *deep = (const CUDA_MEMCPY3D *)words[0];
    if (entry->special == COPY_ANY) {
        add(plan, 1, ROLE_IN, on_host(CU_MEMORYTYPE_UNIFIED, NULL, words[1]), words[2]);
        add(plan, 0, ROLE_OUT, on_host(CU_MEMORYTYPE_UNIFIED, NULL, words[0]), words[2]);
    } else if (entry->special == COPY_2D && flat && flat->Height) {
        add(plan, 0, ROLE_IN, HOST(flat, src), SPAN(flat, src, 0));
        add(plan, 0, ROLE_OUT, HOST(flat, dst), SPAN(flat, dst, 0));
    } else if (entry->special == COPY_3D && deep && deep->Height && deep->Depth) {
        add(plan, 0, ROLE_IN, HOST(deep, src), SPAN(deep, src, SLICES(deep, src)));
        add(plan, 0, ROLE_OUT, HOST(deep, dst), SPAN(deep, dst, SLICES(deep, dst)));
    } else if (entry->special == GRAPH_LAUNCH) {
        sources_write();
    }
    if (is_queued_copy(entry) && is_captured(entry, words))
        put_off(plan, entry);
}

/* An asynchronous copy's data can be written down only once it has arrived. */
void payload_settle(const struct entry *entry, const uint64_t *words)
{
    __typeof__(&cuStreamSynchronize) synchronize = function_named("cuStreamSynchronize");
    if (is_queued_copy(entry) && !is_captured(entry, words))
        synchronize(stream_of(entry, words));
}
