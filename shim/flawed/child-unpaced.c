/* A compute limit that holds only the process in which the hook was loaded. */
#include <unistd.h>

#include "pace.h"
#include "pointers.h"

static pid_t first;

__attribute__((constructor)) static void note_process(void)
{
    first = getpid();
}

double pace_share(void)
{
    return getpid() == first ? 0.3 : 0;
}
