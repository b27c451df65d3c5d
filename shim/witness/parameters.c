/* How many parameters a kernel has and how large they are, which a launch does not say. The driver is
 * asked when it hands the kernel out; one older than 12.4 cannot tell, and then they are not captured. */
#include <inttypes.h>
#include <stdio.h>

#include "witness.h"

enum { SLOTS = 1 << 16, POOL_WORDS = 4 << 20, MAX_PARAMETERS = 8192 };

static struct {
    _Atomic uint64_t function;
    const struct parameters *_Atomic parameters;
} known[SLOTS];
static uint32_t pool[POOL_WORDS];
static _Atomic uint32_t pool_used;

static int slot_of(uint64_t function, bool adding)
{
    for (unsigned tries = 0, at = function * 0x9e3779b97f4a7c15 >> 48; tries < 64; tries++, at++) {
        uint64_t found = known[at % SLOTS].function;
        if (!found && (!adding || atomic_compare_exchange_strong(&known[at % SLOTS].function, &found, function)))
            return adding ? (int)(at % SLOTS) : -1;
        if (found == function)
            return (int)(at % SLOTS);
    }
    return -1;
}

static const struct parameters *ask(uint64_t function, bool is_kernel)
{
    typedef int (*info_fn)(uint64_t, size_t, size_t *, size_t *);
    info_fn info = (info_fn)function_named(is_kernel ? "cuKernelGetParamInfo" : "cuFuncGetParamInfo");
    size_t count = 0, offset, size;
    int result = 0;
    while (info && count < MAX_PARAMETERS && !(result = info(function, count, &offset, &size)))
        count++;
    if (result != 1 || pool_used > POOL_WORDS) /* "invalid value" is how the list ends */
        return NULL;
    uint32_t start = atomic_fetch_add(&pool_used, 2 + count);
    if (start + 2 + count > POOL_WORDS)
        return NULL;
    struct parameters *parameters = (struct parameters *)&pool[start];
    for (; parameters->count < count; parameters->count++) {
        info(function, parameters->count, &offset, &size);
        parameters->each[parameters->count].offset = (uint16_t)offset;
        parameters->each[parameters->count].size = (uint16_t)size;
        if (offset + size > parameters->size)
            parameters->size = (uint32_t)(offset + size);
    }
    return parameters;
}

void parameters_learn(uint64_t function, bool is_kernel)
{
    int slot = function ? slot_of(function, true) : -1;
    if (slot >= 0)
        known[slot].parameters = ask(function, is_kernel);
}

/* A library may get its functions from an export table. A replay has to find them by name instead. */
static void mark_origin(uint64_t function, bool is_kernel)
{
    typedef int (*query_fn)(void *, uint64_t);
    query_fn name_of = (query_fn)function_named(is_kernel ? "cuKernelGetName" : "cuFuncGetName");
    query_fn owner_of = (query_fn)function_named(is_kernel ? "cuKernelGetLibrary" : "cuFuncGetModule");
    const char *name;
    uint64_t owner;
    char text[4096];
    if (name_of && owner_of && !name_of(&name, function) && !owner_of(&owner, function) &&
        snprintf(text, sizeof text, "%s %" PRIu64 " %s", is_kernel ? "cuLibraryGetKernel" : "cuModuleGetFunction", owner, name) < (int)sizeof text)
        trace_mark(MARK_FOUND, text, (int64_t)function);
}

/* Only a handle that came from the program itself may be put to the driver unseen. */
const struct parameters *parameters_of(uint64_t function, bool may_ask)
{
    if (may_ask && function && slot_of(function, false) < 0) {
        parameters_learn(function, false);
        bool is_kernel = !parameters_of(function, false); /* a launch takes a kernel for a function */
        if (is_kernel)
            parameters_learn(function, true);
        if (trace->options & OPTION_PAYLOAD)
            mark_origin(function, is_kernel);
    }
    int slot = function ? slot_of(function, false) : -1;
    return slot < 0 ? NULL : known[slot].parameters;
}
