/* A compute limit that never starts. */
#include "pace.h"
#include "pointers.h"

double pace_share(void)
{
    return 0;
}
