/* Sleeps for so many seconds, in each of so many processes. */
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    for (int left = argc > 2 ? atoi(argv[2]) : 1; left > 1 && fork(); left--)
        continue;
    return (int)sleep((unsigned)atoi(argv[1]));
}
