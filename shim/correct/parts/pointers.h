/* Routing by pointer comparison: an address that is a wrapped function's is exchanged for its wrapper. */
#pragma once
#include "loader.h"

#ifdef __cplusplus
extern "C" {
#endif

struct wrapped {
    const char *name;
    void *wrapper;
    void *real;
};

#define QUOTED(name) #name /* after NVIDIA's headers have added a suffix, if they do */

/* Comes before a wrapper's definition, and enters it in the table that the linker gathers. */
#define WRAPS(name)                                                                        \
    EXPORT __typeof__(name) name;                                                          \
    static struct wrapped slot_##name __attribute__((section("wrapped"), used, aligned(8))) = {QUOTED(name), (void *)name, NULL};

/* Never null: in place of a function that the driver lacks, one that says so. */
void *real_of(struct wrapped *slot);
void *real_named(const char *name);
#define REAL(name) ((__typeof__(&name))real_named(QUOTED(name)))

#ifdef __cplusplus
}
#endif
