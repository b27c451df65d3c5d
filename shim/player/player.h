/* What the player's parts offer each other. A reproducer has actors.c, host.c, controls.c and room.c too, and its own form of the rest. */
#pragma once
#include <stdbool.h>
#include <sys/types.h>

#include "layouts.h"

/* player.c. Plays the part of the program that is at this place. */
void play_part(uint64_t place);

/* actors.c. The first gives `size` bytes that every actor shares: new ones, or the segment that is `given`. */
void *actors_open(const char *script, size_t size, bool is_found_afresh, int given);
void actor_spawn(uint64_t actor, enum actor kind);
void actor_serve(uint64_t actor);
void actor_play(uint64_t actor, uint64_t place, bool waits);
bool actor_has_finished(uint64_t actor, int milliseconds);
void actor_end(uint64_t actor);
pid_t actor_kill(uint64_t actor);
pid_t actor_process(uint64_t actor);
void actors_join(void);
void actors_close(void);

/* What all actors know. `peaks` has, for each device, what it held when the hook had last granted all that it would. */
extern struct common {
    uint64_t actors, granted, peaks[8];
    double last_exit;
    _Atomic unsigned arrived;
    _Atomic int hold; /* this and the next are a reproducer's */
    uint64_t values[1024];
} *common;

/* host.c */
double seconds_now(void);

/* behind.c: what goes on behind the hook. */
bool is_hooked(void);
void note_measuring(void);
void note_progress(void);
void note_exit(pid_t process);
void note_skip(const char *why);
bool read_device(uint64_t *used, uint64_t *available);
void hold_call(const char *entry, unsigned turn);
bool is_held(void);
void release_call(void);
void delay_own_calls(unsigned milliseconds);
