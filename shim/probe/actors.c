/* Other threads and processes that do what a step asks of them, and holding one of them inside a call. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "inside.h"

enum { MOST_ACTORS = 32, MOST_ARGUMENTS = 64 };

/* `work` counts from the program's steps, so that it means the same in a process that was started afresh. */
struct message {
    intptr_t work;
    int has_failed;
    _Alignas(16) char data[PROBE_MOST_DATA];
};

static struct probe_actor {
    int line;
    pid_t pid; /* 0 for a thread */
    pthread_t thread;
    void *data;
    size_t size;
    int is_live, is_busy;
} actors[MOST_ACTORS];

static int receive(int line, struct message *message)
{
    ssize_t got;
    while ((got = recv(line, message, sizeof *message, 0)) < 0 && errno == EINTR)
        continue;
    return got == sizeof *message;
}

static void do_work(void *given)
{
    struct message *message = given;
    ((void (*)(void *))((intptr_t)all_steps + message->work))(message->data);
}

void *serve(void *given)
{
    int line = (int)(intptr_t)given;
    for (struct message message; receive(line, &message) && message.work;) {
        message.has_failed = !gets_through(do_work, &message);
        send(line, &message, sizeof message, MSG_NOSIGNAL);
    }
    close(line);
    return NULL;
}

static void __attribute__((noreturn)) start_afresh(int line)
{
    char option[32], *command[MOST_ARGUMENTS + 3] = {arguments[-1], option};
    snprintf(option, sizeof option, "--actor=%d", line);
    for (int index = 0; index < MOST_ARGUMENTS && arguments[index]; index++)
        command[index + 2] = arguments[index];
    fcntl(line, F_SETFD, 0);
    execv("/proc/self/exe", command);
    _exit(126);
}

struct probe_actor *probe_actor(enum probe_kind kind)
{
    struct probe_actor *actor = actors;
    int ends[2];
    while (actor < actors + MOST_ACTORS && actor->is_live)
        actor++;
    probe_expect(actor < actors + MOST_ACTORS && !socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), "an actor can be made");
    *actor = (struct probe_actor){.line = ends[0]};
    if (kind == PROBE_THREAD) {
        probe_expect(!pthread_create(&actor->thread, NULL, serve, (void *)(intptr_t)ends[1]), "a thread can be made");
    } else {
        fflush(NULL);
        probe_expect((actor->pid = fork()) >= 0, "a process can be made");
        if (!actor->pid && kind == PROBE_AFRESH)
            start_afresh(ends[1]);
        if (!actor->pid) {
            serve((void *)(intptr_t)ends[1]);
            exit(0);
        }
        close(ends[1]);
    }
    actor->is_live = 1;
    return actor;
}

void probe_ask(struct probe_actor *actor, void (*work)(void *), void *data, size_t size)
{
    struct message message = {.work = (intptr_t)work - (intptr_t)all_steps};
    probe_expect(size <= sizeof message.data, "an actor's data fits in PROBE_MOST_DATA");
    if (size)
        memcpy(message.data, data, size);
    actor->data = data, actor->size = size, actor->is_busy = 1;
    send(actor->line, &message, sizeof message, MSG_NOSIGNAL);
}

int probe_has_answered(struct probe_actor *actor, int milliseconds)
{
    return poll(&(struct pollfd){actor->line, POLLIN, 0}, 1, milliseconds) > 0;
}

void probe_wait(struct probe_actor *actor)
{
    struct message message;
    DEMAND(receive(actor->line, &message), "each process gets through its work", "one has ended in the middle of it");
    actor->is_busy = 0;
    if (message.has_failed)
        end_step();
    if (actor->size)
        memcpy(actor->data, message.data, actor->size);
}

static int end_actor(struct probe_actor *actor)
{
    int status = 0;
    send(actor->line, &(struct message){0}, sizeof(struct message), MSG_NOSIGNAL);
    if (actor->pid)
        while (waitpid(actor->pid, &status, 0) < 0 && errno == EINTR)
            continue;
    else if (actor->is_busy)
        pthread_detach(actor->thread);
    else
        pthread_join(actor->thread, NULL);
    close(actor->line);
    actor->is_live = 0;
    return status;
}

void probe_quit(struct probe_actor *actor)
{
    int status = end_actor(actor);
    DEMAND(!status, "a process exits with status 0", "its wait status is %#x", status);
}

void probe_kill(struct probe_actor *actor)
{
    probe_expect(actor->pid, "only a process is killed");
    kill(actor->pid, SIGKILL);
    end_actor(actor);
    if (cuconform_link)
        cuconform_link->mark(MARK_KILLED, "", actor->pid);
}

static void wake_barrier(void)
{
    syscall(SYS_futex, &cuconform_link->trap->at_barrier, FUTEX_WAKE, INT_MAX);
}

void end_actors(void)
{
    for (struct probe_actor *actor = actors; actor < actors + MOST_ACTORS; actor++)
        if (actor->is_live)
            actor->pid ? probe_kill(actor) : (void)end_actor(actor);
    if (cuconform_link && atomic_exchange(&cuconform_link->trap->at_barrier, 0))
        wake_barrier();
}

static struct trap *the_trap(void)
{
    if (!cuconform_link)
        probe_skip("barriers and held calls need the witness");
    return cuconform_link->trap;
}

void probe_barrier(unsigned count)
{
    uint32_t full = (the_trap()->at_barrier++ / count + 1) * count;
    if (the_trap()->at_barrier >= full)
        wake_barrier();
    for (uint32_t there; (there = the_trap()->at_barrier) && there < full;)
        syscall(SYS_futex, &the_trap()->at_barrier, FUTEX_WAIT, there, NULL);
}

void probe_hold(struct probe_actor *actor, const char *entry, int skipped, int after)
{
    struct trap *trap = the_trap();
    trap->entry = entry ? table_find(cuconform_link->table, entry) : NO_ENTRY;
    trap->pid = entry ? 0 : (uint32_t)(actor->pid ? actor->pid : getpid());
    trap->skipped = skipped, trap->times = 1, trap->seen = trap->sprung = 0;
    trap->mode = after ? TRAP_HOLD_AFTER : TRAP_HOLD_BEFORE;
}

int probe_is_held(struct probe_actor *actor)
{
    while (!the_trap()->sprung && !probe_has_answered(actor, 1))
        continue;
    return the_trap()->sprung;
}

void probe_release(void)
{
    if (cuconform_link && cuconform_link->trap->mode != TRAP_FAIL_OWN)
        cuconform_link->trap->mode = TRAP_OFF;
}
