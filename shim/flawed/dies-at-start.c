/* Aborts as it is loaded, in every program. */
#include <stdlib.h>

__attribute__((constructor)) static void start(void)
{
    abort();
}
