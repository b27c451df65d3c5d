/* Asks for patience as the player does, and then makes no progress for a while. */
#include <stdlib.h>
#include <unistd.h>

#include "witness_link.h"

struct cuconform_link *cuconform_link;

int main(int argc, char **argv)
{
    cuconform_link->arm->patience = (uint32_t)atoi(argv[argc - 1]);
    usleep(600000);
    cuconform_link->arm->patience = 0;
    usleep(60000);
    return 0;
}
