/* How our own libraries reach the witness without asking the loader, which the hook may be watching:
 * the witness fills in the variable `cuconform_link` of any object that defines one. */
#pragma once
#include "clock_services.h"
#include "table.h"

/* A stand-in function returns this for arguments that it has no model of. */
#define STANDIN_UNMODELLED 0x7fff0001

struct peeked {
    uint64_t target;
    uint64_t owner;
};

struct room {
    uint64_t available, total;
};

struct cuconform_link {
    uint32_t options;
    const struct table *table;
    const char *node; /* the stand-in's file */
    const struct clock_services *clock; /* null where time is real */
    const int *runtime_version; /* as the name that the runtime was loaded by says, or 0 */
    struct arm *arm;
    struct trap *trap;
    void (*mark)(enum mark kind, const char *text, int64_t value);
    /* Says where a call through this address would go, without making it. */
    struct peeked (*peek)(void *function);
    /* The device's bytes, asked behind the hook's back; zeroes if this thread has no context there. */
    struct room (*device_room)(void);
    /* One of the stand-in's own counts: heap_taken, objects_live or images_lost. */
    int64_t (*standin_count)(const char *name);
    /* A hash of the hook's data and bss, which a function that only forwards leaves alone once it has run before. */
    uint64_t (*hook_digest)(void);
    /* With OPTION_SETTLE, waits until the hook has stopped making calls. */
    void (*settle)(void);
};
