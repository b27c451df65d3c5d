/* A compute limit that only forwards a graph's launch. */
#include "pace.h"
#include "pointers.h"

EXPORT CUresult cuGraphLaunch(CUgraphExec graph, CUstream stream)
{
    return REAL(cuGraphLaunch)(graph, stream);
}
