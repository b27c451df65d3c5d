/* The other threads and processes. One plays at a time, and the rest wait. */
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

enum { OVER = 0 }; /* no operation is at this place */

static struct turn {
    sem_t given, returned;
    pthread_mutex_t alive; /* the actor holds it, so its death is noticed */
    uint64_t place;
    pid_t process; /* of one that is a process's first thread */
    pid_t starter; /* only that process can join it, or wait for it */
    pthread_t thread;
    bool is_there, was_there;
} *turns;
static int segment = -1;
static const char *script_path;

/* A process that starts afresh finds a segment by its number, whatever a hook does to descriptors and variables. */
void *actors_open(const char *script, size_t size, bool is_found_afresh, int given)
{
    size += MOST_PLAYED_ACTORS * sizeof *turns;
    script_path = script;
    segment = is_found_afresh ? shmget(IPC_PRIVATE, size, 0600) : given;
    turns = segment < 0 ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0) : shmat(segment, NULL, 0);
    if (turns == MAP_FAILED || (is_found_afresh && shmctl(segment, IPC_RMID, NULL))) {
        perror("the player cannot share memory");
        _exit(2);
    }
    return turns + MOST_PLAYED_ACTORS;
}

static void *serve(void *given)
{
    struct turn *turn = given;
    pthread_mutex_lock(&turn->alive);
    for (;;) {
        sem_post(&turn->returned);
        while (sem_wait(&turn->given))
            continue;
        if (turn->place == OVER)
            break;
        turn->place = play_from(turn->place);
    }
    if (turn->process)
        exit(0);
    return NULL;
}

void actor_serve(uint64_t actor)
{
    serve(&turns[actor]);
}

static bool has_returned(struct turn *turn)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += 20000000;
    until.tv_sec += until.tv_nsec / 1000000000, until.tv_nsec %= 1000000000;
    return !sem_timedwait(&turn->returned, &until);
}

/* The play cannot go on without it. The witness has written down how it died. */
static void lose_actor(void)
{
    _exit(1);
}

void actor_end(uint64_t actor)
{
    struct turn *turn = &turns[actor];
    int status;
    if (!turn->is_there)
        return;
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
        pthread_mutex_lock(&turn->alive);
        pthread_mutex_unlock(&turn->alive);
    }
}

static void start_afresh(uint64_t actor)
{
    char option[64];
    snprintf(option, sizeof option, "--actor=%u,%d", (unsigned)actor, segment);
    execl("/proc/self/exe", "player", script_path, option, (char *)NULL);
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
    *turn = (struct turn){.starter = getpid(), .is_there = true, .was_there = true};
    sem_init(&turn->given, 1, 0);
    sem_init(&turn->returned, 1, 0);
    pthread_mutexattr_init(&shared);
    pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&shared, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&turn->alive, &shared);
    if (kind == ACTOR_THREAD ? pthread_create(&turn->thread, NULL, serve, turn) : (child = fork()) < 0)
        lose_actor();
    if (kind != ACTOR_THREAD && !child) {
        turn->process = getpid();
        kind == ACTOR_AFRESH ? start_afresh(actor) : actor_serve(actor);
    }
    while (!has_returned(turn))
        if (child && waitpid(child, NULL, WNOHANG))
            lose_actor();
}

uint64_t actor_play(uint64_t actor, uint64_t place)
{
    struct turn *turn = &turns[actor];
    turn->place = place;
    sem_post(&turn->given);
    while (!has_returned(turn))
        if (pthread_mutex_trylock(&turn->alive) != EBUSY)
            lose_actor();
    return turn->place;
}

void actor_kill(uint64_t actor)
{
    struct turn *turn = &turns[actor];
    if (turn->is_there && turn->process && !kill(turn->process, SIGKILL))
        waitpid(turn->process, NULL, 0);
    turn->is_there = false;
}

void actors_close(void)
{
    for (uint64_t actor = 1; actor < MOST_PLAYED_ACTORS && turns[actor].was_there; actor++)
        actor_kill(actor);
}
