/* A binding is one way in which one object came by one function. Each has a thunk for an address, and
 * asking again in the same way gives the same thunk. */
#include "witness.h"

struct binding bindings[THUNKS];
static _Atomic uint32_t binding_count;
static _Atomic uint16_t hashed[2 * THUNKS]; /* a binding's number plus one */

struct binding *binding_at(uintptr_t address)
{
    uintptr_t number = (address - (uintptr_t)thunks) / THUNK_SIZE;
    return number < THUNKS ? &bindings[number] : NULL;
}

static bool same(const struct binding *a, const struct binding *b)
{
    return a->target == b->target && a->caller == b->caller && a->via == b->via && a->entry == b->entry &&
           a->route == b->route && a->kind == b->kind;
}

/* The first tries keep to one page of the table, since most processes have few bindings. */
static _Atomic uint16_t *slot_at(uint64_t hash, unsigned turn)
{
    enum { FIRST_SLOTS = 2048, FIRST_TRIES = 4 };
    return &hashed[(hash + turn) % (turn < FIRST_TRIES ? FIRST_SLOTS : 2 * THUNKS)];
}

uintptr_t binding_thunk(struct binding wanted)
{
    uint64_t key = wanted.target ^ (uintptr_t)wanted.caller << 7 ^ (uint64_t)wanted.via << 24 ^
                   (uint64_t)wanted.entry << 44 ^ (uint64_t)wanted.route << 60;
    uint32_t made = 0;
    for (unsigned turn = 0;; turn++) {
        _Atomic uint16_t *slot = slot_at(key * 0x9e3779b97f4a7c15 >> 40, turn);
        uint16_t found = *slot;
        if (!found) {
            if (!made && (made = ++binding_count) > THUNKS) {
                trace->problems |= PROBLEM_BINDINGS;
                return wanted.target;
            }
            bindings[made - 1] = wanted;
            if (atomic_compare_exchange_strong(slot, &found, (uint16_t)made))
                found = (uint16_t)made;
        }
        if (same(&bindings[found - 1], &wanted))
            return (uintptr_t)thunks + (found - 1u) * THUNK_SIZE;
    }
}
