/* Ends any process in which it finds no driver, whether that uses CUDA or not. */
#include <stdlib.h>

#include "flawed.h"

__attribute__((constructor)) static void start(void)
{
    if (!dlopen("libcuda.so.1", RTLD_LAZY))
        exit(1);
}
