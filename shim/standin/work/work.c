/* Checking a piece of work, and keeping it until it runs. */
#include "work.h"

void clear_work(struct work *work)
{
    free(work->bytes);
    free(work->pointers);
    free(work->run.layout);
    *work = (struct work){.given.type = CU_GRAPH_NODE_TYPE_EMPTY, .context = work->context};
}

/* What the parameters point to is the work's own. */
static void point_at_own(struct work *work)
{
    if (work->given.type == CU_GRAPH_NODE_TYPE_KERNEL) {
        work->pointers = work->run.count ? zeroed(work->run.count * sizeof *work->pointers) : NULL;
        for (uint32_t index = 0; index < work->run.count; index++)
            work->pointers[index] = work->bytes + work->run.layout[index][0];
        work->given.kernel.kernelParams = work->pointers;
        work->given.kernel.extra = NULL;
    } else if (work->given.type == CU_GRAPH_NODE_TYPE_BATCH_MEM_OP) {
        work->given.memOp.paramArray = (void *)work->bytes;
    } else if (work->given.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) {
        work->given.alloc.accessDescs = (void *)work->bytes;
    }
}

struct work copy_work(const struct work *work)
{
    struct work copy = *work;
    copy.bytes = copy_of(work->bytes, work->size);
    copy.run.layout = copy_of(work->run.layout, work->run.count * sizeof *work->run.layout);
    point_at_own(&copy);
    return copy;
}

CUresult make_work(struct work *work, const CUgraphNodeParams *given, struct context *context, const struct attributes *attributes)
{
    enum { MOST_OPERATIONS = 255 };
    const void *pointed = NULL;
    *work = (struct work){.given = *given, .context = context};
    switch (given->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
        TRY(prepare_run(&work->run, &work->given.kernel, context, attributes));
        work->bytes = pack_parameters(&work->run, &given->kernel, &work->size);
        break;
    case CU_GRAPH_NODE_TYPE_MEMCPY: TRY(check_copy(work)); break;
    case CU_GRAPH_NODE_TYPE_MEMSET: TRY(check_fill(&given->memset)); break;
    case CU_GRAPH_NODE_TYPE_HOST: REQUIRE(given->host.fn, INVALID_VALUE); break;
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT: case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
        REQUIRE(find(given->eventWait.event, EVENT), INVALID_VALUE);
        break;
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
        REQUIRE(given->memOp.paramArray && given->memOp.count <= MOST_OPERATIONS && !given->memOp.flags, INVALID_VALUE);
        for (unsigned index = 0; index < given->memOp.count; index++)
            TRY(check_operation(&given->memOp.paramArray[index]));
        pointed = given->memOp.paramArray, work->size = given->memOp.count * sizeof *given->memOp.paramArray;
        break;
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
        REQUIRE(given->alloc.accessDescCount <= (size_t)device_count, INVALID_VALUE);
        REQUIRE(given->alloc.accessDescs || !given->alloc.accessDescCount, INVALID_VALUE);
        pointed = given->alloc.accessDescs, work->size = given->alloc.accessDescCount * sizeof *given->alloc.accessDescs;
        break;
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL: case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT: return UNMODELLED;
    default: REQUIRE((unsigned)given->type <= CU_GRAPH_NODE_TYPE_CONDITIONAL, INVALID_VALUE);
    }
    work->bytes = pointed ? copy_of(pointed, work->size) : work->bytes;
    point_at_own(work);
    return CUDA_SUCCESS;
}

/* What is checked or taken only as the work goes to a stream. A stream cannot write or wait for a number in a pool. */
CUresult begin_work(const struct work *work)
{
    for (unsigned index = 0; work->given.type == CU_GRAPH_NODE_TYPE_BATCH_MEM_OP && index < work->given.memOp.count; index++) {
        const CUstreamBatchMemOpParams *operation = &work->given.memOp.paramArray[index];
        const struct memory *memory = operation->operation == CU_STREAM_MEM_OP_BARRIER ? NULL : memory_at(operation->waitValue.address);
        REQUIRE(!memory || (memory->kind != POOLED && memory->kind != OF_GRAPH), INVALID_VALUE);
    }
    return begin_run(&work->run, work->context);
}
