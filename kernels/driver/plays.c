/* Plays the moves in the option --moves, such as "main 0 take 3 async 5; child 1 launch 3; child 1 kill 0".
 * Each has an actor, a device, a verb and a slot. `take` also has a path, and a size in sixteenths of the limit. */
#include <stdio.h>
#include <unistd.h>

#include "shown.h"

enum { ACTORS = 4, SLOTS = 16, DEVICES = 2, FIRST_PROCESS = 2 };
static const char *const actor_names[ACTORS] = {"main", "thread", "child", "other"};

struct move {
    char verb[16];
    int device, is_skipped;
    struct piece piece;
    uint64_t value; /* that the slot's first word holds */
};

static size_t unit_on(int device)
{
    return limit() ? in_granules(limit_on(device) / 16 - 1) : 2 * MIB;
}

static int has_address(enum way way)
{
    return way != VIRTUAL && way != FLAT_ARRAY && way != DEEP_ARRAY && way != MIPMAP;
}

/* What an actor does. */
static int enter(int device)
{
    static __thread CUcontext contexts[DEVICES];
    OK(cuInit(0));
    CUresult result = contexts[device] ? CUDA_SUCCESS : cuDevicePrimaryCtxRetain(&contexts[device], device);
    if (result == CUDA_ERROR_OUT_OF_MEMORY && limit())
        return 0;
    OK(result);
    OK(cuCtxSetCurrent(contexts[device]));
    return 1;
}

static void launch_on(struct move *move)
{
    struct addition addition = {move->piece.handle, 1, 2};
    CUmodule module;
    CUfunction kernel;
    OK(cuModuleLoadData(&module, ADD_PTX));
    OK(cuModuleGetFunction(&kernel, module, KERNEL_NAME));
    OK(cuLaunchKernel(kernel, 2, 1, 1, 1, 1, 1, 0, NULL, ARGUMENTS(addition), NULL));
    move->value += 6;
}

static void make(void *given)
{
    struct move *move = given;
    uint64_t found = move->value;
    if ((move->is_skipped = !enter(move->device)))
        return;
    if (!strcmp(move->verb, "take")) {
        if (take(&move->piece) && has_address(move->piece.way))
            OK(cuMemcpyHtoD_v2(move->piece.handle, &move->value, sizeof move->value));
        OK(cuCtxSynchronize());
        return;
    }
    if (!strcmp(move->verb, "free"))
        return give_back(move->piece);
    if (!strcmp(move->verb, "launch") && has_address(move->piece.way))
        return launch_on(move);
    if (has_address(move->piece.way))
        OK(cuMemcpyDtoH_v2(&found, move->piece.handle, sizeof found));
    DEMAND(found == move->value, "memory keeps what was copied and added to it", "it has %" PRIu64 ", and not %" PRIu64, found, move->value);
}

/* What the first process knows. A slot with no size is empty. Its own two threads are process 0. */
static struct probe_actor *actors[ACTORS];
static struct slot {
    int process;
    struct move move;
} slots[SLOTS];
static int has_context[ACTORS][DEVICES];

static void on(int actor, struct move *move)
{
    if (actor && !actors[actor])
        actors[actor] = probe_actor(actor < FIRST_PROCESS ? PROBE_THREAD : PROBE_AFRESH);
    if (actor)
        ON(actors[actor], make, *move);
    else
        make(move);
    has_context[actor < FIRST_PROCESS ? 0 : actor][move->device] |= !move->is_skipped;
}

/* With a process of -1, everyone's. At most, each context counts, and a block of a pool for each piece. */
static size_t held_on(int device, int process, int at_most)
{
    size_t sum = 0;
    for (struct slot *slot = slots; slot < slots + SLOTS; slot++)
        if (slot->move.piece.size && slot->move.device == device && (process < 0 || slot->process == process))
            sum += slot->move.piece.size + (at_most ? 32 * MIB : 0);
    for (int actor = 0; at_most && actor < ACTORS; actor++)
        sum += has_context[actor][device] * probe_context_memory();
    return sum;
}

static void take_into(struct slot *slot, int actor, struct move move, const char *text)
{
    int process = actor < FIRST_PROCESS ? 0 : actor, device = move.device;
    size_t most = limit_on(device), size = move.piece.size;
    for (double since = seconds_now(); on(actor, &move), !move.is_skipped && move.piece.result; usleep(100000)) {
        if (most && held_on(device, -1, 1) + size + 32 * MIB + margin(most) > most)
            return;
        if (seconds_now() - since < 2 && most)
            continue;
        probe_explain("out-of-memory", way_names[move.piece.way].function);
        DEMAND(0, "what fits the limit is granted", "`%s` was refused with %zu MiB held", text, held_on(device, -1, 0) / MIB);
    }
    if (move.is_skipped)
        return;
    *slot = (struct slot){process, move};
    size_t held = held_on(device, strcmp(probe_option("scope"), "group") ? process : -1, 0);
    if (!is_limited() || !most || held <= most + rounding(most))
        return;
    probe_explain("over-limit", way_names[move.piece.way].function);
    DEMAND(0, "no more than the limit is granted", "after `%s`, %zu MiB are held of %zu", text, held / MIB, most / MIB);
}

static void end(int actor, int is_killed)
{
    if (actor < FIRST_PROCESS || !actors[actor])
        return;
    (is_killed ? probe_kill : probe_quit)(actors[actor]);
    actors[actor] = NULL;
    memset(has_context[actor], 0, sizeof has_context[actor]);
    for (struct slot *slot = slots; slot < slots + SLOTS; slot++)
        slot->move.piece.size = slot->process == actor ? 0 : slot->move.piece.size;
}

/* Plain memory is freed with the move's device current, which need not be its own. */
static void use(struct slot *slot, int actor, struct move move)
{
    int is_free = !strcmp(move.verb, "free");
    strcpy(slot->move.verb, is_free ? "read" : move.verb);
    on(actor, &slot->move);
    if (!is_free)
        return;
    move.piece = slot->move.piece;
    move.device = move.piece.way == PLAIN ? move.device : slot->move.device;
    on(actor, &move);
    slot->move.piece.size *= move.is_skipped;
}

/* A move that the earlier ones have left nothing for is passed over, so any part of a list can be played. */
static void play_move(const char *text, int devices, const int *is_used)
{
    char who[16], path[24] = "plain";
    struct move move = {0};
    unsigned number, parts = 1, actor = 0;
    int fields = sscanf(text, "%15s %d %15s %u %23s %u", who, &move.device, move.verb, &number, path, &parts);
    while (actor < ACTORS && strcmp(who, actor_names[actor]))
        actor++;
    while (move.piece.way < WAYS && strcmp(path, way_names[move.piece.way].name))
        move.piece.way++;
    DEMAND(fields >= 4 && actor < ACTORS && move.piece.way < WAYS && number < SLOTS && move.device >= 0, "each move can be read", "`%s` cannot", text);
    struct slot *slot = &slots[number];
    move.device %= devices;
    move.piece = exact_piece(move.piece.way, parts * unit_on(move.device));
    move.piece.device = move.device, move.value = 1000 * number + parts;
    if (!strcmp(move.verb, "exit") || !strcmp(move.verb, "kill")) {
        end(actor, !strcmp(move.verb, "kill"));
    } else if (!strcmp(move.verb, "take")) {
        if (!slot->move.piece.size && is_used[move.piece.way])
            take_into(slot, actor, move, text);
    } else if (slot->move.piece.size) {
        use(slot, slot->process ? slot->process : (int)actor % FIRST_PROCESS, move);
    }
}

static void play(void)
{
    char *moves = strdup(probe_option("moves")), *rest;
    int devices, is_used[WAYS];
    start();
    has_context[0][0] = 1;
    OK(cuDeviceGetCount(&devices));
    for (enum way way = 0; way < WAYS; way++)
        is_used[way] = !limit() || (strstr(moves, way_names[way].name) && is_counted(way));
    for (char *text = strtok_r(moves, ";", &rest); text; text = strtok_r(NULL, ";", &rest))
        play_move(text + strspn(text, " \n"), devices < DEVICES ? devices : DEVICES, is_used);
}

STEPS({"play", play})
