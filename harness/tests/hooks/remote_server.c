/* Makes the driver calls of remote_client.c. With an argument it has a fault: every allocation is twice as large. */
#include <dlfcn.h>
#include <string.h>

#include "remote.h"

typedef int (*function)(uint64_t, uint64_t, uint64_t);

int main(int argc, char **argv)
{
    (void)argv;
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    struct sockaddr_in address = server_address();
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (!driver || bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, 4))
        return 1;
    for (int client; (client = accept(listener, NULL, NULL)) >= 0; close(client)) {
        for (struct message message; recv(client, &message, sizeof message, MSG_WAITALL) == sizeof message;) {
            if (message.buffer >= 0)
                message.words[message.buffer] = (uintptr_t)message.data;
            if (argc > 1 && !strcmp(message.function, "cuMemAlloc_v2"))
                message.words[1] *= 2;
            message.result = ((function)dlsym(driver, message.function))(message.words[0], message.words[1], message.words[2]);
            send(client, &message, sizeof message, 0);
        }
    }
    return 1;
}
