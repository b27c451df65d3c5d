/* The one message between remote_client.c and remote_server.c. It goes out as a call and comes back answered. */
#pragma once
#include <netinet/in.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

struct message {
    char function[32];
    uint64_t words[3];
    int buffer; /* the word that points to `data`, or -1 */
    int result;
    char data[64];
};

static inline struct sockaddr_in server_address(void)
{
    return (struct sockaddr_in){AF_INET, htons((uint16_t)atoi(getenv("REMOTE_PORT"))), {htonl(INADDR_LOOPBACK)}, {0}};
}
