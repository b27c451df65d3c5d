/* Takes the place of the quota's limit, with one that the file `limit` in the working folder can change. */
#include <stdio.h>
#include <stdlib.h>

#include "ledger.h"

size_t ledger_limit_on(int device)
{
    size_t limit = strtoull(getenv("HOOK_MEMORY_LIMIT"), NULL, 10);
    FILE *file = getenv("HOOK_DEAF") ? NULL : fopen("limit", "re");
    if (file && fscanf(file, "%zu", &limit) != 1)
        limit = 0;
    if (file)
        fclose(file);
    return (void)device, limit;
}

__attribute__((visibility("default"))) int hook_used_mib(int device)
{
    return (int)(ledger_used_on(device) >> 20);
}
