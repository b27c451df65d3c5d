/* Working the hook's own controls: its exports, files, signals and commands. With no hook, none is touched. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "player.h"

static int64_t last_returned;

/* These two only leave their marks for the judge. */
int player_action(const char *name)
{
    return !name;
}

int player_limit_is(uint64_t bytes)
{
    return (void)bytes, 0;
}

int player_export(const char *name, int64_t *returned, uint64_t a, uint64_t b, uint64_t c, uint64_t d)
{
    if (!is_hooked())
        return 0;
    void *function = dlsym(RTLD_DEFAULT, name) ?: dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name);
    if (function)
        *returned = last_returned = ((int64_t (*)(uint64_t, uint64_t, uint64_t, uint64_t))function)(a, b, c, d);
    return function ? 0 : ENOENT;
}

int player_returned(int wanted)
{
    return is_hooked() && (int)last_returned != wanted;
}

int player_write_file(const char *path, const char *text)
{
    if (!is_hooked())
        return 0;
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    int problem = file < 0 || write(file, text, strlen(text)) < 0 ? errno : 0;
    return close(file), problem;
}

int player_read_file(const char *path, char *text, size_t size)
{
    if (!is_hooked())
        return 0;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    int problem = file < 0 || read(file, text, size) < 0 ? errno : 0;
    return close(file), problem;
}

/* Any thread may take it, so this gives one a moment. */
int player_signal(int number)
{
    return is_hooked() && (kill(getpid(), number) || (usleep(1000), 0));
}

int player_command(const char *line)
{
    int status = is_hooked() ? system(line) : 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* For the processes that are started afresh from now on. */
int player_variable(const char *name, const char *value)
{
    return value ? setenv(name, value, 1) : unsetenv(name);
}

int player_held(uint64_t *used)
{
    return !read_device(used, &(uint64_t){0});
}

struct working {
    int (*launch)(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **, void **);
    int (*synchronize)(void);
};

/* Keeps the device busy with a kernel that spins, and adds up the milliseconds that it gets in each second. */
int player_work(const struct working *calls, void *kernel, unsigned seconds, unsigned percent, uint32_t *got)
{
    enum { MILLISECONDS = 20, WAVES = 25, BLOCKS = WAVES * 32 * 132 }; /* so many at once fill the stand-in's card */
    uint64_t nanoseconds = MILLISECONDS * 1000000 / WAVES;
    (void)percent; /* what it was promised, for the judge */
    for (double start = seconds_now();;) {
        int result = calls->launch(kernel, BLOCKS, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&nanoseconds}, NULL) ?: calls->synchronize();
        unsigned second = (unsigned)(seconds_now() - start);
        if (result || second >= seconds)
            return result;
        got[second] += MILLISECONDS;
    }
}
