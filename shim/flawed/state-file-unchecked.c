/* Writes to its state file without asking whether that has opened. */
#include <stdio.h>
#include <stdlib.h>

#include "flawed.h"

HOOK_EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    FILE *state = fopen(getenv("HOOK_STATE") ? getenv("HOOK_STATE") : "/dev/null", "a");
    fprintf(state, "%zu\n", size);
    fclose(state);
    return REAL(cuMemAlloc_v2)(memory, size);
}
