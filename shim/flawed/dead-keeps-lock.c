/* A shared quota whose lock is a folder, which outlives a process that is killed. */
#include <sys/stat.h>
#include <unistd.h>

#include "ledger.h"
#include "pointers.h"

EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    while (mkdir("lock", 0700))
        usleep(1000);
    CUresult result = ledger_reserve(in_granules(size));
    result = result ? result : ledger_settle(REAL(cuMemAlloc_v2)(memory, size), memory, in_granules(size));
    rmdir("lock");
    return result;
}
