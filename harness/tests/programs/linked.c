/* A user's program, linked to the driver: a thread and a child call it too. With an argument, it aborts. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cuda_api.h"

static void *ask_version(void *unused)
{
    int version;
    cuDriverGetVersion(&version);
    return unused;
}

int main(int argc, char **argv)
{
    CUcontext context;
    CUdeviceptr memory;
    pthread_t thread;
    char text[] = "the program's data", back[sizeof text];
    if (argc > 1 && argv[1][0] == 'f' && !fork())
        exit(ask_version(NULL) != NULL);
    wait(NULL);
    pthread_create(&thread, NULL, ask_version, NULL);
    pthread_join(thread, NULL);
    int failed = cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context);
    for (int round = 0; round < 3 && !failed; round++)
        failed = cuMemAlloc_v2(&memory, 4096) || cuMemcpyHtoD_v2(memory + 100, text, sizeof text) ||
                 cuMemcpyDtoH_v2(back, memory + 100, sizeof back) || cuMemFree_v2(memory);
    if (argc > 1 && argv[1][0] == 'a')
        abort();
    return failed;
}
