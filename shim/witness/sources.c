/* The host memory that captured copies read. What has changed in it is written down before each launch of a graph. */
#include <pthread.h>
#include <stdlib.h>

#include "faults.h"

static struct source {
    const void *address;
    uint64_t length;
    bool is_known;
    struct source *next;
    char last[];
} *sources;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void sources_add(const void *address, uint64_t length)
{
    pthread_mutex_lock(&lock);
    struct source *source = sources;
    while (source && (source->address != address || source->length != length))
        source = source->next;
    if (!source && (source = malloc(sizeof *source + 2 * length))) {
        *source = (struct source){address, length, false, sources};
        sources = source;
    }
    trace->problems |= source ? 0 : PROBLEM_FULL;
    pthread_mutex_unlock(&lock);
}

/* It may have been freed since. */
static bool read_source(const struct source *source, char *to)
{
    if (!is_readable((uintptr_t)source->address) || !is_readable((uintptr_t)source->address + source->length - 1))
        return false;
    memcpy(to, source->address, source->length);
    return true;
}

void sources_write(void)
{
    pthread_mutex_lock(&lock);
    for (struct source *source = sources; source; source = source->next) {
        char *now = source->last + source->length;
        if (!read_source(source, now) || (source->is_known && !memcmp(now, source->last, source->length)))
            continue;
        struct host_record *record = trace_append(RECORD_HOST, 0, NO_ENTRY, sizeof *record + source->length);
        if (record) {
            record->address = (uintptr_t)source->address;
            record->length = source->length;
            memcpy(record + 1, memcpy(source->last, now, source->length), source->length);
            source->is_known = true;
        }
    }
    pthread_mutex_unlock(&lock);
}
