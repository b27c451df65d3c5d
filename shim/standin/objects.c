/* Handles and the device's memory count. A handle is never reused, and never followed unless it is live. */
#include <sys/mman.h>

#include "standin.h"

enum { MAX_OBJECTS = 1 << 20 };

struct cuconform_link *cuconform_link;
struct object *live[EXECUTABLE + 1];
uint64_t used_memory;
static struct object *objects;
static size_t made;

char *reserve_bytes(uint64_t size)
{
    char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return bytes == MAP_FAILED ? NULL : bytes;
}

struct object *create(enum kind kind, struct object *owner)
{
    if (!objects)
        objects = (struct object *)reserve_bytes(MAX_OBJECTS * sizeof *objects);
    if (!objects || made == MAX_OBJECTS)
        abort();
    struct object *object = &objects[made++];
    object->kind = kind;
    object->owner = owner;
    object->next = live[kind];
    if (object->next)
        object->next->previous = object;
    return live[kind] = object;
}

struct object *find(const void *handle, enum kind kind)
{
    uintptr_t offset = (uintptr_t)handle - (uintptr_t)objects;
    bool exists = offset < made * sizeof *objects && offset % sizeof *objects == 0;
    return exists && ((const struct object *)handle)->kind == kind ? (struct object *)handle : NULL;
}

CUresult charge(struct object *object, uint64_t bytes)
{
    REQUIRE(bytes <= device_facts()->total_memory - used_memory, OUT_OF_MEMORY);
    used_memory += bytes;
    object->charged += bytes;
    return CUDA_SUCCESS;
}

void destroy_owned(struct object *owner)
{
    for (struct object *object = owner + 1; object < objects + made; object++)
        if (object->owner == owner && object->kind != DEAD)
            destroy(object);
}

void destroy(struct object *object)
{
    if (object->kind == MEMORY && object->memory.kind != REGISTERED && object->memory.bytes) {
        munmap(object->memory.bytes, object->memory.size);
        if (object->memory.address != (uintptr_t)object->memory.bytes)
            munmap((void *)object->memory.address, object->memory.size);
    } else if (object->kind == ARRAY && object->array.bytes) {
        munmap(object->array.bytes, object->charged);
    } else if (object->kind == FUNCTION || object->kind == VARIABLE || object->kind == REFERENCE) {
        free(object->symbol.name);
        free(object->symbol.layout);
    } else if (object->kind == CTX || object->kind == MODULE || object->kind == MIPMAP) {
        destroy_owned(object);
    }
    used_memory -= object->charged;
    *(object->previous ? &object->previous->next : &live[object->kind]) = object->next;
    if (object->next)
        object->next->previous = object->previous;
    object->kind = DEAD;
}
