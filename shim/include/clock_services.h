/* What the simulated clock gives the witness and the stand-in. They do not rely on interposition, which does not reach
 * the witness's namespace, nor a driver that is opened with RTLD_DEEPBIND. */
#pragma once
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

struct clock_services {
    int64_t (*peek)(clockid_t clock); /* reads it, at no charge */
    void (*charge_call)(void);
    void (*charge_poll)(void); /* for a question whose answer was "not yet" */
    int (*sleep)(const struct timespec *length, struct timespec *left);
    int (*wait)(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *deadline);
    bool (*is_spinning)(void); /* whether this thread waits only because it has used up its turn */
};
