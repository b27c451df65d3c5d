/* It prints its variables, as a hook's debug log may, and then crashes. */
#include <stdio.h>
#include <string.h>

extern char **environ;

__attribute__((visibility("default"))) int cuMemAlloc_v2(unsigned long long *address, size_t size)
{
    for (char **variable = environ; *variable; variable++)
        if (!strncmp(*variable, "HOOK_", 5))
            fprintf(stderr, "%s\n", *variable);
    *(volatile int *volatile){NULL} = 1;
    return !address || !size;
}
