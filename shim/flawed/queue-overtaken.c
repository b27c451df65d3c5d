/* Queues fills, and lets every other call go ahead of them. */
#define MUST_WAIT 0
#include "../correct/queue.c"
