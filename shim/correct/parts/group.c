/* The file in which processes count together. Each has a row, and a lock on it that ends with the process. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "ledger.h"
#include "loader.h"

enum { MOST_PROCESSES = 64, WHOLE = 0, ROW = MOST_DEVICES * sizeof(size_t) };
static int file = -1;
int group_row;

static struct flock lock(int command, short type, int row)
{
    struct flock range = {type, SEEK_SET, row, 1, 0};
    while (fcntl(file, command, &range) && errno == EINTR)
        continue;
    return range;
}

/* A process does not see its own lock. */
PART int group_counts(int row)
{
    return lock(F_GETLK, F_WRLCK, row).l_type != F_UNLCK;
}

PART void group_lock(void)
{
    static pid_t joined;
    const char *path = getenv("HOOK_LEDGER");
    if (!path)
        return;
    if (file < 0)
        file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0) {
        perror(path);
        _exit(1);
    }
    lock(F_SETLKW, F_WRLCK, WHOLE);
    if (joined == getpid())
        return;
    joined = getpid();
    group_row = 1;
    while (group_row < MOST_PROCESSES && lock(F_GETLK, F_WRLCK, group_row).l_type != F_UNLCK)
        group_row++;
    lock(F_SETLK, F_WRLCK, group_row);
}

PART size_t group_others(int device)
{
    size_t sum = 0, counts[MOST_DEVICES];
    for (int row = 1; file >= 0 && pread(file, counts, ROW, row * ROW) == ROW; row++)
        if (group_counts(row))
            sum += counts[device];
    return sum;
}

PART void group_unlock(const size_t own[MOST_DEVICES])
{
    if (file < 0)
        return;
    if (pwrite(file, own, ROW, group_row * ROW) != ROW)
        perror("the shared count");
    lock(F_SETLK, F_UNLCK, WHOLE);
}
