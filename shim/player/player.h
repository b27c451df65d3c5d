/* What the player's parts offer each other. */
#pragma once
#include "witness_link.h"

/* player.c. Plays up to the next END, and returns what follows it. */
const uint64_t *play_from(const uint64_t *start);

/* actors.c */
void *shared_memory(size_t size);
void spawn(enum actor actor);
const uint64_t *play_elsewhere(enum actor actor, const uint64_t *start);
int player_kill(void);
