/* Has no wrappers for the per-thread forms of a launch and a copy. */
#define OMITTED(X) X(cuLaunchKernel_ptsz) X(cuMemcpyHtoD_v2_ptds)
#include "omit.h"
