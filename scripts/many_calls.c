/* Makes as many driver calls as its argument says. */
#include <stdlib.h>

#include "cuda_api.h"

int main(int argc, char **argv)
{
    int version;
    for (long left = argc > 1 ? atol(argv[1]) : 0; left; left--)
        cuDriverGetVersion(&version);
    return 0;
}
