/* Added to a generated hook that uses the runtime itself. With -DLINKED it acts as a runtime that is linked into it
 * does: it asks for an export table, looks into that, and gives an error if there is none. */
#include "hook.h"

#define EXPORT __attribute__((visibility("default")))

#ifdef LINKED
static const char *volatile runtime_error = "cudaErrorInsufficientDriver";

static int count_devices(int *count)
{
    const void *table;
    if (REAL(cuGetExportTable)(&table, &(CUuuid){{1}}))
        return *runtime_error;
    *count = *(const volatile int *)table;
    return 0;
}

EXPORT CUresult cuMemGetInfo_v2(size_t *available, size_t *total)
{
    size_t own[2];
    count_devices(&(int){0});
    CUresult result = REAL(cuMemGetInfo_v2)(&own[0], &own[1]);
    if (!result)
        *available = own[0], *total = own[1];
    return result;
}
#else
EXPORT CUresult cuInit(unsigned flags)
{
    CUresult result = REAL(cuInit)(flags);
    if (!result)
        cudaGetDeviceCount(&(int){0});
    return result;
}
#endif
