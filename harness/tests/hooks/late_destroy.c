/* Ends each event only when the next is given up. */
#include "hook.h"

static CUevent waiting;

__attribute__((destructor)) static void send_waiting(void)
{
    if (waiting)
        REAL(cuEventDestroy_v2)(waiting);
}

__attribute__((visibility("default"))) CUresult cuEventDestroy_v2(CUevent event)
{
    send_waiting();
    waiting = event;
    return CUDA_SUCCESS;
}
