/* Copies the third parameter of a graph's kernel node as if it had four bytes. Only the kernel's result shows that. */
#include "flawed.h"

HOOK_EXPORT CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                                          const CUDA_KERNEL_NODE_PARAMS_v1 *launch)
{
    if (!launch || !launch->kernelParams)
        return REAL(cuGraphAddKernelNode)(node, graph, after, count, launch);
    uint64_t last = *(uint32_t *)launch->kernelParams[2];
    CUDA_KERNEL_NODE_PARAMS_v1 copy = *launch;
    copy.kernelParams = (void *[]){launch->kernelParams[0], launch->kernelParams[1], &last};
    return REAL(cuGraphAddKernelNode)(node, graph, after, count, &copy);
}
