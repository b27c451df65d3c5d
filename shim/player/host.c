/* What a program can do on the host. It looks these up by name; suites/behaviours/README.md describes them. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "player.h"

enum { MOST_KEPT = 16384 };

void cuconform_clock_rest(int64_t nanoseconds) __attribute__((weak));
void cuconform_clock_shift(int64_t nanoseconds) __attribute__((weak));

double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int player_host(void **memory, size_t size)
{
    *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return *memory == MAP_FAILED;
}

int player_peek(const void *from, size_t size, void *to)
{
    memcpy(to, from, size);
    return 0;
}

int player_poke(void *to, const void *from, size_t size)
{
    return player_peek(from, size, to);
}

/* In pieces, so that it is not taken for a hang. */
int player_sleep(unsigned milliseconds)
{
    for (unsigned piece; milliseconds; milliseconds -= piece, note_progress())
        usleep(1000 * (piece = milliseconds < 50 ? milliseconds : 50));
    return 0;
}

int player_close(int descriptor)
{
    return close(descriptor);
}

static int on_simulated_clock(void (*change)(int64_t), int64_t seconds)
{
    if (change)
        change(seconds * 1000000000);
    else
        note_skip("it needs the simulated clock");
    return 0;
}

int player_rest(int64_t seconds)
{
    return on_simulated_clock(cuconform_clock_rest, seconds);
}

int player_shift_calendar(int64_t seconds)
{
    return on_simulated_clock(cuconform_clock_shift, seconds);
}

int player_fork_child(unsigned seconds)
{
    pid_t child = fork();
    if (!child && !seconds)
        exit(0);
    if (!child)
        sleep(seconds), _exit(0);
    return child < 0 || (!seconds && waitpid(child, NULL, 0) < 0);
}

static uint64_t stashed[MOST_KEPT];
static unsigned stashed_count;

int player_stash(uint64_t value)
{
    return stashed_count < MOST_KEPT ? stashed[stashed_count++] = value, 0 : 1;
}

int player_unstash(uint64_t *value)
{
    return stashed_count ? *value = stashed[--stashed_count], 0 : 1;
}

int player_reused(uint64_t handle, bool *mostly)
{
    static unsigned repeats;
    repeats += memmem(stashed, stashed_count * sizeof handle, &handle, sizeof handle) != NULL;
    player_stash(handle);
    *mostly = 2 * repeats > stashed_count;
    return 0;
}

/* It spins, since a sleeper wakes too late to meet the others inside the hook. To yield would move a simulated clock. */
int player_meet(unsigned count)
{
    enum { MOST_SPINS = 100000, MOST_YIELDS = 2000 };
    unsigned full = (common->arrived++ / count + 1) * count;
    for (int spins = 0; common->arrived < full && spins < MOST_SPINS + MOST_YIELDS; spins++)
        if (spins >= MOST_SPINS)
            sched_yield();
    return 0;
}

int player_delay(unsigned milliseconds)
{
    delay_own_calls(milliseconds);
    return 0;
}

int player_hold(const char *entry, unsigned turn)
{
    hold_call(entry, turn);
    return 0;
}

int player_await_hold(uint64_t actor)
{
    while (!is_held() && !actor_has_finished(actor, 1))
        continue;
    if (!is_held())
        release_call();
    return 0;
}

int player_join(void)
{
    release_call();
    actors_join();
    return 0;
}

static int has_gone(pid_t process)
{
    release_call();
    note_exit(process);
    common->last_exit = seconds_now();
    return 0;
}

int player_kill(uint64_t actor)
{
    return has_gone(actor_kill(actor));
}

int player_quit(uint64_t actor)
{
    pid_t process = actor_process(actor);
    actor_end(actor);
    return has_gone(process);
}

int player_end_thread(uint64_t actor)
{
    actor_end(actor);
    return 0;
}

void player_count(uint32_t *number)
{
    ++*number;
}

void player_count_callback(void *stream, int status, uint32_t *number)
{
    (void)stream, (void)status;
    player_count(number);
}
