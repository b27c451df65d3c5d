/* The other threads and processes. Each plays the parts that it is given, one at a time. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#include "player.h"

enum { OVER = 0, LOOK_EVERY = 20 }; /* no part is at this place; milliseconds */

/* An actor takes the mutex of its next part before it gives up that of the last. So a wait for a part needs no timeout,
 * which would keep the launcher busy, and a death is still noticed. */
static struct turn {
    sem_t given, started;
    pthread_mutex_t playing[2];
    unsigned parts; /* that it has been given */
    uint64_t place;
    pid_t process; /* of one that is a process's first thread */
    pid_t starter; /* only that process can join it, or wait for it */
    pthread_t thread;
    bool is_there, is_busy;
} *turns;
struct common *common;
static int segment = -1;
static const char *script_path;

/* A process that starts afresh finds a segment by its number, whatever a hook does to descriptors and variables. */
void *actors_open(const char *script, size_t size, bool is_found_afresh, int given)
{
    size += MOST_PLAYED_ACTORS * sizeof *turns + sizeof *common;
    script_path = script;
    segment = is_found_afresh ? shmget(IPC_PRIVATE, size, 0600) : given;
    turns = segment < 0 ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0) : shmat(segment, NULL, 0);
    if (turns == MAP_FAILED || (is_found_afresh && shmctl(segment, IPC_RMID, NULL))) {
        perror("the player cannot share memory");
        _exit(2);
    }
    common = (struct common *)(turns + MOST_PLAYED_ACTORS);
    return common + 1;
}

static void *serve(void *given)
{
    struct turn *turn = given;
    pthread_mutex_lock(&turn->playing[1]);
    sem_post(&turn->started);
    for (unsigned part = 1;; part++) {
        while (sem_wait(&turn->given))
            continue;
        if (turn->place == OVER)
            break;
        play_part(turn->place);
        pthread_mutex_trylock(&turn->playing[(part + 1) % 2]); /* it is free, and TSan would take a lock for a cycle */
        pthread_mutex_unlock(&turn->playing[part % 2]);
    }
    if (turn->process)
        exit(0);
    return NULL;
}

void actor_serve(uint64_t actor)
{
    serve(&turns[actor]);
}

static const struct timespec *after(int milliseconds, struct timespec *until)
{
    clock_gettime(CLOCK_REALTIME, until);
    until->tv_nsec += milliseconds * 1000000;
    until->tv_sec += until->tv_nsec / 1000000000, until->tv_nsec %= 1000000000;
    return until;
}

/* The play cannot go on without it. The witness has written down how it died. */
static void lose_actor(void)
{
    _exit(1);
}

/* With 0, it waits for as long as that takes. */
bool actor_has_finished(uint64_t actor, int milliseconds)
{
    struct turn *turn = &turns[actor];
    pthread_mutex_t *part = &turn->playing[turn->parts % 2];
    if (!turn->is_busy)
        return true;
    int error = milliseconds ? pthread_mutex_timedlock(part, after(milliseconds, &(struct timespec){0})) : pthread_mutex_lock(part);
    if (error == ETIMEDOUT)
        return false;
    if (error)
        lose_actor();
    turn->is_busy = false;
    pthread_mutex_unlock(part);
    return true;
}

static void wait_for(uint64_t actor)
{
    actor_has_finished(actor, 0);
}

void actor_end(uint64_t actor)
{
    struct turn *turn = &turns[actor];
    int status;
    if (!turn->is_there)
        return;
    wait_for(actor);
    turn->is_there = false;
    turn->place = OVER;
    sem_post(&turn->given);
    /* The mutex comes last, since qemu-user does not give up those of a thread that has ended. */
    if (turn->starter == getpid() && !turn->process) {
        pthread_join(turn->thread, NULL);
    } else if (turn->process && waitpid(turn->process, &status, 0) > 0) {
        if (status)
            lose_actor();
    } else {
        pthread_mutex_lock(&turn->playing[(turn->parts + 1) % 2]);
        pthread_mutex_unlock(&turn->playing[(turn->parts + 1) % 2]);
    }
}

static void start_afresh(uint64_t actor)
{
    char option[64];
    snprintf(option, sizeof option, "--actor=%u,%d", (unsigned)actor, segment);
    execl("/proc/self/exe", program_invocation_name, script_path, option, (char *)NULL);
    perror("the player cannot start again");
    _exit(2);
}

void actor_spawn(uint64_t actor, enum actor kind)
{
    struct turn *turn = &turns[actor];
    pthread_mutexattr_t shared;
    pid_t child = 0;
    if (turn->process)
        actor_kill(actor);
    actor_end(actor);
    *turn = (struct turn){.starter = getpid(), .is_there = true};
    common->actors = actor < common->actors ? common->actors : actor + 1;
    sem_init(&turn->given, 1, 0);
    sem_init(&turn->started, 1, 0);
    pthread_mutexattr_init(&shared);
    pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&shared, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&turn->playing[0], &shared);
    pthread_mutex_init(&turn->playing[1], &shared);
    if (kind == ACTOR_THREAD ? pthread_create(&turn->thread, NULL, serve, turn) : (child = fork()) < 0)
        lose_actor();
    if (kind != ACTOR_THREAD && !child) {
        turn->process = getpid();
        kind == ACTOR_AFRESH ? start_afresh(actor) : actor_serve(actor);
    }
    while (sem_timedwait(&turn->started, after(LOOK_EVERY, &(struct timespec){0})))
        if (child && waitpid(child, NULL, WNOHANG))
            lose_actor();
}

void actor_play(uint64_t actor, uint64_t place, bool waits)
{
    struct turn *turn = &turns[actor];
    wait_for(actor);
    turn->place = place, turn->parts++, turn->is_busy = true;
    sem_post(&turn->given);
    if (waits)
        wait_for(actor);
}

pid_t actor_process(uint64_t actor)
{
    return turns[actor].is_there ? turns[actor].process : 0;
}

pid_t actor_kill(uint64_t actor)
{
    pid_t process = actor_process(actor);
    if (process && !kill(process, SIGKILL))
        waitpid(process, NULL, 0);
    turns[actor].is_there = turns[actor].is_busy = false;
    return process;
}

void actors_join(void)
{
    for (uint64_t actor = 0; actor < common->actors; actor++)
        wait_for(actor);
}

void actors_close(void)
{
    for (uint64_t actor = 0; actor < common->actors; actor++)
        if (actor_process(actor))
            actor_kill(actor);
}
