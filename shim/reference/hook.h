/* What the wrappers (wrappers.c) and the ways into them (hook.c) share. */
#pragma once

/* A file of yours may include NVIDIA's headers first. It then has their declarations in place of ours. */
#if !defined __cuda_cuda_h__ && !defined __nvml_nvml_h__ && !defined __CUDA_RUNTIME_API_H__
#include "cuda_api.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The exports are weak, so that a function of the same name in a file of your own takes a wrapper's place. */
#define HOOK_EXPORT __attribute__((visibility("default"), weak))

struct hook_entry {
    const char *name;
    void *wrapper;
    void *real; /* the real function, once its library has been found; read it with hook_real */
};
extern struct hook_entry hook_entries[];
extern const unsigned hook_entry_count;

/* Finds its library if need be. Null if there is no such library, or it lacks this function. */
void *hook_find(struct hook_entry *entry);

static inline void *hook_real(struct hook_entry *entry)
{
    void *real = __atomic_load_n(&entry->real, __ATOMIC_ACQUIRE);
    return __builtin_expect(real != 0, 1) ? real : hook_find(entry);
}

struct hook_entry *hook_named(const char *name);

/* The real function of this name, with its type, whether or not it is wrapped. Null if there is none. */
void *hook_real_named(const char *name);
#define HOOK_QUOTE(name) #name /* after NVIDIA's headers have added a suffix, if they do */
#define REAL(name) ((__typeof__(&name))hook_real_named(HOOK_QUOTE(name)))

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

#ifdef __cplusplus
}
#endif
