/* A shared quota in which each process counts only itself. */
#include "ledger.h"
#include "pointers.h"

size_t group_others(int device)
{
    (void)device;
    return 0;
}
