/* The launcher runs one witnessed program, with its daemon and its private files, and outlives all of them.
 * It reads a job (cuconform/execute/process.py writes it) and prints one line:
 *
 *     exit N | signal N | stalled | overran | daemon REASON | error REASON
 *
 * and then `daemon-died PID SIGNAL` for each process of the daemon that a signal killed, unless the launcher sent it.
 */
#pragma once
#include <stdbool.h>
#include <sys/types.h>

#include "layouts.h"

/* A job is pairs of key and value, each ended by a zero. A key may repeat. */
const char *job_value(const char *key);
char **job_values(const char *key);
void finish(const char *line) __attribute__((noreturn));
void fail(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));

double now(void);
struct trace_header read_header(int trace);

/* sandbox.c */
void enter_sandbox(void);

/* children.c */
pid_t start_child(const char *argument_key, const char *environment_key, int output);
void end_all_children(void);
pid_t parent_of(pid_t process);
void each_number_in(const char *folder, void (*visit)(pid_t));

/* deaths.c: the daemon's, which need not be witnessed */
void deaths_watch_children(void);
void deaths_collect(void);
void deaths_note(pid_t process, int status, bool while_ending);
void deaths_report(int report);

/* stacks.c */
void ask_for_stacks(int trace);

/* output.c: keeps the start and the end of what the children print */
int output_open(void);
void output_drain(void);
bool output_contains(const char *text);
void output_save(const char *path);
extern int output_reader;
