/* What every program in kernels/ is written with. A program is a list of steps, each of which stands alone:
 *
 *     static void allocate(void) { ...; OK(cuMemAlloc_v2(&p, 64)); EXPECT(p != 0); }
 *     STEPS({"allocate", allocate})
 *
 * Its arguments choose the steps. Outside the witness it prints its checks and exits with 1 if one fails. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct probe_step {
    const char *name;
    void (*run)(void);
};
int probe_main(int argc, char **argv, const struct probe_step *steps);
#define STEPS(...)                                                           \
    int main(int argc, char **argv)                                          \
    {                                                                        \
        static const struct probe_step steps[] = {__VA_ARGS__, {NULL, NULL}}; \
        return probe_main(argc, argv, steps);                                \
    }

/* Must hold in the control run too. A failure ends the step, or the thread that it happens on. */
void probe_expect(int holds, const char *what);
#define EXPECT(condition) probe_expect(!!(condition), #condition)

/* EXPECT in words, for a finding to show: what should be so, and a printf format for what is so instead. */
void probe_demand(int holds, const char *expected, const char *actual, ...) __attribute__((format(printf, 3, 4)));
#define DEMAND(condition, ...) probe_demand(!!(condition), __VA_ARGS__)

/* For a call that gives 0 if it succeeds. */
static inline void probe_ok(long long code, const char *what)
{
    probe_demand(!code, what, "it gives %lld", code);
}
#define OK(call) probe_ok((long long)(call), #call " succeeds")

/* Must be the same with the hook as without it, whatever it is. */
void probe_observe(const char *what, int64_t value);
#define OBSERVE(value) probe_observe(#value, (int64_t)(value))

/* Not compared: a measurement for the judge. */
void probe_fact(const char *what, int64_t value);

/* Ends the step as unsupported. */
void probe_skip(const char *why) __attribute__((noreturn));

/* The value of the argument --NAME=VALUE, or "". */
const char *probe_option(const char *name);

/* False on the stand-in, which runs no device code. */
int probe_on_gpu(void);

/* False on a GPU, and under a hook that needs the real clock. The next three skip the step then. */
int probe_time_is_simulated(void);
void probe_need_simulated_time(void);

/* The program is idle, and that is no hang. It ends early once the hook's threads have been woken 8,000 times. */
void probe_rest(double seconds);

/* Sets the calendar on, or back. The monotonic clock is not changed. */
void probe_shift_calendar(double seconds);

/* A driver function, by the route that --route names. The step is skipped if this driver lacks it. */
void *probe_entry(const char *name);

/* Whether this driver has the entry point. */
int probe_has(const char *name);

/* Until called with 0, the lower witness fails this entry point's family in the driver's place. */
void probe_inject(const char *entry, int error);

/* Until the step ends, each call that the hook makes from a thread or process of its own, other than a simple
 * query, takes this much longer to reach the driver. A call that can overtake queued work then does. */
void probe_delay(unsigned milliseconds);

/* The device's free bytes, whatever the hook says. */
uint64_t probe_free_memory(void);

/* The bytes that all processes hold of it, contexts too; 0 if the hook keeps the context in another process. */
uint64_t probe_used_memory(void);

/* What a context took of the card that the stand-in plays. */
uint64_t probe_context_memory(void);

/* The bytes of this process's heap that are in use, less the stand-in's. */
int64_t probe_heap(void);

/* How many events, streams, allocations and other objects this process has on the stand-in. */
int64_t probe_objects(void);

/* How many of its libraries on the stand-in were loaded from PTX that was to be preserved, and is not. */
int64_t probe_lost_images(void);

/* Before a failure: the cause that its finding is to have in place of the case's, and a function to name, or "" for
 * none. Either may be null. */
void probe_explain(const char *cause, const char *function);

/* An actor is a thread or a process that does what the step asks of it, one thing at a time, until the step ends.
 * A process that is forked after cuInit cannot use the driver; one that is started afresh always can. */
enum probe_kind { PROBE_THREAD, PROBE_FORKED, PROBE_AFRESH };
enum { PROBE_MOST_DATA = 256 };
struct probe_actor *probe_actor(enum probe_kind kind);

/* The actor calls `work` with a copy of the data, which probe_wait copies back. A failure there ends the step. */
void probe_ask(struct probe_actor *actor, void (*work)(void *), void *data, size_t size);
void probe_wait(struct probe_actor *actor);
int probe_has_answered(struct probe_actor *actor, int milliseconds);
#define ON(actor, work, data) (probe_ask(actor, work, &(data), sizeof(data)), probe_wait(actor))

/* A process that quits runs its exit handlers. One that is killed does not, and no call that it was in is judged. */
void probe_quit(struct probe_actor *actor);
void probe_kill(struct probe_actor *actor);

/* Returns once this many of the step's threads and processes are there. */
void probe_barrier(unsigned count);

/* Holds one call below the hook until probe_release, before the driver does it or `after`. It lets `skipped` pass first.
 * With an `entry`, it is anyone's call with the same capability. With null, it is any call in the actor's process. */
void probe_hold(struct probe_actor *actor, const char *entry, int skipped, int after);
int probe_is_held(struct probe_actor *actor); /* waits for that; false if the actor answers first */
void probe_release(void);

/* For clients in other languages, which have their own main loop. */
void probe_begin(const char *step);
void probe_end(void);
void probe_note(int holds, const char *what);

#ifdef __cplusplus
}
#endif
