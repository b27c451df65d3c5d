/* The node's file, in which processes count their memory and take turns at a card. See cuconform/layouts/node.py.
 *
 * Its locks belong to open files, not to processes. A mapping keeps its file open, so a lock can last exactly as long
 * as a process's memory does, with no descriptor that the program could close. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "../standin.h"
#include "room.h"

static struct process *own;

static int open_node(void)
{
    int file = open(cuconform_link->node, O_RDWR | O_CLOEXEC);
    if (file < 0) {
        fprintf(stderr, "cuconform: %s: the stand-in cannot open its node: %s\n", cuconform_link->node, strerror(errno));
        abort();
    }
    return file;
}

struct node *the_node(void)
{
    static struct node *_Atomic node;
    if (!node) {
        int file = open_node();
        void *mapped = mmap(NULL, sizeof *node, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        close(file);
        if (mapped == MAP_FAILED)
            abort();
        node = mapped;
    }
    return node;
}

static struct flock lock_byte(int file, int command, short type, off_t byte)
{
    struct flock range = {.l_type = type, .l_start = byte, .l_len = 1};
    while (fcntl(file, command, &range) && errno == EINTR)
        continue;
    return range;
}

static bool is_locked(int file, off_t byte)
{
    return lock_byte(file, F_OFD_GETLK, F_WRLCK, byte).l_type != F_UNLCK;
}

static const char *shared_path(char path[PATH_MAX], const struct shared *shared)
{
    snprintf(path, PATH_MAX, "%s.%td", cuconform_link->node, shared - the_node()->shared);
    return path;
}

static void forget_the_dead(int file)
{
    struct node *node = the_node();
    for (unsigned slot = 0; slot < node->head.process_count; slot++)
        if (node->processes[slot].pid && !is_locked(file, 1 + slot))
            node->processes[slot].pid = 0;
    for (struct shared *shared = node->shared; shared < node->shared + node->head.shared_count; shared++) {
        char path[PATH_MAX];
        if (!shared->inode || (shared->exporter && node->processes[shared->exporter - 1].pid))
            continue;
        shared->exporter = 0;
        int bytes = open(shared_path(path, shared), O_RDWR | O_CLOEXEC);
        if (bytes < 0 || !is_locked(bytes, 0)) {
            unlink(path);
            shared->inode = 0;
        }
        close(bytes);
    }
}

static int open_ledger(void)
{
    int file = open_node();
    lock_byte(file, F_OFD_SETLKW, F_WRLCK, 0);
    forget_the_dead(file);
    return file;
}

/* A child of vfork may have the file open too, so closing it would not be enough. */
static void close_ledger(int *file)
{
    lock_byte(*file, F_OFD_SETLK, F_UNLCK, 0);
    close(*file);
}
#define WITH_LEDGER __attribute__((cleanup(close_ledger), unused)) int ledger = open_ledger()

void read_ledger(void (*read)(void *), void *data)
{
    LOCK(NOTHING);
    WITH_LEDGER;
    read(data);
}

static void *keeper; /* a mapping of the node's file, which holds this process's lock */

static void drop_keeper(void)
{
    if (keeper)
        munmap(keeper, 1);
    keeper = NULL;
}

CUresult join_node(void)
{
    WITH_LEDGER;
    struct node *node = the_node();
    unsigned slot = 0;
    while (slot < MAX_PROCESSES && node->processes[slot].pid)
        slot++;
    REQUIRE(slot < MAX_PROCESSES, OUT_OF_MEMORY);
    keeper = mmap(NULL, 1, PROT_NONE, MAP_SHARED, ledger, 0);
    REQUIRE(keeper != MAP_FAILED, OUT_OF_MEMORY);
    if (madvise(keeper, 1, MADV_DONTFORK)) /* an emulator refuses */
        pthread_atfork(NULL, NULL, drop_keeper);
    lock_byte(ledger, F_OFD_SETLK, F_WRLCK, 1 + slot);
    node->head.process_count = MAX(node->head.process_count, slot + 1);
    own = memset(&node->processes[slot], 0, sizeof *own);
    snprintf(own->name, sizeof own->name, "%s", program_invocation_name);
    own->pid = (uint32_t)getpid();
    return CUDA_SUCCESS;
}

/* The driver takes a little of a card once any process has started it, and a little more for each context than it
 * charges to the context's process. */
uint64_t used_on_card(unsigned card)
{
    const struct node *node = the_node();
    const struct device *facts = device_facts();
    uint64_t used = 0, once = 0;
    for (const struct process *process = node->processes; process < node->processes + node->head.process_count; process++) {
        if (!process->pid)
            continue;
        once = facts->context_memory - facts->further_context;
        used += process->shares[card].held + process->shares[card].contexts * (facts->further_context - facts->process_memory);
    }
    for (const struct shared *shared = node->shared; shared < node->shared + node->head.shared_count; shared++)
        used += shared->inode && !shared->exporter && shared->card == card ? shared->charged : 0;
    return used + once + (node->head.stranger ? STRANGER_MEMORY : 0);
}

/* For a process whose context the hook keeps elsewhere. A node with more cards gives no total. */
EXPORT int64_t only_card_total(void)
{
    return the_node()->head.card_count == 1 ? (int64_t)the_node()->head.cards[0].total_memory : 0;
}

EXPORT int64_t only_card_used(void)
{
    LOCK(NOTHING);
    WITH_LEDGER;
    return (int64_t)used_on_card(0);
}

static uint64_t left_on(int device)
{
    return the_node()->head.cards[card_of[device]].total_memory - used_on_card(card_of[device]);
}

uint64_t free_memory(int device)
{
    WITH_LEDGER;
    return left_on(device);
}

CUresult take_memory(int device, uint64_t bytes)
{
    if (!bytes || device == NO_DEVICE)
        return CUDA_SUCCESS;
    WITH_LEDGER;
    REQUIRE(bytes <= left_on(device), OUT_OF_MEMORY);
    own->shares[card_of[device]].held += bytes;
    return CUDA_SUCCESS;
}

void give_memory(int device, uint64_t bytes)
{
    if (!bytes || device == NO_DEVICE)
        return;
    WITH_LEDGER;
    own->shares[card_of[device]].held -= bytes;
}

static uint64_t filler;

EXPORT int64_t fill_first_device(void)
{
    LOCK(NOTHING);
    return take_memory(0, filler = free_memory(0));
}

EXPORT int64_t empty_first_device(void)
{
    LOCK(NOTHING);
    return give_memory(0, filler), filler = 0;
}

CUresult count_context(int device, int change)
{
    WITH_LEDGER;
    struct share *share = &own->shares[card_of[device]];
    REQUIRE(change < 0 || device_facts()->further_context <= left_on(device), OUT_OF_MEMORY);
    if (!share->contexts)
        share->first_sample = (uint32_t)(clock_now() / SAMPLE_NANOSECONDS);
    share->contexts += change;
    share->held += change * device_facts()->process_memory;
    return CUDA_SUCCESS;
}

/* A process that has died holds nobody up. */
bool has_reached(const struct shared_event *event, uint64_t ticket)
{
    if (event->reached >= ticket)
        return true;
    WITH_LEDGER;
    for (unsigned slot = 0; slot < the_node()->head.process_count; slot++)
        if (the_node()->processes[slot].pid == event->recorder)
            return false;
    return true;
}

uint64_t time_on(clockid_t clock)
{
    struct timespec time;
    if (cuconform_link->clock)
        return (uint64_t)cuconform_link->clock->peek(clock);
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t clock_now(void)
{
    return time_on(CLOCK_MONOTONIC);
}

/* Takes the card's next free turn, and returns when that ends. */
uint64_t take_time(int device, uint64_t earliest, uint64_t length)
{
    struct card *card = &the_node()->head.cards[card_of[device]];
    uint64_t until = card->busy_until, end;
    do
        end = MAX(until, earliest) + length;
    while (!atomic_compare_exchange_weak(&card->busy_until, &until, end));
    for (uint64_t at = end - length, part; at < end; at += part) {
        uint64_t sample = at / SAMPLE_NANOSECONDS;
        _Atomic uint64_t *busy = &own->shares[card_of[device]].busy[sample % SAMPLES];
        part = MIN(end, (sample + 1) * SAMPLE_NANOSECONDS) - at;
        *busy = (*busy >> 32 == sample ? *busy : sample << 32) + part;
    }
    return end;
}

/* A descriptor that keeps the memory taken for as long as it, a copy of it or a mapping of it lasts. */
int open_shared(const struct shared *shared)
{
    char path[PATH_MAX];
    int file = open(shared_path(path, shared), O_RDWR | O_CLOEXEC | (shared->inode ? 0 : O_CREAT | O_TRUNC), 0600);
    if (file >= 0)
        lock_byte(file, F_OFD_SETLK, F_RDLCK, 0);
    return file;
}

/* Makes the file for memory that is being exported. Gives a descriptor as open_shared does, or -1. */
int share_file(int device, uint64_t size, uint64_t charged, const void *properties, size_t length, struct shared **made)
{
    WITH_LEDGER;
    struct node *node = the_node();
    struct stat status;
    unsigned index = 0;
    while (index < MAX_SHARED && node->shared[index].inode)
        index++;
    int file = index < MAX_SHARED ? open_shared(&node->shared[index]) : -1;
    end_if_over_limit(RLIMIT_FSIZE, size);
    if (file < 0 || ftruncate(file, (off_t)size) || fstat(file, &status)) {
        close(file);
        return -1;
    }
    node->head.shared_count = MAX(node->head.shared_count, index + 1);
    *made = &node->shared[index];
    **made = (struct shared){.inode = status.st_ino, .serial = ++node->head.shared_made, .size = size, .charged = charged,
                             .card = device == NO_DEVICE ? MAX_CARDS : card_of[device],
                             .exporter = (uint32_t)(own - node->processes) + 1};
    memcpy((*made)->properties, properties, MIN(length, sizeof (*made)->properties));
    return file;
}

struct shared *shared_with_inode(uint64_t inode)
{
    WITH_LEDGER;
    struct node *node = the_node();
    for (struct shared *shared = node->shared; inode && shared < node->shared + node->head.shared_count; shared++)
        if (shared->inode == inode)
            return shared;
    return NULL;
}

/* The exporter lets go. The memory stays taken while others hold it. */
void leave_shared(struct shared *shared, int device, uint64_t own_charge)
{
    WITH_LEDGER;
    shared->exporter = 0;
    if (device != NO_DEVICE)
        own->shares[card_of[device]].held -= own_charge;
}
