/* Running a program's steps, and writing what it finds into the trace. */
#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "inside.h"

struct cuconform_link *cuconform_link;
char **arguments;
const struct probe_step *all_steps;
static __thread jmp_buf *step_end;
static _Atomic int failures;

static void mark(enum mark kind, const char *text, int64_t value)
{
    static const char *const names[] = {"step", "end", "value", "expect", "skip", "fact"};
    if (cuconform_link)
        cuconform_link->mark(kind, text, value);
    else
        printf("%-6s %s: %lld\n", names[kind], text, (long long)value);
}

void end_step(void)
{
    if (step_end)
        longjmp(*step_end, 1);
    pthread_exit(NULL);
}

void probe_begin(const char *step)
{
    mark(MARK_STEP, step, 0);
}

void probe_end(void)
{
    if (cuconform_link)
        cuconform_link->settle();
    mark(MARK_END, "", 0);
}

void probe_note(int holds, const char *what)
{
    if (!holds || !cuconform_link)
        mark(MARK_EXPECT, what, holds);
    failures += !holds;
}

void probe_expect(int holds, const char *what)
{
    probe_note(holds, what);
    if (!holds)
        end_step();
}

/* The mark has two lines. */
void probe_demand(int holds, const char *expected, const char *actual, ...)
{
    char text[1024];
    int length = snprintf(text, sizeof text / 2, "%s", expected);
    if (!holds && length < (int)sizeof text / 2) {
        va_list values;
        va_start(values, actual);
        text[length] = '\n';
        vsnprintf(text + length + 1, sizeof text / 2 - 1, actual, values);
        va_end(values);
    }
    probe_expect(holds, text);
}

void probe_observe(const char *what, int64_t value)
{
    mark(MARK_VALUE, what, value);
}

void probe_fact(const char *what, int64_t value)
{
    mark(MARK_FACT, what, value);
}

void probe_skip(const char *why)
{
    mark(MARK_SKIP, why, 0);
    end_step();
}

const char *probe_option(const char *name)
{
    size_t length = strlen(name);
    for (char **argument = arguments; argument && *argument; argument++)
        if (!strncmp(*argument, "--", 2) && !strncmp(*argument + 2, name, length) && (*argument)[2 + length] == '=')
            return *argument + 3 + length;
    return "";
}

int probe_on_gpu(void)
{
    return !cuconform_link || !(cuconform_link->options & OPTION_STANDIN);
}

/* The simulated clock has these, where it is preloaded. */
void cuconform_clock_rest(int64_t nanoseconds) __attribute__((weak));
void cuconform_clock_shift(int64_t nanoseconds) __attribute__((weak));

int probe_time_is_simulated(void)
{
    return cuconform_clock_rest != NULL;
}

void probe_need_simulated_time(void)
{
    if (!probe_time_is_simulated())
        probe_skip("it needs the simulated clock");
}

void probe_rest(double seconds)
{
    probe_need_simulated_time();
    unsigned patience = alarm(0); /* of a reproducer */
    cuconform_clock_rest((int64_t)(seconds * 1e9));
    alarm(patience);
}

void probe_shift_calendar(double seconds)
{
    probe_need_simulated_time();
    cuconform_clock_shift((int64_t)(seconds * 1e9));
}

void probe_inject(const char *entry, int error)
{
    if (!cuconform_link)
        probe_skip("errors are injected by the witness");
    struct arm *arm = cuconform_link->arm;
    cuconform_link->settle(); /* a call that is sent later must meet the answer that was meant for it */
    arm->entry = table_find(cuconform_link->table, entry);
    arm->result = error;
    arm->size = 0;
    arm->mode = error ? ARM_ALWAYS : ARM_OFF;
}

void probe_delay(unsigned milliseconds)
{
    if (cuconform_link)
        cuconform_link->arm->delay = milliseconds;
}

uint64_t probe_free_memory(void)
{
    if (!cuconform_link)
        probe_skip("free memory is measured by the witness");
    return cuconform_link->device_room().available;
}

uint64_t probe_used_memory(void)
{
    struct room room = cuconform_link ? cuconform_link->device_room() : (struct room){0};
    return room.total - room.available;
}

uint64_t probe_context_memory(void)
{
    return cuconform_link ? cuconform_link->table->device.context_memory : 0;
}

int64_t probe_heap(void)
{
#if __GLIBC_PREREQ(2, 33)
    struct mallinfo2 heap = mallinfo2();
#else
    struct mallinfo heap = mallinfo();
#endif
    return (int64_t)(heap.uordblks + heap.hblkhd) - (cuconform_link ? cuconform_link->standin_count("heap_taken") : 0);
}

int64_t probe_objects(void)
{
    return cuconform_link ? cuconform_link->standin_count("objects_live") : 0;
}

int64_t probe_lost_images(void)
{
    return cuconform_link ? cuconform_link->standin_count("images_lost") : 0;
}

void probe_explain(const char *cause, const char *function)
{
    if (cuconform_link && cause)
        mark(MARK_CAUSE, cause, 0);
    if (cuconform_link && function)
        mark(MARK_BLAME, function, 0);
}

int gets_through(void (*work)(void *), void *data)
{
    jmp_buf end, *outer = step_end;
    step_end = &end;
    if (setjmp(end)) {
        step_end = outer;
        return 0;
    }
    work(data);
    step_end = outer;
    return 1;
}

static void run_step(void *step)
{
    ((const struct probe_step *)step)->run();
}

static void run(const struct probe_step *step)
{
    probe_begin(step->name);
    gets_through(run_step, (void *)step);
    probe_release();
    end_actors();
    probe_delay(0);
    if (cuconform_link)
        cuconform_link->arm->mode = ARM_OFF;
}

int probe_main(int argc, char **argv, const struct probe_step *steps)
{
    int named = 0;
    arguments = argv + 1;
    all_steps = steps;
    if (*probe_option("actor")) {
        serve((void *)strtol(probe_option("actor"), NULL, 10));
        return 0;
    }
    for (int index = 1; index < argc; index++) {
        if (!strncmp(argv[index], "--", 2))
            continue;
        const struct probe_step *step = steps;
        while (step->name && strcmp(step->name, argv[index]))
            step++;
        if (!step->name) {
            fprintf(stderr, "%s has no step %s\n", argv[0], argv[index]);
            return 2;
        }
        run(step);
        named++;
    }
    for (; !named && steps->name; steps++)
        run(steps);
    probe_end();
    return failures && !cuconform_link;
}
