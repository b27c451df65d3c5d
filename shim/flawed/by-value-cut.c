/* Copies only the first half of a handle that is passed by value. */
#include "flawed.h"

HOOK_EXPORT CUresult cuIpcOpenMemHandle_v2(CUdeviceptr *memory, CUipcMemHandle handle, unsigned flags)
{
    CUipcMemHandle copy = {0};
    memcpy(&copy, &handle, sizeof handle / 2);
    return REAL(cuIpcOpenMemHandle_v2)(memory, copy, flags);
}
