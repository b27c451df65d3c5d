/* What a script can do on the host. It looks these up by name; suites/behaviours/README.md describes them. */
#include <sys/mman.h>
#include <unistd.h>

#include "player.h"

int player_host(void **memory, size_t size)
{
    *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return *memory == MAP_FAILED;
}

int player_peek(const void *from, size_t size, void *to)
{
    memcpy(to, from, size);
    return 0;
}

int player_poke(void *to, const void *from, size_t size)
{
    return player_peek(from, size, to);
}

int player_kill(void)
{
    actor_kill(ACTOR_PROCESS);
    return 0;
}

int player_sleep(unsigned milliseconds)
{
    return usleep(1000 * milliseconds);
}

int player_close(int descriptor)
{
    return close(descriptor);
}

void player_count(uint32_t *number)
{
    ++*number;
}

void player_count_callback(void *stream, int status, uint32_t *number)
{
    (void)stream, (void)status;
    player_count(number);
}
