/* A remoting hook for the steps `begin` and `copy` in kernels/driver/basics.c. It never opens the driver. */
#include <string.h>

#include "remote.h"

static int call(const char *function, uint64_t a, uint64_t b, uint64_t c, int buffer, size_t in, size_t out)
{
    static int server = -1;
    struct sockaddr_in address = server_address();
    if (server < 0 && connect(server = socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&address, sizeof address))
        return 999;
    struct message message = {.words = {a, b, c}, .buffer = buffer};
    if (in > sizeof message.data || out > sizeof message.data)
        return 999;
    void *memory = buffer < 0 ? message.data : (void *)message.words[buffer];
    strncpy(message.function, function, sizeof message.function - 1);
    memmove(message.data, memory, in);
    if (send(server, &message, sizeof message, 0) < 0 || recv(server, &message, sizeof message, MSG_WAITALL) <= 0)
        return 999;
    memmove(memory, message.data, out);
    return message.result;
}

#define REMOTE(name, buffer, in, out) \
    int name(uint64_t a, uint64_t b, uint64_t c) { return call(#name, a, b, c, buffer, in, out); }

REMOTE(cuInit, -1, 0, 0)
REMOTE(cuDevicePrimaryCtxRetain, 0, 0, sizeof(void *))
REMOTE(cuCtxSetCurrent, -1, 0, 0)
REMOTE(cuCtxGetCurrent, 0, 0, sizeof(void *))
REMOTE(cuCtxGetDevice, 0, 0, sizeof(int))
REMOTE(cuMemAlloc_v2, 0, 0, sizeof(uint64_t))
REMOTE(cuMemcpyHtoD_v2, 1, c, 0)
REMOTE(cuMemcpyDtoH_v2, 0, 0, c)
REMOTE(cuMemFree_v2, -1, 0, 0)
