/* Claims every launch, and sees neither extended launches nor those of graphs. */
#define OMITTED(X) X(cuLaunchKernelEx) X(cuLaunchKernelEx_ptsz) X(cuGraphLaunch) X(cuGraphLaunch_ptsz)
#include "omit.h"
