/* The runtime's kernels and variables, which a program registers under addresses of its own, and its graphs. */
#include "runtime.h"

#define S cudaStream_t stream

struct binary {
    const void *image;
    CUlibrary library; /* loaded when it is first needed */
};
struct registered {
    const void *address;
    struct binary *binary;
    char *name;
};
static struct list registry;

void **standin___cudaRegisterFatBinary(void *image)
{
    return copy_of(&(struct binary){image, NULL}, sizeof(struct binary));
}

void standin___cudaRegisterFatBinaryEnd(UNUSED void **binary)
{
}

static void enrol(void **binary, const void *address, const char *name)
{
    LOCK(NOTHING);
    list_add(&registry, copy_of(&(struct registered){address, (void *)binary, strdup(name ?: "")}, sizeof(struct registered)));
}

void standin___cudaRegisterFunction(void **binary, void *address, UNUSED void *function, const char *name, UNUSED int limit, UNUSED void *thread,
                                    UNUSED void *block, UNUSED void *block_shape, UNUSED void *grid_shape, UNUSED void *warp)
{
    enrol(binary, address, name);
}

void standin___cudaRegisterVar(void **binary, void *address, UNUSED void *variable, const char *name, UNUSED int is_external, UNUSED size_t size,
                               UNUSED int is_constant, UNUSED int is_global)
{
    enrol(binary, address, name);
}

void standin___cudaUnregisterFatBinary(void **binary)
{
    LOCK(NOTHING);
    EACH(registered, item, registry)
        item->address = item->binary == (void *)binary ? NULL : item->address;
}

/* What an address that was never registered may be is not known here: a real runtime takes some handles too. */
static CUresult find_registered(struct registered **found, const void *address)
{
    EACH(registered, item, registry) {
        if (address && item->address == address) {
            *found = item;
            return item->binary->library ? CUDA_SUCCESS : load(&item->binary->library, item->binary->image, LIBRARY);
        }
    }
    return UNMODELLED;
}

CUresult symbol_address(CUdeviceptr *address, size_t *size, const void *symbol)
{
    struct registered *item;
    ENTER(INIT);
    TRY(find_registered(&item, symbol));
    return standin_cuLibraryGetGlobal(address, size, item->binary->library, item->name);
}

static CUresult kernel_at(void *kernel, const void *address)
{
    struct registered *item;
    ENTER(INIT);
    if (find(address, KERNEL) || find(address, FUNCTION))
        ANSWER((const void **)kernel, address);
    TRY(find_registered(&item, address));
    return standin_cuLibraryGetKernel(kernel, item->binary->library, item->name);
}

RUNTIME(cudaGetSymbolAddress)(void **address, const void *symbol)
{
    return noted(symbol_address(IT(address), NULL, symbol));
}

RUNTIME(cudaGetSymbolSize)(size_t *size, const void *symbol)
{
    return noted(symbol_address(NULL, size, symbol));
}

RUNTIME(cudaGetKernel)(cudaKernel_t *kernel, const void *address)
{
    return noted(kernel_at(kernel, address));
}
SAME_AS(__cudaGetKernel, cudaGetKernel);

AS(cudaLibraryLoadData, cuLibraryLoadData, (cudaLibrary_t *library, const void *image, cudaJitOption *jit, void **jit_values, unsigned jit_count,
   cudaLibraryOption *options, void **values, unsigned count), IT(library), image, IT(jit), jit_values, jit_count, IT(options), values, count)
AS(cudaLibraryGetKernel, cuLibraryGetKernel, (cudaKernel_t *kernel, cudaLibrary_t library, const char *name), IT(kernel), IT(library), name)
AS(cudaLibraryUnload, cuLibraryUnload, (cudaLibrary_t library), IT(library))

RUNTIME(cudaLaunchKernelExC)(const cudaLaunchConfig_t *given, const void *address, void **parameters)
{
    CUfunction kernel;
    REFUSE_UNLESS(given, cudaErrorInvalidValue);
    CUlaunchConfig config = {given->gridDim.x, given->gridDim.y, given->gridDim.z, given->blockDim.x, given->blockDim.y, given->blockDim.z,
                             (unsigned)MIN(given->dynamicSmemBytes, UINT32_MAX), IT(given->stream), IT(given->attrs), given->numAttrs};
    return noted(kernel_at(&kernel, address)) ?: DRIVER(cuLaunchKernelEx, &config, kernel, parameters, NULL);
}

RUNTIME(cudaLaunchKernelExC_ptsz)(const cudaLaunchConfig_t *given, const void *address, void **parameters)
{
    REFUSE_UNLESS(given, cudaErrorInvalidValue);
    cudaLaunchConfig_t own = *given;
    own.stream = own.stream ?: IT(PER_THREAD);
    return standin_cudaLaunchKernelExC(&own, address, parameters);
}

RUNTIME(cudaLaunchKernel)(const void *address, dim3 grid, dim3 block, void **parameters, size_t shared, S)
{
    return standin_cudaLaunchKernelExC(&(cudaLaunchConfig_t){grid, block, shared, stream, NULL, 0}, address, parameters);
}

RUNTIME(__cudaLaunchKernel)(cudaKernel_t kernel, dim3 grid, dim3 block, void **parameters, size_t shared, S)
{
    return standin_cudaLaunchKernel(kernel, grid, block, parameters, shared, stream);
}

RUNTIME(cudaLaunchCooperativeKernel)(const void *address, dim3 grid, dim3 block, void **parameters, size_t shared, S)
{
    CUlaunchAttribute cooperative = {.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    return standin_cudaLaunchKernelExC(&(cudaLaunchConfig_t){grid, block, shared, stream, IT(&cooperative), 1}, address, parameters);
}

/* What <<<>>> says, until the kernel's stub asks for it. Working out its arguments may launch other kernels. */
enum { DEEPEST = 16 };
static __thread cudaLaunchConfig_t pending[DEEPEST];
static __thread unsigned depth;

unsigned standin___cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, S)
{
    pending[depth++ % DEEPEST] = (cudaLaunchConfig_t){grid, block, shared, stream, NULL, 0};
    return 0;
}

RUNTIME(__cudaPopCallConfiguration)(dim3 *grid, dim3 *block, size_t *shared, cudaStream_t *stream)
{
    if (!depth)
        return (cudaError_t)UNMODELLED;
    cudaLaunchConfig_t config = pending[--depth % DEEPEST];
    *grid = config.gridDim, *block = config.blockDim, *shared = config.dynamicSmemBytes, *stream = config.stream;
    return cudaSuccess;
}

#define PLACE cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count
#define PLACED IT(node), IT(graph), IT(after), count
AS(cudaGraphCreate, cuGraphCreate, (cudaGraph_t *graph, unsigned flags), IT(graph), flags)
AS(cudaGraphClone, cuGraphClone, (cudaGraph_t *clone, cudaGraph_t graph), IT(clone), IT(graph))
AS(cudaGraphDestroy, cuGraphDestroy, (cudaGraph_t graph), IT(graph))
AS(cudaGraphGetNodes, cuGraphGetNodes, (cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count), IT(graph), IT(nodes), count)
AS(cudaGraphNodeGetType, cuGraphNodeGetType, (cudaGraphNode_t node, cudaGraphNodeType *type), IT(node), IT(type))
AS(cudaGraphAddEmptyNode, cuGraphAddEmptyNode, (PLACE), PLACED)
AS(cudaGraphAddHostNode, cuGraphAddHostNode, (PLACE, const cudaHostNodeParams *given), PLACED, IT(given))
AS(cudaGraphAddMemsetNode, cuGraphAddMemsetNode, (PLACE, const cudaMemsetParams *given), PLACED, IT(given), NULL)
AS(cudaGraphAddMemAllocNode, cuGraphAddMemAllocNode, (PLACE, cudaMemAllocNodeParams *given), PLACED, IT(given))
AS(cudaGraphAddMemFreeNode, cuGraphAddMemFreeNode, (PLACE, void *memory), PLACED, AT(memory))
AS(cudaGraphAddChildGraphNode, cuGraphAddChildGraphNode, (PLACE, cudaGraph_t child), PLACED, IT(child))
AS(cudaGraphInstantiateWithFlags, cuGraphInstantiateWithFlags, (cudaGraphExec_t *made, cudaGraph_t graph, unsigned long long flags), IT(made), IT(graph), flags)
AS(cudaGraphExecUpdate, cuGraphExecUpdate_v2, (cudaGraphExec_t old, cudaGraph_t graph, cudaGraphExecUpdateResultInfo *found), IT(old), IT(graph), IT(found))
AS(cudaGraphExecDestroy, cuGraphExecDestroy, (cudaGraphExec_t executable), IT(executable))
AS(cudaGraphUpload, cuGraphUpload, (cudaGraphExec_t executable, S), IT(executable), IT(stream))
AS(cudaGraphLaunch, cuGraphLaunch, (cudaGraphExec_t executable, S), IT(executable), IT(stream))
AS(cudaDeviceGraphMemTrim, cuDeviceGraphMemTrim, (int device), device)
SAME_AS(cudaGraphInstantiate, cudaGraphInstantiateWithFlags);

RUNTIME(cudaGraphAddMemcpyNode)(PLACE, const cudaMemcpy3DParms *given)
{
    CUDA_MEMCPY3D copy;
    return noted(copy_from(&copy, given)) ?: DRIVER(cuGraphAddMemcpyNode, PLACED, &copy, NULL);
}

RUNTIME(cudaGraphAddKernelNode)(PLACE, const cudaKernelNodeParams *given)
{
    REFUSE_UNLESS(given, cudaErrorInvalidValue);
    CUDA_KERNEL_NODE_PARAMS_v1 kernel = {NULL, given->gridDim.x, given->gridDim.y, given->gridDim.z, given->blockDim.x, given->blockDim.y,
                                         given->blockDim.z, given->sharedMemBytes, given->kernelParams, given->extra};
    return noted(kernel_at(&kernel.func, given->func)) ?: DRIVER(cuGraphAddKernelNode, PLACED, &kernel);
}
