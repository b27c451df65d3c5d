/* A lock that is given back more often than it was taken shows a path with no lock, whether or not two threads meet there.
 * The player's definitions come before the C library's, for the hook too. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include "witness_link.h"

extern struct cuconform_link *cuconform_link;

/* A sanitizer's definitions would have come first, and it must see every call to know which accesses are ordered. */
__attribute__((weak)) __typeof__(pthread_mutex_unlock) __interceptor_pthread_mutex_unlock;
__attribute__((weak)) __typeof__(sem_init) __interceptor_sem_init;
__attribute__((weak)) __typeof__(sem_post) __interceptor_sem_post;

static void note(enum aspect aspect)
{
    static _Atomic int count;
    if (cuconform_link && count++ < 1000)
        cuconform_link->mark(MARK_CHANGED, "", aspect);
}

/* Other kinds of mutex refuse this themselves. */
int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    if (mutex->__data.__kind == PTHREAD_MUTEX_NORMAL && !mutex->__data.__lock)
        note(ASPECT_MUTEX);
    if (__interceptor_pthread_mutex_unlock)
        return __interceptor_pthread_mutex_unlock(mutex);
    return mtx_unlock((mtx_t *)mutex) == thrd_success ? 0 : EPERM;
}

/* A semaphore is taken for a lock if this process has started it at 1. */
enum { MOST_LOCKS = 64 };
static sem_t *_Atomic locks[MOST_LOCKS];
static _Atomic unsigned lock_count;

/* The hook may have a dlsym of its own. */
static void *next_function(const char *name)
{
    void *found = NULL;
    for (const char *const *version = (const char *const[]){"GLIBC_2.34", "GLIBC_2.17", "GLIBC_2.2.5", NULL}; *version && !found; version++)
        found = dlvsym(RTLD_NEXT, name, *version);
    return found;
}
#define NEXT(name) ({ static __typeof__(&name) _Atomic next; __interceptor_##name ?: next ?: (next = (__typeof__(&name))next_function(#name)); })

int sem_init(sem_t *semaphore, int is_shared, unsigned value)
{
    for (unsigned index = 0; index < MOST_LOCKS; index++)
        if (locks[index] == semaphore)
            locks[index] = NULL;
    if (value == 1)
        locks[lock_count++ % MOST_LOCKS] = semaphore;
    return NEXT(sem_init)(semaphore, is_shared, value);
}

/* One that a thread of the hook's own posts is a signal or a count, so only the program's first thread is watched. */
int sem_post(sem_t *semaphore)
{
    int value = 0;
    for (unsigned index = 0; index < MOST_LOCKS && index < lock_count; index++)
        if (locks[index] == semaphore && !sem_getvalue(semaphore, &value) && value == 1 && syscall(SYS_gettid) == getpid())
            note(ASPECT_SEMAPHORE);
    return NEXT(sem_post)(semaphore);
}
