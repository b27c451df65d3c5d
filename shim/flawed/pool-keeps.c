/* A quota that does not count what a pool keeps. */
#include "ledger.h"
#include "pointers.h"

size_t count_pools(CUmemoryPool pool)
{
    (void)pool;
    return 0;
}
