/* What the wrappers (wrappers.c) and the ways into them (hook.c) share. */
#pragma once
#include "cuda_api.h"

/* The exports are weak, so that a function of the same name in a file of your own takes a wrapper's place. */
#define HOOK_EXPORT __attribute__((visibility("default"), weak))

struct hook_entry {
    const char *name;
    void *wrapper;
    void *_Atomic real; /* the driver's function, once the driver has been found */
};
extern struct hook_entry hook_entries[];
extern const unsigned hook_entry_count;

/* Finds the driver if need be. Null if there is no driver, or it lacks this function. */
void *hook_find(struct hook_entry *entry);

static inline void *hook_real(struct hook_entry *entry)
{
    void *real = entry->real;
    return __builtin_expect(real != NULL, 1) ? real : hook_find(entry);
}

struct hook_entry *hook_named(const char *name);

/* The driver's function of this name, with its type. */
#define REAL(name) ((__typeof__(&name))hook_find(hook_named(#name)))

/* Our wrapper if this is the address of a driver function that we claim, and otherwise the address itself. */
void *hook_swap(void *address);

/* The C library's dlsym. */
typedef void *(*dlsym_fn)(void *handle, const char *name);
dlsym_fn hook_next_dlsym(void);

/* The function that is to answer a call of dlsym in our place, with the same arguments and the same caller. */
dlsym_fn hook_route_dlsym(void *handle, const char *name, void *caller);

/* You may define hook_swap and hook_route_dlsym yourself, and leave the rest of their work to these. */
void *hook_usual_swap(void *address);
dlsym_fn hook_usual_route(void *handle, const char *name, void *caller);
