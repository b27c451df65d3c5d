/* What the player's parts offer each other. A place counts words from the script's start. */
#pragma once
#include <stdbool.h>

#include "witness_link.h"

/* player.c. Plays up to the next END, and returns the place after it. */
uint64_t play_from(uint64_t place);

/* actors.c. The first gives `size` bytes that every actor shares: new ones, or the segment that is `given`. */
void *actors_open(const char *script, size_t size, bool is_found_afresh, int given);
void actor_spawn(uint64_t actor, enum actor kind);
void actor_serve(uint64_t actor);
uint64_t actor_play(uint64_t actor, uint64_t place);
void actor_end(uint64_t actor);
void actor_kill(uint64_t actor);
void actors_close(void);
