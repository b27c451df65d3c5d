/* Filling the limit in pieces, and what must hold then. */
#pragma once
#include "ways.h"

enum { PARTS = 16, MOST_PIECES = PARTS + 4, POOL_BLOCK = 32 << 20 };

static inline size_t part(void)
{
    return in_granules(limit() / PARTS - 1);
}

/* The room that plain allocations have, which the other ways are held to. */
static inline size_t begin(enum way way)
{
    needs_counting(way);
    needs_counting(PLAIN);
    return measured_room();
}

/* `nominal` serves where the hook keeps the context in another process. */
static inline size_t held_since(size_t before, size_t nominal)
{
    OK(cuCtxSynchronize());
    size_t now = probe_used_memory();
    return !before ? nominal : now > before ? now - before : 0;
}

static inline unsigned take_all(struct piece *pieces, struct piece model)
{
    unsigned count = 0;
    while (count < MOST_PIECES && (pieces[count] = model, take(&pieces[count])))
        count++;
    return count;
}

static inline void give_all_back(const struct piece *pieces, unsigned count)
{
    while (count)
        give_back(pieces[--count]);
}

/* One piece is let go, for a hook that learns a size only from the driver. */
static inline void expect_within(size_t held, const char *what, const char *cause)
{
    if (!is_limited() || held <= limit() + part() + POOL_BLOCK)
        return;
    probe_explain(cause, NULL);
    DEMAND(0, "the device holds no more for the program than the limit", "it holds %zu MiB as %s, with a limit of %zu MiB", held / MIB,
           what, limit() / MIB);
}

static inline void expect_granted(size_t granted, size_t due, const char *what)
{
    if (!is_limited() || granted + 2 * part() + POOL_BLOCK >= due)
        return;
    probe_explain("out-of-memory", NULL);
    DEMAND(0, "what fits the limit is granted", "it got %zu MiB where %zu MiB fit, asking for %s", granted / MIB, due / MIB, what);
}
