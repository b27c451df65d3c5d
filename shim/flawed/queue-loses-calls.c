/* Queues fills, and never sends them. */
#define SEND(fill) (void)fill
#include "../correct/queue.c"
