/* One limit for several threads or processes, as they come, race, exit and are killed. The first process only directs. */
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shown.h"

enum { PARTS = 32, MOST_PARTS = PARTS + 4, MOST_MEMBERS = 4, MOST_CALLS = 12, MOST_GAPS = 6, RACE_MS = 50, MOST_ROUNDS = 200,
       MOST_SPINS = 100000 };
static const double RECLAIM_SECONDS = 2; /* a hook may look for the dead only now and then */
static const double CROWD_SECONDS = 0.5, IDLE_SECONDS = 0.3;

static size_t part(void)
{
    return in_granules(limit() / PARTS - 1);
}

/* What each member does. */
static __thread CUdeviceptr held[MOST_PARTS];
static __thread int held_count;

static void join(void *unused)
{
    CUcontext context;
    (void)unused;
    OK(cuInit(0));
    CUresult result = cuDevicePrimaryCtxRetain(&context, 0);
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        probe_skip("the limit has no room for this many contexts");
    OK(result);
    OK(cuCtxSetCurrent(context));
}

/* Goes towards holding this many parts, and says how many it does. */
static void hold(void *given)
{
    int *wanted = given;
    while (held_count < *wanted && !cuMemAlloc_v2(&held[held_count], part()))
        held_count++;
    while (held_count > *wanted)
        OK(cuMemFree_v2(held[--held_count]));
    *wanted = held_count;
}

static void take_piece(void *piece)
{
    take(piece);
}

static void check_counting(void *way)
{
    needs_counting(*(enum way *)way);
}

static void measure(void *room)
{
    *(size_t *)room = measured_room();
}

/* The group, as the first process knows it. `capacity` is by the number of members, since each context may count. */
static struct member {
    struct probe_actor *actor;
    int parts;
} members[MOST_MEMBERS], *const first = members, *const second = members + 1, *const third = members + 2;
static int capacity[MOST_MEMBERS + 1];

static void add(struct member *member, enum probe_kind kind)
{
    *member = (struct member){probe_actor(kind), 0};
    ON(member->actor, join, kind);
}

static void end(struct member *member, void (*how)(struct probe_actor *))
{
    how(member->actor);
    *member = (struct member){0};
}

static void set(struct member *member, int parts)
{
    ON(member->actor, hold, parts);
    member->parts = parts;
}

/* The member takes all that it can. The group must then hold the limit, and what it has held before. */
static void fills(struct member *member, const char *when)
{
    int others = -member->parts, count = 0;
    for (struct member *each = members; each < members + MOST_MEMBERS; each++)
        others += each->parts, count += !!each->actor;
    size_t kept_back = count * probe_context_memory() + margin(limit()) + part();
    int least = capacity[count] ? capacity[count] - 1 : limit() > kept_back ? (int)((limit() - kept_back) / part()) : 0;
    int most = capacity[count] ? capacity[count] + 1 : (int)((limit() + rounding(limit())) / part());
    for (double since = seconds_now(); set(member, MOST_PARTS - others), is_limited();) {
        if (others + member->parts >= least || seconds_now() - since > RECLAIM_SECONDS)
            break;
        usleep(100000);
    }
    int sum = others + member->parts;
    needs_room(sum == MOST_PARTS);
    DEMAND(!is_limited() || sum <= most, "the processes together get no more than the limit",
           "%s they hold %zu MiB, where %zu MiB fit", when, sum * part() / MIB, most * part() / MIB);
    DEMAND(!is_limited() || sum >= least, "what the others do not hold is granted", "%s they get %zu MiB together, where %zu MiB fit",
           when, sum * part() / MIB, least * part() / MIB);
    capacity[count] = capacity[count] ? capacity[count] : sum;
}

static void measure_group(struct member *member)
{
    fills(member, "with one taking all,");
    set(member, 0);
}

/* The hook is woken before the fork, as in a server that loads its libraries and then starts workers. */
static void begin(enum probe_kind kind)
{
    int version;
    OK(cuDriverGetVersion(&version));
    add(first, kind);
    ON(first->actor, check_counting, (enum way){PLAIN});
    measure_group(first);
    add(second, kind);
    measure_group(second);
}

static void sum(enum probe_kind kind)
{
    begin(kind);
    set(first, capacity[2] / 2);
    fills(second, "with half taken by the first,");
    fills(first, "with the rest taken by the second,");
    set(second, 0);
    fills(first, "after the second has freed its part,");
}

static void sum_forked(void) { sum(PROBE_FORKED); }
static void sum_afresh(void) { sum(PROBE_AFRESH); }

/* The pool then keeps the piece. The second time, the piece comes out of what it kept, and is held. */
static void use_pool(void *given)
{
    struct piece *piece = given;
    int is_first = !piece->pool;
    if (is_first)
        keep_up_to(piece->pool = new_pool(), UINT64_MAX);
    if (take(piece) && is_first)
        give_back(*piece);
}

static void measure_held(void *held)
{
    *(size_t *)held = probe_used_memory();
}

static void kept_by_pool(void)
{
    size_t held = 0, after = 0, room = 0;
    begin(PROBE_FORKED);
    ON(first->actor, check_counting, (enum way){POOL});
    struct piece piece = {.way = POOL, .size = capacity[2] / 2 * part()};
    for (int turn = 0; turn < 2; turn++) {
        ON(first->actor, use_pool, piece);
        ON(first->actor, measure_held, held);
        set(second, MOST_PARTS);
        int got = second->parts;
        set(second, 0);
        ON(first->actor, measure, room);
        ON(first->actor, measure_held, after);
        if (after < held) /* the hook has trimmed the pool to make room */
            return;
        DEMAND(!is_limited() || is_near(got * part(), room, 16 * limit()), "what one process's pool holds counts alike for all",
               "beside a pool that %s %zu MiB, its own process is granted %zu MiB, and another %zu MiB", turn ? "has lent" : "keeps",
               piece.size / MIB, room / MIB, got * part() / MIB);
    }
}

static void newcomer(void)
{
    begin(PROBE_AFRESH);
    end(second, probe_quit);
    set(first, capacity[2] / 2);
    add(second, PROBE_AFRESH);
    fills(second, "after one more has started,");
}

static void leaves(void (*how)(struct probe_actor *), const char *when)
{
    begin(PROBE_FORKED);
    fills(first, "with the first taking all,");
    end(first, how);
    fills(second, when);
    set(second, capacity[2] / 2);
    add(first, PROBE_AFRESH);
    fills(first, "after another has taken its place,");
}

static void exits(void) { leaves(probe_quit, "after a process has exited with its memory held,"); }
static void killed(void) { leaves(probe_kill, "after a process was killed,"); }

/* A table of processes may be packed when one leaves. Those that stay must keep their counts, and go on changing them. */
static void others_stay(void (*how)(struct probe_actor *))
{
    begin(PROBE_FORKED);
    add(third, PROBE_FORKED);
    set(first, 1);
    set(third, 4);
    end(first, how);
    fills(second, "after the oldest of three has left,");
    set(second, 0);
    set(third, capacity[2] / 2);
    fills(second, "after the youngest has then taken more,");
    end(second, how);
    add(first, PROBE_AFRESH);
    fills(first, "after another has left and one has come,");
    set(third, 0);
    fills(first, "after the youngest has freed its part,");
}

static void others_stay_exit(void) { others_stay(probe_quit); }
static void others_stay_kill(void) { others_stay(probe_kill); }

static void idle_neighbour(void)
{
    probe_need_simulated_time();
    begin(PROBE_FORKED);
    set(first, capacity[2] / 2);
    probe_rest(3600);
    fills(second, "after the first has been idle for long,");
}

static void have_a_child(void *unused)
{
    (void)unused;
    pid_t child = fork();
    if (!child)
        exit(0);
    waitpid(child, NULL, 0);
}

static void child_of_holder(void)
{
    begin(PROBE_FORKED);
    set(first, capacity[2] / 2);
    ON(first->actor, have_a_child, (int){0});
    fills(second, "after a child of the first has exited,");
}

/* A child that outlives its parent has none of its memory. */
static void leave_a_child(void *unused)
{
    (void)unused;
    if (fork())
        return;
    sleep(30);
    _exit(0);
}

static void child_outlives(void)
{
    begin(PROBE_FORKED);
    fills(first, "with the first taking all,");
    ON(first->actor, leave_a_child, (int){0});
    end(first, probe_kill);
    fills(second, "after a process was killed whose child lives on,");
}

struct look {
    enum view view;
    struct shown before;
    size_t more;
};

static void look_first(void *given)
{
    struct look *look = given;
    look->before = first_shown_by(look->view, limit());
}

static void look_again(void *given)
{
    struct look *look = given;
    expect_shown(look->view, look->before, look->more, limit(), "by another process");
}

static void shows_others(enum view view)
{
    struct look look = {.view = view};
    begin(PROBE_FORKED);
    ON(second->actor, look_first, look);
    set(first, capacity[2] / 2);
    look.more = first->parts * part();
    ON(second->actor, look_again, look);
    set(first, 0);
    look.more = 0;
    ON(second->actor, look_again, look);
}

static void shown_by_cuda(void) { shows_others(BY_CUDA); }
static void shown_by_nvml(void) { shows_others(BY_NVML); }

static void free_piece(void *given)
{
    struct piece *piece = given;
    if (!piece->result)
        give_back(*piece);
}

static const char ONE_IS_REFUSED[] = "of two allocations that do not fit together, one is refused";

static struct {
    _Atomic int arrived, holders, has_overlapped;
} *shared;

struct crowd {
    struct piece piece;
    double end;
};

/* It spins, since a sleeper wakes too late to meet the other inside the hook. To read the time would move a simulated clock. */
static int meet(struct crowd *crowd)
{
    int full = (shared->arrived++ / 2 + 1) * 2;
    for (int spins = 0; shared->arrived < full && (spins < MOST_SPINS || seconds_now() < crowd->end); spins++)
        if (spins >= MOST_SPINS)
            sched_yield();
    return shared->arrived >= full;
}

static void jostle(void *given)
{
    struct crowd *crowd = given;
    for (int round = 0; round < (is_limited() ? MOST_ROUNDS : 1) && meet(crowd); round++) {
        int granted = take(&crowd->piece);
        if (granted && shared->holders++)
            shared->has_overlapped = 1;
        meet(crowd);
        shared->holders -= granted;
        if (granted)
            OK(cuMemFree_v2(crowd->piece.handle));
    }
}

/* A gap with no call in it cannot be held open, so the two ask at the same instant, many times. */
static void ask_together(size_t size)
{
    struct crowd one = {{.size = size}, seconds_now() + CROWD_SECONDS}, other = one;
    probe_ask(first->actor, jostle, &one, sizeof one);
    ON(second->actor, jostle, other);
    probe_wait(first->actor);
    DEMAND(!is_limited() || !shared->has_overlapped, ONE_IS_REFUSED, "both got %zu MiB, when they asked at the same instant", size / MIB);
}

/* One is held between the hook's check and its count, while the other asks. A hook with a lock makes the other wait.
 * The gap is first looked for in the allocation itself, which a daemon may make, and then in each of the hook's calls. */
static void race(enum probe_kind kind, enum way way)
{
    size_t room = 0;
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    add(first, kind);
    add(second, kind);
    ON(first->actor, check_counting, way);
    ON(first->actor, measure, room);
    for (int turn = 0, was_held = 1; (was_held || turn == 1) && turn <= MOST_GAPS; turn++) {
        struct piece one = exact_piece(way, in_granules(room / 4 * 3)), other = one;
        probe_hold(first->actor, turn ? NULL : way_names[way].function, turn ? turn - 1 : 0, turn > 0);
        probe_ask(first->actor, take_piece, &one, sizeof one);
        if (!(was_held = probe_is_held(first->actor)))
            probe_release();
        probe_ask(second->actor, take_piece, &other, sizeof other);
        probe_has_answered(second->actor, RACE_MS);
        probe_release();
        probe_wait(first->actor);
        probe_wait(second->actor);
        DEMAND(!is_limited() || one.result || other.result, ONE_IS_REFUSED,
               "both got %zu MiB of %zu, when one asked while the other was in a call of the driver", one.size / MIB, room / MIB);
        ON(first->actor, free_piece, one);
        ON(second->actor, free_piece, other);
    }
    if (way == PLAIN)
        ask_together(in_granules(room / 4 * 3));
}

#define RACES(name, way) \
    static void threads_##name(void) { race(PROBE_THREAD, way); } \
    static void processes_##name(void) { race(PROBE_FORKED, way); }
RACES(plain, PLAIN)
RACES(async, ASYNC)
RACES(virtual, VIRTUAL)

static void take_and_free(void *unused)
{
    (void)unused;
    hold(&(int){held_count + 1});
    hold(&(int){0});
}

static void join_and_take(void *unused)
{
    join(unused);
    hold(&(int){1});
}

/* Any call meanwhile is from a thread of the hook's own. */
static void stand_idle(void *unused)
{
    (void)unused;
    usleep(is_limited() ? (useconds_t)(IDLE_SECONDS * 1e6) : 0);
}

/* A process is killed in each call that reaches the driver, the hook's own too, as soon as that has been done. */
static void dies_in(void (*work)(void *), int has_joined)
{
    begin(PROBE_FORKED);
    for (int skipped = 0, was_held = 1; was_held && skipped < MOST_CALLS; skipped++) {
        end(second, probe_quit);
        if (has_joined) {
            add(second, PROBE_FORKED);
            set(second, capacity[2] / 2);
        } else {
            second->actor = probe_actor(PROBE_FORKED);
        }
        probe_hold(second->actor, NULL, skipped, 1);
        probe_ask(second->actor, work, NULL, 0);
        was_held = probe_is_held(second->actor);
        end(second, probe_kill);
        probe_release();
        fills(first, "after a process was killed inside a call,");
        set(first, 0);
        add(second, PROBE_FORKED);
    }
}

static void dies_allocating(void) { dies_in(take_and_free, 1); }
static void dies_starting(void) { dies_in(join_and_take, 0); }
static void dies_idle(void) { dies_in(stand_idle, 1); }

STEPS({"forked", sum_forked}, {"afresh", sum_afresh}, {"newcomer", newcomer}, {"kept-by-pool", kept_by_pool}, {"exits", exits}, {"killed", killed},
      {"others-stay-exit", others_stay_exit}, {"others-stay-kill", others_stay_kill}, {"child-of-holder", child_of_holder},
      {"idle-neighbour", idle_neighbour},
      {"child-outlives", child_outlives}, {"cuda", shown_by_cuda}, {"nvml", shown_by_nvml}, {"threads-plain", threads_plain},
      {"threads-async", threads_async}, {"threads-virtual", threads_virtual}, {"processes-plain", processes_plain},
      {"processes-async", processes_async}, {"processes-virtual", processes_virtual}, {"allocating", dies_allocating},
      {"starting", dies_starting}, {"idle", dies_idle})
