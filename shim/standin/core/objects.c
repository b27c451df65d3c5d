/* Lists, and the objects behind handles. A handle is followed only while it is live. */
#define entry search_entry /* the table has a struct of that name */
#include <search.h>
#undef entry

#include "../standin.h"

/* Any other object's memory is kept for this many more deaths, so that a stale handle is refused rather than mistaken. */
enum { QUARANTINE = 4096 };

struct list live[KIND_COUNT];
static void *handles;

void *copy_of(const void *bytes, size_t size)
{
    return bytes && size ? memcpy(zeroed(size), bytes, size) : NULL;
}

void list_insert(struct list *list, size_t index, void *item)
{
    if (!(list->count & (list->count - 1)))
        list->items = resized(list->items, (2 * list->count + 1) * sizeof item);
    memmove(list->items + index + 1, list->items + index, (list->count++ - index) * sizeof item);
    list->items[index] = item;
}

void list_add(struct list *list, void *item)
{
    list_insert(list, list->count, item);
}

size_t list_index(struct list list, const void *item)
{
    for (size_t index = list.count; index-- > 0;)
        if (list.items[index] == item)
            return index;
    return list.count;
}

bool list_remove(struct list *list, const void *item)
{
    size_t index = list_index(*list, item);
    if (index == list->count)
        return false;
    memmove(list->items + index, list->items + index + 1, (--list->count - index) * sizeof item);
    return true;
}

void list_clear(struct list *list)
{
    free(list->items);
    *list = (struct list){0};
}

static int by_address(const void *first, const void *second)
{
    return ((uintptr_t)first > (uintptr_t)second) - ((uintptr_t)first < (uintptr_t)second);
}

/* A real driver gives the latest of these handles out again, which whatever is keyed by a handle must allow for.
 * Of those that end only with their owner, a GPU's answers show that for code alone. */
static const uint64_t OF_CODE = 1 << MODULE | 1 << LIBRARY | 1 << FUNCTION | 1 << KERNEL;
static const uint64_t REUSED = 1 << STREAM | 1 << EVENT | 1 << GRAPH | 1 << EXECUTABLE | 1 << ARRAY | 1 << POOL | 1 << PHYSICAL;
static unsigned owners_ending;
static struct list ended[KIND_COUNT];

void *create(size_t size, enum kind kind, void *owner, void (*end)(void *))
{
    static uint64_t made;
    struct object *object = ended[kind].count ? memset(ended[kind].items[--ended[kind].count], 0, size) : zeroed(size);
    *object = (struct object){.kind = kind, .id = ++made, .owner = owner, .end = end};
    if (owner)
        list_add(&((struct object *)owner)->owned, object);
    list_add(&live[kind], object);
    if (!tsearch(object, &handles, by_address))
        abort();
    return object;
}

void *find(const void *handle, enum kind kind)
{
    struct object **found = tfind(handle, &handles, by_address);
    return found && (*found)->kind == kind ? *found : NULL;
}

void disown(void *given)
{
    struct object *object = given;
    if (object->owner)
        list_remove(&((struct object *)object->owner)->owned, object);
    object->owner = NULL;
}

void destroy_owned(void *owner)
{
    owners_ending++;
    for (struct list *owned = &((struct object *)owner)->owned; owned->count;)
        destroy(owned->items[owned->count - 1]);
    owners_ending--;
}

void destroy(void *given)
{
    static void *dead[QUARANTINE];
    static unsigned deaths;
    struct object *object = given;
    if (object->kind == DEAD)
        return;
    enum kind kind = object->kind;
    tdelete(object, &handles, by_address);
    list_remove(&live[kind], object);
    object->kind = DEAD;
    if (object->end)
        object->end(object);
    destroy_owned(object);
    list_clear(&object->owned);
    disown(object);
    if ((OF_CODE | (owners_ending ? 0 : REUSED)) >> kind & 1)
        return list_add(&ended[kind], object);
    free(dead[++deaths % QUARANTINE]);
    dead[deaths % QUARANTINE] = object;
}

EXPORT int64_t objects_live(void)
{
    int64_t count = 0;
    for (int kind = 0; kind < KIND_COUNT; kind++)
        count += (int64_t)live[kind].count;
    return count;
}

CUresult destroy_handle(const void *handle, enum kind kind, CUresult error)
{
    ENTER(INIT);
    void *object = find(handle, kind);
    if (object)
        destroy(object);
    return object ? CUDA_SUCCESS : error;
}
