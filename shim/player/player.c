/* The player looks up and calls what a script tells it to: the sweep, a recording or a list of calls.
 *
 *     player SCRIPT [--afresh] [--hook-only] [--watch] BLOCK|FIRST:END...
 *
 * --afresh is for a script that starts processes afresh, each of which gets --actor=NUMBER,SEGMENT instead.
 * --hook-only leaves out the addresses that are not the hook's. --watch marks each probe that changes the hook's own
 * variables. cuconform/layouts/script.py describes the operations. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "links.h"
#include "player.h"
#include "processor.h"
#include "room.h"
#include "witness_link.h"

enum { PREFILLED_STATUS = 77, MAX_TARGETS = 64 };

typedef int (*resolver_fn)(const char *, void **, int, uint64_t, int *);

struct cuconform_link *cuconform_link;
static uint64_t *variables;
static bool *is_set, hook_only, watching;
static const uint64_t *script;
static __thread const uint64_t *at;
static __thread char *latest_arena;
static __thread bool probe_failed, last_failed;

static const void *take(uint64_t bytes)
{
    const void *start = at;
    at += padded(bytes) / 8;
    return start;
}

static const char *take_text(void)
{
    return take(strlen((const char *)at) + 1);
}

static int callback(void)
{
    return 0;
}

static void *reserve(void *where, uint64_t size)
{
    void *memory = map_large(where, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    return memory == MAP_FAILED ? NULL : memory;
}

static void set(uint64_t variable, void *value)
{
    variables[variable] = (uintptr_t)value;
    is_set[variable] = value != NULL;
}

static void *linked(enum route route, const char *name)
{
    unsigned offset = table_find(cuconform_link->table, name) * LINK_SIZE;
    /* A call to a function that is not there would end the process. */
    if (!cuconform_lazy || (cuconform_noplt && !cuconform_link->peek(cuconform_noplt + offset).target))
        return NULL;
    char *link = (route == ROUTE_LAZY ? cuconform_lazy : route == ROUTE_NOW ? cuconform_now : cuconform_noplt) + offset;
    cuconform_link->peek(link); /* makes a lazy binding happen */
    return link;
}

static void *look_up(const struct script_lookup *lookup, const char *name)
{
    static char untouched;
    void *address = &untouched;
    int status = PREFILLED_STATUS;
    if (lookup->route <= ROUTE_NOPLT)
        return linked((enum route)lookup->route, name);
    if (lookup->route == ROUTE_DEFAULT || lookup->route == ROUTE_NEXT)
        return dlsym(lookup->route == ROUTE_NEXT ? RTLD_NEXT : RTLD_DEFAULT, name);
    if (!is_set[lookup->source])
        return NULL;
    if (lookup->route == ROUTE_DLSYM)
        return dlsym((void *)variables[lookup->source], name);
    resolver_fn resolver = (resolver_fn)variables[lookup->source];
    resolver(name, &address, (int)lookup->version, lookup->flags, lookup->with_status ? &status : NULL);
    return address == &untouched ? NULL : address;
}

/* Never reused: an asynchronous call may still be working on an earlier one. */
static char *new_arena(uint64_t size)
{
    static __thread char *next, *end;
    size = (size + 319) & ~(uint64_t)63;
    if (size > (uint64_t)(end - next)) {
        uint64_t chunk = size + (16 << 20);
        if (!(next = reserve(NULL, chunk)))
            abort();
        end = next + chunk;
    }
    next += size;
    return next - size;
}

/* A hook that sends calls later must find the answer still armed when this one arrives. */
static void await_arrival(const struct arm *arm)
{
    enum { MOST_MICROSECONDS = 30000, PAUSE = 100 };
    for (unsigned waited = 0; !arm->hits && waited < MOST_MICROSECONDS; waited += PAUSE)
        usleep(PAUSE);
    usleep(PAUSE);
}

static int call_armed(const struct script_call *call, const void *outputs, const char *arena)
{
    struct arm *arm = cuconform_link->arm;
    void *function = (void *)variables[call->function];
    bool is_watched = watching && call->need == NEED_PROBE;
    uint64_t before = is_watched ? cuconform_link->hook_digest() : 0;
    arm->entry = (uint32_t)call->entry;
    arm->result = (int32_t)call->arm_result;
    arm->size = (uint32_t)call->arm_size;
    arm->hits = 0;
    arm->patience = (uint32_t)call->patience;
    memcpy(arm->outputs, outputs, call->arm_size);
    arm->mode = (uint32_t)call->arm_mode;
    if (call->need && call->entry != NO_ENTRY)
        cuconform_link->mark(MARK_NEED, "", (int64_t)call->need);
    const struct table *table = cuconform_link->table;
    const uint64_t *words = (const uint64_t *)arena;
    int result = (int)(call->entry == NO_ENTRY ? invoke(function, words, FIRST_STACK_WORD) /* one of host.c */
                                               : invoke_entry(table, table_entry(table, (unsigned)call->entry), function, words));
    if (!result && !arm->hits && call->awaited && cuconform_link->options & OPTION_SETTLE)
        await_arrival(arm);
    arm->mode = ARM_OFF;
    arm->patience = 0;
    if (is_watched && cuconform_link->hook_digest() != before)
        cuconform_link->mark(MARK_FACT, "the hook's variables changed", 1);
    return result;
}

static void show(const struct script_call *call, const struct script_place *places, const char *arena, int result)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    for (const struct script_place *place = places; place < places + call->shown; place++) {
        const char *bytes = place->amount ? arena + place->offset : *(char *const *)(arena + place->offset);
        for (size_t index = 0; place->amount ? index < (size_t)place->amount : bytes && bytes[index]; index++)
            fprintf(stream, "%02x", (unsigned char)bytes[index]);
        fputc(' ', stream);
    }
    fclose(stream);
    cuconform_link->mark(MARK_VALUE, text, (int64_t)(call->label << 32 | (uint32_t)result));
    free(text);
}

/* Returns whether every variable was set. */
static bool apply(const struct script_place *patches, uint64_t count, char *memory)
{
    bool ready = true;
    for (const struct script_place *patch = patches; patch < patches + count; patch++) {
        uint64_t own = patch->variable == VARIABLE_ARENA ? (uintptr_t)latest_arena : patch->variable == VARIABLE_CALLBACK ? (uintptr_t)callback : 0;
        uint64_t value = (own ?: variables[patch->variable]) + patch->amount;
        memcpy(memory + patch->offset, &value, sizeof value);
        ready &= own || is_set[patch->variable];
    }
    return ready;
}

static void poke(void)
{
    const struct script_place *place = take(sizeof *place);
    uint64_t count = *at++;
    const struct script_place *patches = take(count * sizeof *patches);
    const void *bytes = take((uint64_t)place->amount);
    if (is_set[place->variable])
        apply(patches, count, memcpy((char *)variables[place->variable] + place->offset, bytes, (size_t)place->amount));
}

/* Returns whether the rest of the block can still be played. */
static bool make_call(void)
{
    const struct script_call *call = take(sizeof *call);
    const struct script_place *patches = take(call->patches * sizeof *patches), *results = take(call->results * sizeof *results);
    const struct script_place *guards = take(call->guards * sizeof *guards), *shown = take(call->shown * sizeof *shown);
    const void *outputs = take(call->arm_size);
    const void *pristine = take(call->arena_size);
    bool is_once = call->need == NEED_ONCE || call->need == NEED_TRY_ONCE;
    if ((is_once && is_set[results->variable]) || (call->need == NEED_IF_FAILED && !probe_failed))
        return true;
    char *arena = latest_arena = memcpy(new_arena(call->arena_size), pristine, call->arena_size);

    bool ready = apply(patches, call->patches, arena) && is_set[call->function];
    int result = ready ? call_armed(call, outputs, arena) : -1;
    if (ready && call->label)
        show(call, shown, arena, result);
    last_failed = result;
    probe_failed = call->need == NEED_PROBE ? result : probe_failed;
    for (const struct script_place *guard = guards; guard < guards + call->guards; guard++)
        if (memcmp(arena + guard->offset, &(uint64_t){GUARD}, 8))
            cuconform_link->mark(MARK_GUARD, "", (int64_t)guard->amount);
    for (const struct script_place *place = results; place < results + call->results; place++) {
        variables[place->variable] = 0;
        memcpy(&variables[place->variable], arena + place->offset, place->amount);
        is_set[place->variable] = !result;
    }
    bool stops = result && (call->need == NEED_REQUIRED || call->need == NEED_ONCE);
    if (stops)
        cuconform_link->mark(MARK_SKIP, "something that the call needs could not be made", 0);
    return !stops;
}

/* Of several ways to one function, takes the first that leads to the hook, or else the first. */
static void prefer_hook(void)
{
    uint64_t variable = *at++, count = *at++;
    const uint64_t *candidates = take(count * 8);
    for (uint64_t index = count; index-- > 0;)
        if (is_set[candidates[index]] &&
            (!is_set[variable] || cuconform_link->peek((void *)variables[candidates[index]]).owner == OWNER_HOOK))
            set(variable, (void *)variables[candidates[index]]);
}

static void take_either(void)
{
    uint64_t variable = *at++, count = *at++;
    const uint64_t *candidates = take(count * 8);
    for (uint64_t index = count; index-- > 0;)
        if (is_set[candidates[index]])
            set(variable, (void *)variables[candidates[index]]);
}

static void forget(void)
{
    uint64_t value = variables[*at++];
    for (int whatever_value = 0; whatever_value < 2; whatever_value++)
        for (uint64_t count = *at++; count; count--, at++)
            is_set[*at] &= last_failed || !(whatever_value || variables[*at] == value);
}

static void play(void);

void play_part(uint64_t place)
{
    at = script + place;
    play();
}

/* Steps over the operations that are inside another, and returns their place. */
static uint64_t take_part(void)
{
    uint64_t length = *at++;
    return (uint64_t)((const uint64_t *)take(8 * length) - script);
}

static void repeat(void)
{
    uint64_t times = *at++, part = take_part();
    const uint64_t *after = at;
    while (times--)
        play_part(part);
    at = after;
}

/* Plays the rest of the block once for each function that the variables lead to. */
static void play_each(void)
{
    uint64_t count = *at++, targets[MAX_TARGETS], distinct = 0;
    const uint64_t *candidates = take(count * 8), *body = at;
    for (uint64_t index = 0; index < count && distinct < MAX_TARGETS; index++) {
        if (!is_set[candidates[index]])
            continue;
        struct peeked peeked = cuconform_link->peek((void *)variables[candidates[index]]);
        uint64_t seen = 0;
        while (seen < distinct && targets[seen] != peeked.target)
            seen++;
        if (seen < distinct || (hook_only && peeked.owner != OWNER_HOOK))
            continue;
        targets[distinct++] = peeked.target;
        set(VARIABLE_CHOSEN, (void *)variables[candidates[index]]);
        at = body;
        play();
    }
}

static void play(void)
{
    for (;;) {
        enum operation operation = (enum operation)*at++;
        if (operation == PLAY_STEP) {
            delay_own_calls(0);
            cuconform_link->mark(MARK_STEP, take_text(), 0);
        } else if (operation == PLAY_OPEN) {
            const uint64_t *open = take(16);
            set(open[0], dlopen(take_text(), (int)open[1]));
            if (!is_set[open[0]])
                fprintf(stderr, "%s\n", dlerror());
        } else if (operation == PLAY_PREFER) {
            prefer_hook();
        } else if (operation == PLAY_EITHER) {
            take_either();
        } else if (operation == PLAY_FORGET) {
            forget();
        } else if (operation == PLAY_SPAWN) {
            const uint64_t *spawn = take(16);
            actor_spawn(spawn[0], (enum actor)spawn[1]);
        } else if (operation == PLAY_QUIT) {
            actor_end(*at++);
        } else if (operation == PLAY_HOST) {
            const uint64_t *host = take(16);
            set(host[0], reserve(NULL, host[1]));
        } else if (operation == PLAY_POKE) {
            poke();
        } else if (operation == PLAY_ELSEWHERE) {
            const uint64_t *elsewhere = take(16);
            actor_play(elsewhere[0], take_part(), elsewhere[1]);
        } else if (operation == PLAY_REPEAT) {
            repeat();
        } else if (operation == PLAY_LOOKUP) {
            const struct script_lookup *lookup = take(sizeof *lookup);
            set(lookup->variable, look_up(lookup, take_text()));
        } else if (operation != PLAY_CALL || !make_call()) {
            if (operation == PLAY_EACH)
                play_each();
            return;
        }
    }
}

static void play_blocks(const char *text)
{
    char *rest;
    uint64_t first = strtoull(text, &rest, 10), end = *rest ? strtoull(rest + 1, NULL, 10) : first + 1;
    for (uint64_t block = first; block < end; block++)
        play_part(script[2 + block]);
}

int main(int argc, char **argv)
{
    struct stat status;
    int fd = argc > 1 ? open(argv[1], O_RDONLY) : -1;
    if (fd < 0 || fstat(fd, &status) || !cuconform_link) {
        fprintf(stderr, "the player needs a script, and the witness\n");
        return 2;
    }
    /* The number of variables, the number of blocks, then where each block starts. */
    script = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    int actor = 0, segment = -1;
    const char *first = argc > 2 ? argv[2] : "";
    sscanf(first, "--actor=%d,%d", &actor, &segment);
    variables = actors_open(argv[1], script[0] * (sizeof *variables + sizeof *is_set), !strcmp(first, "--afresh"), segment);
    is_set = (bool *)(variables + script[0]);
    if (!(cuconform_link->options & OPTION_STANDIN)) /* there the witness has mapped them */
        reserve((void *)ZEROES, 16 << 20);
    if (segment >= 0)
        actor_serve((uint64_t)actor);
    for (int index = 2; index < argc; index++) {
        if (!strcmp(argv[index], "--hook-only")) {
            hook_only = true;
        } else if (!strcmp(argv[index], "--watch")) {
            watching = true;
        } else if (*argv[index] != '-') {
            play_blocks(argv[index]);
        }
    }
    release_call();
    actors_join();
    actors_close();
    cuconform_link->settle();
    cuconform_link->mark(MARK_END, "", 0);
    return 0;
}
