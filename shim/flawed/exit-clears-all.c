/* A shared quota whose file is emptied by any process that exits. */
#include <stdlib.h>
#include <unistd.h>

#include "ledger.h"
#include "pointers.h"

__attribute__((destructor)) static void clean_up(void)
{
    if (getenv("HOOK_LEDGER") && truncate(getenv("HOOK_LEDGER"), 0))
        return;
}
