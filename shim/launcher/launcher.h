/* The launcher runs one witnessed program, with its daemon and its private files, and outlives all of them.
 * It reads a job (cuconform/execute/process.py writes it) and prints one line:
 *
 *     exit N | signal N | stalled | overran | daemon REASON | error REASON
 */
#pragma once
#include <stdbool.h>
#include <sys/types.h>

/* A job is pairs of key and value, each ended by a zero. A key may repeat. */
const char *job_value(const char *key);
char **job_values(const char *key);
void fail(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));

/* sandbox.c */
void enter_sandbox(void);

/* children.c */
pid_t start_child(const char *argument_key, const char *environment_key, int output);
void end_all_children(void);

/* output.c: keeps the start and the end of what the children print */
int output_open(void);
void output_drain(void);
bool output_contains(const char *text);
void output_save(const char *path);
extern int output_reader;
