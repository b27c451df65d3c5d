/* Knows only the resolver of CUDA 11. */
#define OMITTED(X) X(cuGetProcAddress_v2)
#include "omit.h"
