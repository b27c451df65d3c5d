/* The launcher runs one witnessed program, with its daemon and its private files, and outlives all of them.
 * It reads a job (cuconform/execute/process.py writes it) and prints one line:
 *
 *     exit N | signal N | stalled | overran | deadlocked | real-clock REASON | daemon REASON | error REASON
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
extern const struct trace_header *header;

/* keeper.c: the simulated clock */
enum node_state { NODE_RUNNING, NODE_AT_REST, NODE_STUCK };
bool keeper_start(void); /* false if the job has the real clock */
void keeper_stand_back(bool is_back);
double keeper_time(void); /* in seconds, less those for which the program was idle on purpose */
enum node_state keeper_look(void);
enum node_state keeper_advance(double most); /* for a node at rest: by so many seconds at the most, to the next deadline */
bool keeper_has_sleepers(void);
bool keeper_has_waiter(pid_t tid);
void keeper_check_trouble(void);
void keeper_give_up(const char *reason) __attribute__((noreturn)); /* the job needs the real clock */

/* rest.c */
bool rest_can_be_known(void);
void rest_keep_to_one_core(void);
bool rest_has_come(void);
bool rest_knows(pid_t tid);
bool rest_is_asleep(pid_t tid);
void rest_expect_awake(pid_t tid);
unsigned rest_process_count(void);
int64_t rest_processor_time(void);

/* sandbox.c */
void enter_sandbox(void);

/* children.c */
pid_t start_child(const char *argument_key, const char *environment_key, int printed, int output);
void end_all_children(void);
pid_t parent_of(pid_t process);
void each_number_in(const char *folder, void (*visit)(pid_t));

/* deaths.c: the daemon's, which need not be witnessed */
void deaths_watch_children(void);
void deaths_collect(void);
void deaths_note(pid_t process, int status, bool while_ending);
void deaths_report(int report);

/* stacks.c */
void ask_for_stacks(int trace, bool is_simulated);

/* output.c: keeps the start and the end of what the children print */
int output_open(bool is_standard);
void output_drain(void);
bool output_contains(const char *text);
void output_save(const char *path, const char *printed_path);
extern int output_readers[2];
