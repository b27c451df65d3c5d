/* Gives its cuMemFree_v2 to every lookup, and does not export it. */
#include "flawed.h"

UNEXPORT(cuMemFree_v2);
