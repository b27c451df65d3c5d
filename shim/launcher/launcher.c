/* Reading the job, and waiting: for the daemon to be ready, then for the program to end or to stall. */
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "launcher.h"

static char *job, *job_end;
static int signals, report = STDOUT_FILENO;

char **job_values(const char *key)
{
    char **values = calloc((size_t)(job_end - job) / 2 + 1, sizeof *values), **next = values;
    for (char *item = job; item < job_end;) {
        char *value = item + strlen(item) + 1;
        if (!strcmp(item, key))
            *next++ = value;
        item = value + strlen(value) + 1;
    }
    return values;
}

const char *job_value(const char *key)
{
    char **values = job_values(key), *value = values[0];
    free(values);
    return value;
}

void finish(const char *line)
{
    end_all_children();
    output_save(job_value("output"));
    dprintf(report, "%s\n", line);
    deaths_report(report);
    _exit(0);
}

void fail(const char *format, ...)
{
    char line[1024] = "error ";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + 6, sizeof line - 6, format, arguments);
    va_end(arguments);
    finish(line);
}

double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Waits a little, keeping the children's output. Returns whether `child` has ended. */
static bool has_ended(pid_t child, int *status, int milliseconds)
{
    struct pollfd sources[] = {{signals, POLLIN, 0}, {output_reader, POLLIN, 0}};
    struct signalfd_siginfo caught;
    poll(sources, 2, milliseconds);
    output_drain();
    deaths_collect();
    while (read(signals, &caught, sizeof caught) == sizeof caught)
        if (caught.ssi_signo != SIGCHLD && (caught.ssi_signo != SIGINT || !job_value("terminal")))
            fail("interrupted");
    return waitpid(child, status, WNOHANG) == child;
}

static bool is_listening(int port)
{
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}, {0}};
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool connected = !connect(probe, (struct sockaddr *)&address, sizeof address);
    close(probe);
    return connected;
}

static const char *numbered(char key[32], const char *name, int number)
{
    snprintf(key, 32, "%s%d", name, number);
    return key;
}

/* False if the job has no daemon with this number. */
static bool start_daemon(int number, int output)
{
    char key[32], other[32];
#define OF_DAEMON(name) job_value(numbered(key, name, number))
    const char *file = OF_DAEMON("ready-file"), *port = OF_DAEMON("ready-port"), *text = OF_DAEMON("ready-output");
    const char *timeout = OF_DAEMON("timeout");
    if (!timeout)
        return false;
    pid_t daemon = start_child(numbered(key, "argument", number), numbered(other, "environment", number), output);
    double deadline = now() + atof(timeout);
    char line[128];
    int status;
    while ((file && access(file, F_OK)) || (text && !output_contains(text)) || (port && !is_listening(atoi(port)))) {
        /* One that exits with 0 may have gone into the background. */
        if (has_ended(daemon, &status, 2) && status) {
            snprintf(line, sizeof line, WIFEXITED(status) ? "daemon it exited with status %d" : "daemon it was ended by signal %d",
                     WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
            finish(line);
        }
        if (now() > deadline) {
            snprintf(line, sizeof line, "daemon it was not ready after %s s", timeout);
            finish(line);
        }
    }
    return true;
}

struct trace_header read_header(int trace)
{
    struct trace_header header;
    return pread(trace, &header, sizeof header, 0) == sizeof header ? header : (struct trace_header){0};
}

/* Gives the program's status, unless it hangs. Progress is the program's own: a hook's background thread may
 * write to the trace for ever. It may start processes for ever too, so only a few starts in a row count. */
static int wait_for_program(pid_t program, int trace)
{
    double stall = atof(job_value("stall")), looked = now(), spent = 0, moved = 0;
    enum { MOST_STARTS = 4 };
    int status, starts_left = MOST_STARTS;
    for (uint64_t progress = 0, starts = 0; !has_ended(program, &status, 50);) {
        struct trace_header header = read_header(trace);
        /* Patience slows the clock, so a slow call is not held against the program once it is over. */
        double time = now();
        spent += (time - looked) / (header.arm.patience > 1 ? header.arm.patience : 1);
        looked = time;
        if (header.progress != progress)
            starts_left = MOST_STARTS;
        if (header.progress != progress || (header.starts != starts && starts_left-- > 0))
            moved = spent;
        progress = header.progress, starts = header.starts;
        bool stalled = spent - moved > stall;
        if (stall > 0 && (stalled || spent > 60 * stall)) {
            ask_for_stacks(trace);
            finish(stalled ? "stalled" : "overran");
        }
    }
    return status;
}

/* Calls that the hook has sent may still be on their way to the daemon. */
static void let_daemon_settle(int trace)
{
    const double quiet = 0.02, longest = 0.3;
    uint64_t size = 0;
    for (double start = now(), grew = start; now() - grew < quiet && now() - start < longest;) {
        usleep(2000);
        output_drain();
        struct trace_header header = read_header(trace);
        if (header.next != size)
            grew = now();
        size = header.next;
    }
}

static void read_job(const char *path)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &status) || read(fd, job = malloc((size_t)status.st_size), (size_t)status.st_size) != status.st_size)
        exit(2);
    job_end = job + status.st_size;
    close(fd);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    read_job(argv[1]);
    if (job_value("report"))
        report = open(job_value("report"), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    sigset_t watched;
    sigemptyset(&watched);
    const int numbers[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP};
    for (unsigned index = 0; index < sizeof numbers / sizeof *numbers; index++)
        sigaddset(&watched, numbers[index]);
    sigprocmask(SIG_BLOCK, &watched, NULL);
    signals = signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC);

    int trace = open(job_value("trace"), O_RDONLY | O_CLOEXEC), output = output_open();
    enter_sandbox();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM); /* after the sandbox, whose change of credentials would clear it */
    if (getppid() != atoi(job_value("parent")))
        fail("interrupted");
    int daemons = 0;
    while (start_daemon(daemons, output))
        daemons++;
    if (daemons)
        deaths_watch_children();

    pid_t program = start_child("argument", "environment", job_value("terminal") ? -1 : output);
    int status = wait_for_program(program, trace);
    if (job_value("daemon-calls-driver") && read_header(trace).options & OPTION_SETTLE)
        let_daemon_settle(trace);
    char line[32];
    snprintf(line, sizeof line, WIFEXITED(status) ? "exit %d" : "signal %d", WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    finish(line);
}
