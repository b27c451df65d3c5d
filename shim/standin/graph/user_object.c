/* User objects: counted references to something of the program's, whose destructor runs as a host function. */
#include "graph.h"

enum { NO_DESTRUCTOR_SYNC = 1, MOVE = 1 };

struct user_object {
    struct object head;
    uint64_t references, of_program;
    CUDA_HOST_NODE_PARAMS_v2 destructor;
};

void retain_user_object(void *object)
{
    ((struct user_object *)object)->references++;
}

static void release_some(struct user_object *object, uint64_t count)
{
    if (object->references -= count)
        return;
    struct task *task = new_task(NULL);
    task->work.given = (CUgraphNodeParams){.type = CU_GRAPH_NODE_TYPE_HOST, .host = object->destructor};
    drop_task(start_task(task));
    destroy(object);
}

void release_user_object(void *object)
{
    release_some(object, 1);
}

#define COUNTED(name, handle, count) ENTER(INIT); FIND(user_object, name, handle, USER_OBJECT, INVALID_VALUE); REQUIRE(count - 1 < INT32_MAX, INVALID_VALUE)

MODEL(cuUserObjectCreate)(CUuserObject *handle, void *data, CUhostFn destructor, unsigned count, unsigned flags)
{
    ENTER(INIT);
    REQUIRE(handle && destructor && count - 1 < INT32_MAX && flags == NO_DESTRUCTOR_SYNC, INVALID_VALUE);
    struct user_object *object = CREATE(user_object, USER_OBJECT, NULL, NULL);
    object->references = object->of_program = count;
    object->destructor = (CUDA_HOST_NODE_PARAMS_v2){destructor, data, 0};
    ANSWER(handle, (CUuserObject)object);
}

MODEL(cuUserObjectRetain)(CUuserObject handle, unsigned count)
{
    COUNTED(object, handle, count);
    object->references += count;
    object->of_program += count;
    return CUDA_SUCCESS;
}

MODEL(cuUserObjectRelease)(CUuserObject handle, unsigned count)
{
    COUNTED(object, handle, count);
    REQUIRE(count <= object->of_program, INVALID_VALUE);
    object->of_program -= count;
    release_some(object, count);
    return CUDA_SUCCESS;
}

MODEL(cuGraphRetainUserObject)(CUgraph given, CUuserObject handle, unsigned count, unsigned flags)
{
    enum { MOST_AT_ONCE = 1 << 20 };
    COUNTED(object, handle, count);
    FIND(graph, graph, given, GRAPH, INVALID_VALUE);
    REQUIRE(!flags || (flags == MOVE && count <= object->of_program), INVALID_VALUE);
    if (count > MOST_AT_ONCE)
        return UNMODELLED;
    object->of_program -= flags ? count : 0;
    object->references += flags ? 0 : count;
    while (count--)
        list_add(&graph->user_objects, object);
    return CUDA_SUCCESS;
}

MODEL(cuGraphReleaseUserObject)(CUgraph given, CUuserObject handle, unsigned count)
{
    COUNTED(object, handle, count);
    FIND(graph, graph, given, GRAPH, INVALID_VALUE);
    for (; count && list_remove(&graph->user_objects, object); count--)
        release_some(object, 1);
    return CUDA_SUCCESS;
}
