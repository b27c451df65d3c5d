/* Streams that write a number to memory, or wait for one. */
#include "work.h"

enum { AT_LEAST, EQUAL, ANY_BIT, ANY_CLEAR_IN_BOTH, FLUSH = 1 << 30 };

static unsigned size_of(const CUstreamBatchMemOpParams *operation)
{
    return operation->operation == CU_STREAM_MEM_OP_WAIT_VALUE_64 || operation->operation == CU_STREAM_MEM_OP_WRITE_VALUE_64 ? 8 : 4;
}

static bool is_write(const CUstreamBatchMemOpParams *operation)
{
    return operation->operation == CU_STREAM_MEM_OP_WRITE_VALUE_32 || operation->operation == CU_STREAM_MEM_OP_WRITE_VALUE_64;
}

CUresult check_operation(const CUstreamBatchMemOpParams *operation)
{
    if (operation->operation == CU_STREAM_MEM_OP_BARRIER)
        return operation->memoryBarrier.flags <= 1 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    if (operation->operation == CU_STREAM_MEM_OP_ATOMIC_REDUCTION)
        return UNMODELLED;
    REQUIRE(operation->operation >= 1 && operation->operation < CU_STREAM_MEM_OP_BARRIER, INVALID_VALUE);
    REQUIRE(operation->operation != CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES, NOT_SUPPORTED);
    const CUstreamMemOpWaitValueParams_st *given = &operation->waitValue; /* a write is laid out alike */
    REQUIRE(is_write(operation) || !(given->flags & FLUSH), NOT_SUPPORTED);
    REQUIRE(given->flags <= (is_write(operation) ? 0 : ANY_CLEAR_IN_BOTH), INVALID_VALUE);
    REQUIRE(given->address % size_of(operation) == 0 && is_reachable(given->address, size_of(operation), is_write(operation)), INVALID_VALUE);
    return CUDA_SUCCESS;
}

bool try_operation(const CUstreamBatchMemOpParams *operation)
{
    const CUstreamMemOpWaitValueParams_st *given = &operation->waitValue;
    unsigned size = size_of(operation), unused_bits = 64 - 8 * size;
    uint64_t wanted = size == 8 ? given->value64 : given->value, found = wanted;
    if (operation->operation == CU_STREAM_MEM_OP_BARRIER)
        return true;
    move_bytes(given->address, (char *)&found, size, is_write(operation));
    if (is_write(operation) || !memory_within(given->address, size))
        return true;
    switch (given->flags) {
    case AT_LEAST: return (int64_t)((found - wanted) << unused_bits) >= 0;
    case EQUAL: return found == wanted;
    case ANY_BIT: return found & wanted;
    default: return ~(found | wanted) << unused_bits;
    }
}

MODEL(cuStreamBatchMemOp_v2)(CUstream handle, unsigned count, CUstreamBatchMemOpParams *operations, unsigned flags)
{
    struct stream *stream;
    ENTER(INIT);
    TRY(open_stream(&stream, handle));
    CUgraphNodeParams given = {.type = CU_GRAPH_NODE_TYPE_BATCH_MEM_OP, .memOp = {(CUcontext)stream->context, count, operations, flags}};
    return submit(stream, &given, NULL);
}

/* The first versions need a setting of the kernel module, which this card's attributes say is off. */
static CUresult first_version(void)
{
    ENTER(INIT);
    return ATTRIBUTE(CAN_USE_STREAM_MEM_OPS_V1) ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
}

MODEL(cuStreamBatchMemOp)(CUstream stream, unsigned count, CUstreamBatchMemOpParams *operations, unsigned flags)
{
    return first_version() ?: standin_cuStreamBatchMemOp_v2(stream, count, operations, flags);
}

#define SINGLE(name, type, kind)                                                                               \
    MODEL(name##_v2)(CUstream stream, CUdeviceptr address, type value, unsigned flags)                         \
    {                                                                                                          \
        CUstreamBatchMemOpParams one = {.waitValue = {.operation = kind, .address = address, .value64 = value, .flags = flags}}; \
        return standin_cuStreamBatchMemOp_v2(stream, 1, &one, 0);                                              \
    }                                                                                                          \
    MODEL(name)(CUstream stream, CUdeviceptr address, type value, unsigned flags)                              \
    {                                                                                                          \
        return first_version() ?: standin_##name##_v2(stream, address, value, flags);                          \
    }
SINGLE(cuStreamWaitValue32, cuuint32_t, CU_STREAM_MEM_OP_WAIT_VALUE_32)
SINGLE(cuStreamWaitValue64, cuuint64_t, CU_STREAM_MEM_OP_WAIT_VALUE_64)
SINGLE(cuStreamWriteValue32, cuuint32_t, CU_STREAM_MEM_OP_WRITE_VALUE_32)
SINGLE(cuStreamWriteValue64, cuuint64_t, CU_STREAM_MEM_OP_WRITE_VALUE_64)
