/* What goes on behind the hook, with no witness: spies hold or fail a call of the driver's. */
#include "player.h"

enum { NOT_HOLDING, TO_HOLD, HOLDING };
static const char *held_entry, *failing_entry;
static unsigned held_turn, delay;
static pthread_t delayer;
static int failing_code, failing_skipped, failing_times;
static _Thread_local const char *paused_function;
static _Thread_local unsigned paused_turn;
static void install_spies(void);

#define WITH(...) (void *)(void *[]){__VA_ARGS__}

void note_measuring(void) {}
void note_progress(void) {}
void note_exit(pid_t process) { (void)process; }
void note_skip(const char *why) { give_up(2, "%s", why); }
void delay_own_calls(unsigned milliseconds) { install_spies(), delay = milliseconds, delayer = pthread_self(); }
bool is_hooked(void) { return hook_is_present(1); }

int player_fill_card(int is_to_be_full)
{
    static uint64_t filler;
    uint64_t used, available;
    if (!is_to_be_full)
        return ((int (*)(uint64_t))drivers_own("cuMemFree_v2"))(filler);
    return !read_device(&used, &available) || ((int (*)(uint64_t *, size_t))drivers_own("cuMemAlloc_v2"))(&filler, available >> 21 << 21);
}

bool is_held(void) { return common->hold == HOLDING; }
void release_call(void) { common->hold = NOT_HOLDING; }

bool read_device(uint64_t *used, uint64_t *available)
{
    size_t total;
    device_room(available, &total);
    *used = total - *available;
    return total;
}

void hold_call(const char *entry, unsigned turn)
{
    install_spies();
    held_entry = turn ? NULL : entry, held_turn = turn, common->hold = TO_HOLD;
}

static inline void fail_call(const char *entry, int code)
{
    install_spies();
    failing_entry = entry, failing_code = code, failing_skipped = 0, failing_times = INT32_MAX;
}

static inline void fail_own_calls(const char *entry, int code, int skipped, int times)
{
    fail_call(entry, code);
    failing_skipped = skipped, failing_times = times;
}

static inline bool fails(const char *entry)
{
    return failing_code && !strcmp(failing_entry, entry) && failing_skipped-- <= 0 && failing_times-- > 0;
}

/* This thread stops at the hook's nth call of the function. */
static inline void pause_at(const char *function, unsigned turn)
{
    install_spies();
    paused_function = function, paused_turn = turn, common->hold = TO_HOLD;
}

static inline void hold_if(bool is_due)
{
    if (is_due && atomic_compare_exchange_strong(&common->hold, &(int){TO_HOLD}, HOLDING))
        for (held_entry = NULL; is_held();)
            usleep(1000);
}

static inline void pause_if_due(const char *function)
{
    if (paused_function && !strcmp(paused_function, function) && !--paused_turn)
        paused_function = NULL, hold_if(true);
}

#define SPY(name, parameters, ...)                                                                                  \
    static struct spy spy_##name;                                                                                   \
    static int in_##name parameters                                                                                 \
    {                                                                                                               \
        if (delay && !pthread_equal(delayer, pthread_self()))                                                       \
            usleep(1000 * delay);                                                                                   \
        hold_if(held_entry && !strcmp(held_entry, #name));                                                          \
        pause_if_due(#name);                                                                                        \
        int code = fails(#name) ? failing_code : PASS_ON(&spy_##name, name, __VA_ARGS__);                           \
        hold_if(held_turn && !--held_turn);                                                                         \
        return code;                                                                                                \
    }
#define INSTALL(name, ...) if (!spy_##name.function) spy_on(&spy_##name, #name, (void *)in_##name);
SPIES(SPY)

static void install_spies(void)
{
    SPIES(INSTALL)
}

/* A process that is started afresh gets its number from the player's option, and plays only what it is given. */
static void join_actors(int argc, char **argv)
{
    int actor = 0, segment = -1;
    sscanf(argv[argc - 1], "--actor=%d,%d", &actor, &segment);
    actors_open("-", 0, segment < 0, segment);
    if (segment >= 0)
        actor_serve((uint64_t)actor);
}
