/* A hook may overwrite the program's GOT, and with it the witness above. Nothing tells of that, so the slots are
 * looked at again after the hook has run, and a new thunk is put in front of what it wrote. */
#include <sched.h>

#include "witness.h"

enum { MOST_YIELDS = 100000 };

static struct slot slots[THUNKS];
static _Atomic uint32_t slot_count;
static _Atomic bool is_filled[THUNKS];

static void take(struct slot *slot, uintptr_t value)
{
    struct binding *binding = binding_at(value);
    slot->seen = value;
    if (binding) {
        binding->is_in_slot = true;
        slot->lookup = slot->lookup ? slot->lookup : binding->lookup;
    }
}

void slots_watch(struct slot slot)
{
    if (!*trace_path(PATH_HOOKS) || !lookup_is_wrapped(slot.name))
        return;
    uint32_t number = slot_count++;
    if (number >= THUNKS) {
        trace->problems |= PROBLEM_BINDINGS;
        return;
    }
    take(&slot, slot.seen);
    slot.entry = entry_named(slot.name);
    slots[number] = slot;
    is_filled[number] = true;
}

static struct slot *live_slot(uint32_t number)
{
    return number < THUNKS && is_filled[number] && slots[number].object->map ? &slots[number] : NULL;
}

/* The program may assign to a pointer of its own too. Code in no object is a trampoline that a hook has made. */
static bool is_hooks_doing(const struct slot *slot, uintptr_t value)
{
    if (!value || binding_at(value))
        return false;
    const struct object *object = object_at(value);
    return object ? object->side != SIDE_PROGRAM : !slot->is_variable;
}

static void refresh(struct slot *slot)
{
    uintptr_t value = *slot->address;
    if (value == slot->seen)
        return;
    if (!is_hooks_doing(slot, value)) {
        take(slot, value);
        return;
    }
    /* The slot's lookup is rewritten rather than followed by another, which would leave it behind as a bypass. */
    struct binding *old = binding_at(slot->seen);
    bool is_given_back = exports_entry(value) != NO_ENTRY;
    slot->lookup = is_given_back ? NULL : slot->lookup;
    uintptr_t thunk = lookup_linked(slot->object, slot->route, slot->name, value, &slot->lookup);
    struct binding *new = binding_at(thunk);
    if (new && new != old) {
        new->lookup = slot->lookup;
        new->is_displaced = false;
        if (!is_given_back && !new->underneath)
            new->underneath = old ? old->target : slot->seen;
        if (old)
            old->is_displaced = true;
    }
    take(slot, thunk);
    patch_word(slot->address, thunk, slot->object);
}

/* One thread at a time does the work, and does it again for those that came meanwhile. */
void slots_refresh(void)
{
    if (!slot_count || process->refreshes++)
        return;
    for (uint32_t asked = 1; asked; asked = atomic_fetch_sub(&process->refreshes, asked) - asked)
        for (uint32_t number = 0, count = slot_count; number < count; number++)
            if (live_slot(number) && *slots[number].address != slots[number].seen)
                refresh(&slots[number]);
}

/* For an object that is about to be unmapped, and that another thread may still be looking at. */
void slots_wait(void)
{
    for (unsigned yields = 0; process->refreshes && yields < MOST_YIELDS; yields++)
        sched_yield();
}

/* The loader writes the result into the slot. If the hook has been there, it is the hook that calls the stub which
 * it found there; the slot must then keep its thunk, which sends the hook on to the target. */
uintptr_t slots_bind_lazily(struct object *caller, const char *name, uintptr_t target)
{
    struct slot *slot = NULL;
    unsigned entry = entry_named(name);
    for (uint32_t number = 0, count = lookup_is_wrapped(name) ? slot_count : 0; number < count && !slot; number++)
        if (live_slot(number) && slots[number].entry == entry && slots[number].object == caller &&
            slots[number].route != ROUTE_NOPLT && !strcmp(slots[number].name, name))
            slot = &slots[number];
    if (slot && *slot->address != slot->seen)
        slots_refresh();
    struct binding *present = slot ? binding_at(slot->seen) : NULL;
    if (present && present->underneath) {
        present->underneath = target;
        return slot->seen;
    }
    struct lookup_record *lookup = NULL;
    uintptr_t thunk = lookup_linked(caller, caller->route, name, target, &lookup);
    if (slot)
        take(slot, thunk);
    return thunk;
}

/* A tail call from the hook returns to where the witness called the hook. */
static bool is_from_hook(const struct binding *binding, const uint64_t *stack)
{
    uintptr_t return_address = stack[-1];
    if (return_address == (uintptr_t)invoke_returns)
        return true;
    if (binding->kind != BINDING_ABOVE && is_invoked_from(stack))
        return true;
    const struct object *object = object_holds(binding->caller, return_address) ? NULL : object_at(return_address);
    return object && object->side == SIDE_HOOK;
}

/* A hook calls what it found in a slot as the real function. Returns where that call is to go, or 0 if this call is
 * the program's. A thunk that leads back to the hook stands for what the hook overwrote. */
uintptr_t slots_real_function(const struct binding *binding, const uint64_t *stack)
{
    if (!is_from_hook(binding, stack))
        return 0;
    uintptr_t real = binding->underneath && !binding->is_displaced ? binding->underneath : binding->target;
    if (binding->kind != BINDING_ABOVE || object_holds(binding->caller, real))
        return real;
    return lookup_from_hook(NULL, table_name(table, binding->entry), real);
}
