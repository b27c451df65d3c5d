/* Its first call of the driver is bound and made while the process exits. */
#include <stdio.h>

#include "cuda_api.h"

void at_farewell(void (*function)(void));

static void last(void)
{
    int version = 0;
    printf("%d\n", cuDriverGetVersion(&version) ? -1 : version);
}

int main(void)
{
    at_farewell(last);
}
