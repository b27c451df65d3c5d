/* A compute limit that grants 5% where 30% are due. */
#include "pace.h"
#include "pointers.h"

double pace_share(void)
{
    return 0.05;
}
