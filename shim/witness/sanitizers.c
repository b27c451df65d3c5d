/* A sanitizer's runtime that is preloaded for the hook's sake is kept out of the loader's business. */
#include "witness.h"

static bool is_sanitizer(const struct object *object)
{
    return object && object->map && *object->map->l_name && object_symbol(object, "__sanitizer_print_stack_trace");
}

/* Its dlopen would hide the caller, whose run path counts. So a call goes straight to where it would be passed on. */
uintptr_t past_sanitizer(const char *name, uintptr_t target)
{
    bool is_its_dlopen = name[0] == 'd' && !strcmp(name, "dlopen") && is_sanitizer(object_at(target));
    return is_its_dlopen ? (uintptr_t)symbol_past_program(name) ?: target : target;
}
