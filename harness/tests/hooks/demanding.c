/* A hook that will not start without its setting and its file, as many real ones will not. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int cuInit(unsigned flags)
{
    if (!getenv("DEMANDING_MEMORY_LIMIT") || access("/etc/demanding/config", R_OK) || access("/etc/demanding", X_OK)) {
        fprintf(stderr, "not configured\033[2J\nlibrary: another\n");
        exit(flags + 1);
    }
    return 0;
}
