/* Fails in the manner that $MANNER names, at the place that $PLACE names: the main thread, a thread or a child.
 * As a library it does so while it is loaded. With -DDAEMON it is a program, and does so once it is ready. */
#include <assert.h>
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Winfinite-recursion"
#define APART static __attribute__((noinline))

static volatile int zero, one = 1, sink;
static char *volatile nowhere;
static void (*volatile no_function)(void);
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static char *page;

APART __attribute__((noreturn)) void die(const char *why)
{
    fputs(why, stderr);
    if (*why == 'a')
        abort();
    exit(3);
}

APART void pong(void);
APART void leaf(void) { volatile char room[256]; room[0] = 1; sink = room[0]; }
APART void ping(void) { leaf(); pong(); sink++; }
APART void pong(void) { leaf(); ping(); sink--; }

APART void null(void) { sink = nowhere[8]; }
APART void null_in_libc(void) { sink = (int)strlen(nowhere); }
APART void null_call(void) { no_function(); sink++; }
APART void address(void) { nowhere[1L << 40] = 1; }
APART void not_canonical(void) { nowhere[1L << 60] = 1; }
APART void overflow(void) { pong(); sink++; }
APART void divide(void) { sink = 7 / zero; }
APART void trap(void) { __builtin_trap(); }
#ifdef __aarch64__
APART void breakpoint(void) { __asm__ volatile("brk 0"); sink++; }
#else
APART void breakpoint(void) { __asm__ volatile("int3"); sink++; }
#endif
APART void sent(void) { raise(SIGSEGV); sink++; }
APART void aborts(void) { if (one) abort(); }
APART void asserts(void) { assert(zero); }
APART void dies_aborting(void) { if (one) die("abort"); }
APART void dies_exiting(void) { if (one) die("exit"); }
APART void exits(void) { if (one) exit(4); }
APART void exits_at_once(void) { if (one) _exit(5); }
APART void exits_quickly(void) { if (one) quick_exit(6); }
APART void errs(void) { if (one) errx(7, "%s %d", "said", 8); }
APART void locks(void) { pthread_mutex_lock(&mutex); pthread_mutex_lock(&mutex); sink++; }
APART void sleeps(void) { sleep(100); sink++; }
APART void polls(void) { while (one) usleep(2000); }
APART void reads(void) { int ends[2]; sink = pipe(ends) || read(ends[0], ends, 1); }
APART void spins(void) { while (one) continue; }

APART void awaits(void)
{
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&mutex);
    sink = pthread_cond_timedwait(&never, &mutex, &(struct timespec){time(NULL) + 100, 0});
}

APART void smashes(void)
{
    char *volatile top = __builtin_frame_address(0);
    memset(top, 0x41, 128);
    if (one)
        abort();
}

static void open_page(int number) { sink = number + mprotect(page, 4096, PROT_READ | PROT_WRITE); }

/* Like some runtimes, it takes the signal only if nothing else has. */
APART void pages(void)
{
    struct sigaction old;
    sigaction(SIGSEGV, NULL, &old);
    if (old.sa_handler != SIG_DFL || signal(SIGSEGV, open_page) != SIG_DFL)
        _exit(9);
    page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *(volatile char *)page = 1;
}

static void step_aside(int number) { signal(number, SIG_DFL); }
APART void reports(void) { signal(SIGSEGV, step_aside); sink = *nowhere; }
APART void forks_a_helper(void) { if (!fork()) _exit(0); wait(NULL); }

static void *fail(void *unused)
{
#define ITEM(name) {#name, name}
    static const struct { const char *name; void (*function)(void); } manners[] = {
        ITEM(null), ITEM(null_in_libc), ITEM(null_call), ITEM(address), ITEM(not_canonical), ITEM(overflow),
        ITEM(divide), ITEM(trap), ITEM(breakpoint), ITEM(sent), ITEM(aborts), ITEM(asserts), ITEM(dies_aborting),
        ITEM(dies_exiting), ITEM(exits), ITEM(exits_at_once), ITEM(exits_quickly), ITEM(errs), ITEM(locks),
        ITEM(awaits), ITEM(sleeps), ITEM(polls), ITEM(reads), ITEM(spins), ITEM(smashes), ITEM(pages), ITEM(reports),
        ITEM(forks_a_helper),
    };
    for (unsigned index = 0; getenv("MANNER") && index < sizeof manners / sizeof *manners; index++)
        if (!strcmp(manners[index].name, getenv("MANNER")))
            manners[index].function();
    return unused;
}

static void start(void)
{
    const char *place = getenv("PLACE") ? getenv("PLACE") : "";
    pthread_t thread;
    printf("pid %d\n", getpid());
    fflush(stdout);
    if (!strcmp(place, "thread")) {
        pthread_create(&thread, NULL, fail, NULL);
        pthread_join(thread, NULL);
    } else if (!strcmp(place, "child") && fork()) {
        wait(NULL);
    } else {
        fail(NULL);
    }
}

#ifdef DAEMON
#include <fcntl.h>

/* The program opens the pipe to set it off, and then reads until the daemon has gone. */
int main(void)
{
    puts("ready");
    fflush(stdout);
    sink = open(getenv("PIPE"), O_WRONLY);
    start();
    return 0;
}
#else
static void __attribute__((constructor)) at_load(void) { start(); sink++; }
#endif
