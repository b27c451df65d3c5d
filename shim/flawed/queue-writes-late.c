/* Queues stream-ordered allocations as it does fills, so their addresses are written after they have returned. */
#define SEND(fill)                                                                \
    (fill->output ? REAL(cuMemAllocAsync)(fill->output, fill->count, fill->stream) \
                  : REAL(cuMemsetD8Async)(fill->to, fill->value, fill->count, fill->stream))
#include "../correct/queue.c"

WRAPS(cuMemAllocAsync)
CUresult cuMemAllocAsync(CUdeviceptr *memory, size_t size, CUstream stream)
{
    if (memory && size && queue((struct fill){NULL, 0, 0, size, stream, memory}))
        return CUDA_SUCCESS;
    before_each_call();
    return REAL(cuMemAllocAsync)(memory, size, stream);
}
