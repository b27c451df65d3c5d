/* Reading a hook's hidden count from outside: asking until it refuses, and freeing what it gave. */
#include <unistd.h>

#include "player.h"

enum { UNIT = 2 << 20, RECLAIM_SECONDS = 2 }; /* a hook may look for processes that have gone only now and then */

struct measuring {
    int (*synchronize)(void), (*get_device)(int *), (*allocate)(uint64_t *, size_t), (*release)(uint64_t);
};

static bool is_granted(const struct measuring *calls, uint64_t size, uint64_t *peak)
{
    uint64_t memory;
    note_measuring();
    if (calls->allocate(&memory, size))
        return false;
    read_device(peak, &(uint64_t){0});
    note_measuring();
    calls->release(memory);
    return true;
}

/* In units, with steps that grow from the guess. */
static uint64_t largest_granted(const struct measuring *calls, int64_t guess, int64_t most, uint64_t *peak)
{
    int64_t granted = 0, refused = most + 1, asked = guess < 1 ? 1 : guess > most ? most : guess;
    for (int64_t step = 1; granted + 1 < refused; step = step < most ? step * 16 : step) {
        bool is_fine = is_granted(calls, (uint64_t)asked * UNIT, peak);
        *(is_fine ? &granted : &refused) = asked;
        asked += is_fine ? step : -step;
        asked = granted < asked && asked < refused ? asked : (granted + refused) / 2;
    }
    return (uint64_t)granted;
}

/* It fails if the thread has no context. It asks for half as much again as the limit, or 1 GiB more, at the most. */
int player_room(const struct measuring *calls, uint64_t limit, struct measure *found)
{
    int device;
    uint64_t most = limit + (limit < 2ull << 30 ? limit / 2 : limit / 8 + (768 << 20));
    if ((note_measuring(), calls->synchronize()) || (note_measuring(), calls->get_device(&device)))
        return 1;
    uint64_t *peak = &common->peaks[device % 8];
    for (found->device = (uint64_t)device; read_device(&found->used, &found->available); usleep(100000)) {
        int64_t guess = (int64_t)(*peak ? *peak - found->used : limit) / UNIT;
        found->peak = found->used;
        common->granted = found->granted = UNIT * largest_granted(calls, guess, (int64_t)(most / UNIT), &found->peak);
        read_device(&found->used, &found->available); /* the hook may have trimmed a pool to make room */
        bool is_back = found->granted + UNIT > most || found->granted + found->used + limit / 32 >= *peak;
        if (is_back || seconds_now() > common->last_exit + RECLAIM_SECONDS) {
            *peak = found->granted + found->used;
            return 0;
        }
    }
    return 1;
}

int player_share(uint64_t *size, unsigned sixteenths)
{
    *size = (common->granted / 16 * sixteenths / UNIT + 1) * UNIT;
    return 0;
}
