/* The loader has no callback between relocating an object and running its constructors, which may call the driver.
 * So the object's dynamic section is made to name a thunk as its first constructor. */
#include "witness.h"

/* The loader runs DT_INIT, then DT_INIT_ARRAY. Only the first that is there is diverted. */
void constructors_divert(struct object *object)
{
    uintptr_t base = object->map->l_addr;
    Elf64_Dyn *function = object_item(object, DT_INIT), *array = object_item(object, DT_INIT_ARRAY);
    Elf64_Dyn *first = function ? function : array, *size = object_item(object, DT_INIT_ARRAYSZ);
    if (!first || (!function && !size))
        return;
    uintptr_t target = base + first->d_un.d_ptr;
    uintptr_t thunk = binding_thunk((struct binding){.target = target, .caller = object, .kind = BINDING_CONSTRUCTOR});
    if (thunk == target)
        return;
    if (function) {
        patch_word(&function->d_un.d_ptr, thunk - base, object);
        return;
    }
    object->diverted_array = thunk;
    object->diverted_count = size->d_un.d_val / sizeof thunk;
    patch_word(&array->d_un.d_ptr, (uintptr_t)&object->diverted_array - base, object);
    patch_word(&size->d_un.d_val, sizeof thunk, object);
}

/* Returns the function to go on to, if any. */
uintptr_t constructors_enter(const struct binding *binding, const uint64_t *words)
{
    typedef void (*constructor)(int, char **, char **);
    got_scan_deferred();
    slots_refresh(); /* the constructors before these may have been the hook's */
    if (!binding->caller->diverted_array)
        return binding->target;
    for (size_t index = 0; index < binding->caller->diverted_count; index++)
        ((const constructor *)binding->target)[index]((int)words[0], (char **)words[1], (char **)words[2]);
    return 0;
}
