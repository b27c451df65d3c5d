/* The second thread and the second process. One of the three plays at a time, and the others wait. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "player.h"

static struct turn {
    sem_t given, returned;
    const uint64_t *at; /* null ends the actor */
} *turns[2];
static pthread_t thread;
static pid_t process;

void *shared_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    return memory;
}

static void await(sem_t *semaphore)
{
    while (sem_wait(semaphore))
        continue;
}

static void *serve(void *given)
{
    struct turn *turn = given;
    while (await(&turn->given), turn->at) {
        turn->at = play_from(turn->at);
        sem_post(&turn->returned);
    }
    return NULL;
}

void spawn(enum actor actor)
{
    if (actor == ACTOR_PROCESS) {
        player_kill();
    } else if (turns[actor]) {
        turns[actor]->at = NULL;
        sem_post(&turns[actor]->given);
        pthread_join(thread, NULL);
    }
    struct turn *turn = turns[actor] = shared_memory(sizeof *turn);
    sem_init(&turn->given, 1, 0);
    sem_init(&turn->returned, 1, 0);
    if (actor == ACTOR_THREAD)
        pthread_create(&thread, NULL, serve, turn);
    else if (!(process = fork()))
        serve(turn);
}

const uint64_t *play_elsewhere(enum actor actor, const uint64_t *start)
{
    turns[actor]->at = start;
    sem_post(&turns[actor]->given);
    await(&turns[actor]->returned);
    return turns[actor]->at;
}

int player_kill(void)
{
    if (process > 0 && !kill(process, SIGKILL))
        waitpid(process, NULL, 0);
    process = 0;
    return 0;
}
