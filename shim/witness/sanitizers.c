/* A sanitizer's runtime that is preloaded for the hook's sake is kept out of the loader's business. */
#include "witness.h"

static bool is_sanitizer(const struct object *object)
{
    return object && object->map && *object->map->l_name && object_symbol(object, "__sanitizer_print_stack_trace");
}

/* It sets itself up through dlsym, before which the hook's own dlsym cannot run. And its dlopen would hide the caller,
 * whose run path counts. */
uintptr_t past_sanitizer(const struct object *caller, const char *name, uintptr_t target)
{
    if (name[0] != 'd' || name[1] != 'l')
        return target;
    bool is_its_lookup = (!strcmp(name, "dlsym") || !strcmp(name, "dlvsym")) && is_sanitizer(caller);
    bool is_its_dlopen = !strcmp(name, "dlopen") && is_sanitizer(object_at(target));
    return is_its_lookup || is_its_dlopen ? (uintptr_t)c_library_symbol(name) ?: target : target;
}
