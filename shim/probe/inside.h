/* What the parts of the probe library share. */
#pragma once
#include "probe.h"
#include "witness_link.h"

extern struct cuconform_link *cuconform_link;

#pragma GCC visibility push(hidden)
extern char **arguments;
extern const struct probe_step *all_steps;

void end_step(void) __attribute__((noreturn));
int gets_through(void (*work)(void *), void *data); /* false if it has failed or was skipped */
void *serve(void *line);
void end_actors(void);
#pragma GCC visibility pop
