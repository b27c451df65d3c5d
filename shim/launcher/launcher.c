/* Reading the job, and waiting: for the daemon to be ready, then for the program to end or to stall. */
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "launcher.h"

static char *job, *job_end;
static int signals, report = STDOUT_FILENO;
static bool is_simulated;
const struct trace_header *header;

/* The key's next value after this one, or with null its first. */
static char *next_value(const char *key, char *value)
{
    for (char *item = value ? value + strlen(value) + 1 : job; item < job_end; item = value + strlen(value) + 1) {
        value = item + strlen(item) + 1;
        if (!strcmp(item, key))
            return value;
    }
    return NULL;
}

char **job_values(const char *key)
{
    char **values = NULL, *value = NULL;
    size_t count = 0;
    do
        values = realloc(values, (count + 1) * sizeof *values);
    while ((values[count++] = value = next_value(key, value)));
    return values;
}

const char *job_value(const char *key)
{
    return next_value(key, NULL);
}

void finish(const char *line)
{
    end_all_children();
    output_save(job_value("output"), job_value("printed"));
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
static bool has_ended(pid_t child, int *status, long microseconds)
{
    struct pollfd sources[] = {{signals, POLLIN, 0}, {output_readers[0], POLLIN, 0}, {output_readers[1], POLLIN, 0}};
    struct signalfd_siginfo caught[8];
    bool has_news = false;
    ppoll(sources, 3, &(struct timespec){0, microseconds * 1000}, NULL);
    if (sources[1].revents || sources[2].revents)
        output_drain();
    for (ssize_t count = sources[0].revents ? read(signals, caught, sizeof caught) / (ssize_t)sizeof *caught : 0; count-- > 0;) {
        int number = (int)caught[count].ssi_signo;
        has_news |= number == SIGCHLD;
        if (number != SIGCHLD && number != SIGUSR1 && (number != SIGINT || !job_value("terminal")))
            fail("interrupted");
    }
    if (has_news)
        deaths_collect();
    return has_news && waitpid(child, status, WNOHANG) == child;
}

/* A thread that begins a timed wait says so. One that waits for something else does not, so the launcher looks again, less
 * and less often. */
static long next_pause(long pause, bool has_moved)
{
    enum { SHORTEST = 30, WITH_SLEEPERS = 1000, WITHOUT = 5000, ON_THE_REAL_CLOCK = 20000 };
    if (!is_simulated)
        return pause * 2 + SHORTEST < ON_THE_REAL_CLOCK ? pause * 2 + SHORTEST : ON_THE_REAL_CLOCK;
    if (!keeper_has_sleepers())
        return WITHOUT;
    return has_moved || pause > WITH_SLEEPERS ? SHORTEST : pause * 2 < WITH_SLEEPERS ? pause * 2 + 1 : WITH_SLEEPERS;
}

/* What a child has printed or become may have come about just before it went to sleep. */
static bool is_at_rest(void)
{
    struct pollfd printed[] = {{output_readers[0], POLLIN, 0}, {output_readers[1], POLLIN, 0}};
    return is_simulated && keeper_look() == NODE_AT_REST && !poll(printed, 2, 0);
}

static double node_time(void)
{
    return is_simulated ? keeper_time() : now();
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
    pid_t daemon = start_child(numbered(key, "argument", number), numbered(other, "environment", number), output, output);
    double limit = atof(timeout), began = node_time(), really_began = now();
    char line[128];
    int status;
    keeper_stand_back(true);
    for (bool was_at_rest = false;; was_at_rest = is_at_rest()) {
        if ((!file || !access(file, F_OK)) && (!text || output_contains(text)) && (!port || is_listening(atoi(port))))
            break;
        bool has_moved = was_at_rest && keeper_advance(began + limit - node_time()) == NODE_RUNNING;
        /* One that exits with 0 may have gone into the background. */
        if (has_ended(daemon, &status, has_moved ? 50 : 1000) && status) {
            snprintf(line, sizeof line, WIFEXITED(status) ? "daemon it exited with status %d" : "daemon it was ended by signal %d",
                     WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
            finish(line);
        }
        if (node_time() > began + limit || now() > really_began + limit) {
            snprintf(line, sizeof line, "daemon it was not ready after %s s", timeout);
            finish(line);
        }
    }
    /* The program starts at the same point of the daemon's life in every run, and one that needs the real clock is noticed. */
    for (double ready = now(); is_simulated && !is_at_rest() && now() < ready + 0.2;)
        has_ended(daemon, &status, 100);
    keeper_stand_back(false);
    return true;
}

/* How long the program has got nothing done. Progress is the program's own: a hook's background thread may write to the
 * trace for ever. It may start processes for ever too, so only a few starts in a row count. */
static struct stillness {
    double seconds, real_seconds, all_real_seconds;
} stillness;

/* Simulated time since the last look is divided by `leeway`. */
static void watch_progress(double leeway)
{
    enum { MOST_STARTS = 4 };
    static uint64_t progress, starts;
    static int starts_left = MOST_STARTS;
    static double looked = -1, really_looked;
    /* Patience slows the clock, so a slow call is not held against the program once it is over. */
    static uint32_t was_asked;
    uint32_t asked = header->arm.patience;
    double time = node_time(), real_time = now(), patience = MAX(MAX(asked, was_asked), 1);
    was_asked = asked;
    if (looked >= 0) {
        stillness.seconds += (time - looked) / patience / leeway;
        stillness.real_seconds += (real_time - really_looked) / patience;
        stillness.all_real_seconds += (real_time - really_looked) / patience;
    }
    looked = time, really_looked = real_time;
    if (header->progress != progress)
        starts_left = MOST_STARTS;
    if (header->progress != progress || (header->starts != starts && starts_left-- > 0))
        stillness.seconds = stillness.real_seconds = 0;
    progress = header->progress, starts = header->starts;
}

static void end_hung_program(const char *line, int trace)
{
    ask_for_stacks(trace, is_simulated);
    finish(line);
}

/* Gives the program's status, unless it hangs. On the simulated clock, the real one only bounds loops that never end. */
static int wait_for_program(pid_t program, int trace)
{
    enum { REAL_STALLS = 10, MOST_STALLS = 60 };
    double stall = atof(job_value("stall")), usual_stall = atof(job_value("usual-stall"));
    double turn_leeway = atof(job_value("turn-leeway")), leeway = 1;
    bool has_moved = false;
    int status;
    keeper_stand_back(true);
    for (long pause = 1000; !has_ended(program, &status, pause); pause = next_pause(pause, has_moved)) {
        bool was_at_rest = is_at_rest();
        if (was_at_rest && waitpid(program, &status, WNOHANG) == program)
            break;
        watch_progress(leeway);
        leeway = was_at_rest && rest_process_count() > 1 ? turn_leeway : 1;
        if (stall > 0 && (stillness.seconds > stall || stillness.real_seconds > REAL_STALLS * usual_stall))
            end_hung_program("stalled", trace);
        if (stall > 0 && stillness.all_real_seconds > MOST_STALLS * (is_simulated ? usual_stall : stall))
            end_hung_program("overran", trace);
        double most = (stall - stillness.seconds) * leeway * (header->arm.patience > 1 ? header->arm.patience : 1);
        enum node_state state = was_at_rest ? keeper_advance(stall > 0 ? most : 1e12) : NODE_RUNNING;
        if (state == NODE_STUCK && stall > 0)
            end_hung_program("deadlocked", trace);
        has_moved = was_at_rest && state != NODE_STUCK;
    }
    keeper_check_trouble();
    return status;
}

/* Calls that the hook has sent may still be on their way to the daemon. */
static void let_daemon_settle(void)
{
    const double quiet = 0.02, longest = 0.3;
    uint64_t size = 0;
    for (double start = node_time(), grew = start, really = now(); node_time() - grew < quiet && node_time() - start < longest;) {
        has_ended(getpid(), &(int){0}, is_simulated ? 100 : 2000);
        if (header->next != size)
            grew = node_time();
        size = header->next;
        if ((is_at_rest() && keeper_advance(quiet) == NODE_STUCK) || now() - really > 10 * longest)
            break;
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
    const int numbers[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGUSR1};
    for (unsigned index = 0; index < sizeof numbers / sizeof *numbers; index++)
        sigaddset(&watched, numbers[index]);
    sigprocmask(SIG_BLOCK, &watched, NULL);
    signals = signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC);

    int trace = open(job_value("trace"), O_RDONLY | O_CLOEXEC), output = output_open(false), printed = output_open(true);
    if ((header = mmap(NULL, sizeof *header, PROT_READ, MAP_SHARED, trace, 0)) == MAP_FAILED)
        fail("cannot map the trace");
    enter_sandbox();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM); /* after the sandbox, whose change of credentials would clear it */
    if (getppid() != atoi(job_value("parent")))
        fail("interrupted");
    if ((is_simulated = keeper_start())) /* so that what a hook makes of an address is the same in every run */
        personality(ADDR_NO_RANDOMIZE | personality(0xffffffff));
    int daemons = 0;
    while (start_daemon(daemons, output))
        daemons++;
    if (daemons)
        deaths_watch_children();

    pid_t program = start_child("argument", "environment", printed, job_value("terminal") ? -1 : output);
    int status = wait_for_program(program, trace);
    if (job_value("daemon-calls-driver") && header->options & OPTION_SETTLE)
        let_daemon_settle();
    char line[32];
    snprintf(line, sizeof line, WIFEXITED(status) ? "exit %d" : "signal %d", WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    finish(line);
}
