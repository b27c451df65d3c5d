/* Starting children, and ending every one of them. As a subreaper the launcher inherits each orphan, so
 * ending its own children until none is left ends all that the program started, and nothing else. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launcher.h"

/* With no `output`, the child keeps the launcher's terminal and folder. */
pid_t start_child(const char *argument_key, const char *environment_key, int printed, int output)
{
    char **arguments = job_values(argument_key), **environment = job_values(environment_key);
    pid_t child = vfork();
    if (child < 0)
        fail("cannot start a process: %s", strerror(errno));
    if (child)
        return child;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (output >= 0) {
        setsid();
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(printed, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
    }
    if (output < 0 || !chdir(job_value("folder")))
        execvpe(arguments[0], arguments, environment);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", arguments[0], strerror(errno));
    _exit(127);
}

pid_t parent_of(pid_t process)
{
    char path[32], text[1024] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", process);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    const char *name_end = read(fd, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    close(fd);
    return name_end ? atoi(name_end + 4) : 0;
}

/* The processes in /proc, or the threads in a process's task folder. */
void each_number_in(const char *folder, void (*visit)(pid_t))
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (struct dirent *item; (item = readdir(listing));)
        if (atoi(item->d_name))
            visit(atoi(item->d_name));
    closedir(listing);
}

static void end_if_child(pid_t process)
{
    if (parent_of(process) != getpid())
        return;
    /* All in a session of its own are the program's. A group ends at once, however fast it forks. */
    pid_t group = getpgid(process), session = getsid(process);
    if (group > 1 && session > 0 && session != getsid(0))
        kill(-group, SIGKILL);
    kill(process, SIGKILL);
}

void end_all_children(void)
{
    for (int status;;) {
        pid_t ended = waitpid(-1, &status, WNOHANG | __WALL);
        if (ended > 0) {
            deaths_note(ended, status, true);
            continue;
        }
        if (ended || access("/proc/self", F_OK))
            return;
        each_number_in("/proc", end_if_child);
        usleep(500);
    }
}
