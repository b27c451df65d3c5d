"""What the sweep knows beyond signatures: how valid handles are made and unmade, and valid descriptors."""

from typing import NamedTuple

MIB = 1 << 20
WIDE = 1 << 32  # what a size has to pass to show that it was not cut to 32 bits


class Fixture(NamedTuple):
    """Stands for a handle or an address that is made through the hook before the call."""

    name: str
    offset: int = 0


class Recipe(NamedTuple):
    make: str
    unmake: str = ""


Preset = int | str | Fixture
DEVICE, HOST, RESERVED, POOLED, OF_GRAPH = "device", "host", "reserved", "pooled", "of-graph"

# By the handle's type, or by a kind of address.
RECIPES = {
    DEVICE: Recipe("cuMemAlloc_v2", "cuMemFree_v2"),
    HOST: Recipe("cuMemAllocHost_v2", "cuMemFreeHost"),
    RESERVED: Recipe("cuMemAddressReserve"),
    POOLED: Recipe("cuMemAllocAsync", "cuMemFreeAsync"),
    "CUcontext": Recipe("cuCtxCreate_v2", "cuCtxDestroy_v2"),
    "CUstream": Recipe("cuStreamCreate", "cuStreamDestroy_v2"),
    "CUevent": Recipe("cuEventCreate", "cuEventDestroy_v2"),
    "CUmodule": Recipe("cuModuleLoadData", "cuModuleUnload"),
    "CUlibrary": Recipe("cuLibraryLoadData", "cuLibraryUnload"),
    "CUfunction": Recipe("cuModuleGetFunction"),
    "CUkernel": Recipe("cuLibraryGetKernel"),
    "CUtexref": Recipe("cuModuleGetTexRef"),
    "CUsurfref": Recipe("cuModuleGetSurfRef"),
    "CUarray": Recipe("cuArray3DCreate_v2", "cuArrayDestroy"),
    "CUmipmappedArray": Recipe("cuMipmappedArrayCreate", "cuMipmappedArrayDestroy"),
    "CUtexObject_v1": Recipe("cuTexObjectCreate", "cuTexObjectDestroy"),
    "CUsurfObject_v1": Recipe("cuSurfObjectCreate", "cuSurfObjectDestroy"),
    "CUmemoryPool": Recipe("cuMemPoolCreate", "cuMemPoolDestroy"),
    "CUmemGenericAllocationHandle_v1": Recipe("cuMemCreate", "cuMemRelease"),
    "CUgraph": Recipe("cuGraphCreate", "cuGraphDestroy"),
    "CUgraphNode": Recipe("cuGraphAddEmptyNode"),
    "CUgraphExec": Recipe("cuGraphInstantiateWithFlags", "cuGraphExecDestroy"),
}

# What an allocation's output is, so that it can be given back and a quota does not fill up.
ALLOCATES = {
    **dict.fromkeys(("cuMemAlloc", "cuMemAllocPitch", "cuMemAllocManaged"), DEVICE),
    **dict.fromkeys(("cuMemAllocAsync", "cuMemAllocFromPoolAsync"), POOLED),
    **dict.fromkeys(("cuMemAllocHost", "cuMemHostAlloc"), HOST),
    **dict.fromkeys(("cuArrayCreate", "cuArray3DCreate"), "CUarray"),
    "cuMipmappedArrayCreate": "CUmipmappedArray",
    "cuCtxCreate": "CUcontext",
    "cuMemCreate": "CUmemGenericAllocationHandle_v1",
}

# These would spoil what later probes need, so the stand-in only pretends to do them, and they come last.
DISRUPTIVE = (
    r"cuDevicePrimaryCtx(Release|Reset)|cuCtxDetach|cuStream(Begin|End)Capture\w*|cuMemHost(Unr|R)egister"
)

# Patterns match "family.parameter" and the path of a field below it. The first match counts.
# The small and the wide call each have presets of their own too, which come first.
PRESETS: dict[str, Preset] = {
    r"cuMemFree\.dptr": Fixture(DEVICE),
    r"cuMemFreeAsync\.dptr": Fixture(POOLED),
    r"cuMem(FreeHost|HostGet\w+)\.p": Fixture(HOST),
    r"cuMem(AddressFree|Map|Unmap|SetAccess)\.ptr": Fixture(RESERVED),
    r"cuMemAddressReserve\.(addr|alignment)|cuMemMap\.offset|cuInit\.Flags": 0,
    r"cu(MemCreate|MemMap|MemAddress\w+|MemHostGetDevicePointer|GraphCreate|StreamAddCallback)\.[fF]lags": 0,
    r".*\.(ordinal|dev|device|\w+Device|peerDev|level|paramIndex|unnamed\d|id)|.*\.numAttrs": 0,
    r"cuMemAllocManaged\.flags|.*\.(NumChannels|numDevices)": 1,
    r".*[lL]ocation\.type|.*\.(allocType|prop\.type)": 1,
    r"cuMemAllocPitch\.ElementSizeBytes|.*\.elementSize": 4,
    r"cuMemAllocPitch\.Height": 3,
    r".*\.Format": 0x20,
    r".*\.(src|dst)MemoryType": 2,
    r".*\.resType": 0,
    r".*\.pResDesc\.res": Fixture("CUarray"),
    r".*\.((src|dst)(Host|Array|LOD)|\w*[hH]andleTypes|win32\w+)": 0,
    r".*\.(maxSize|usage|allocFlags.*|accessDesc\w+|kern)": 0,
    r"cuModuleGetGlobal\.name|cuLibraryGet(Global|Managed)\.name": "variable",
    r"cuModuleGetTexRef\.name": "texture",
    r"cuModuleGetSurfRef\.name": "surface",
    r"cu(Module|Library)Get(Function|Kernel)\.name": "kernel",
    r".*\.pciBusId": "0000:01:00.0",
    r".*\.(len|bufferSize)": 128,
    r".*\.num(Jit|Library)?Options|cuCtxCreate\.numParams|.*\.numExecAffinityParams": 0,
    r"cuGraphAddEmptyNode\.numDependencies": 0,
    r"cuDeviceGetAttribute\.attrib": 16,
    r"cuPointerGetAttribute\.attribute": 2,
    r"cuCtx(Get|Set)Limit\.limit": 2,
}
# Second values for arguments that would otherwise always be the same, so that dropping one shows.
WIDE_PRESETS: dict[str, Preset] = {
    r"\w+\.(ordinal|dev|device|dstDevice|peerDev|level|paramIndex)": 1,
    r"\w+\.srcContext": Fixture("another context"),
    r"cuMemMap\.offset": 2 * MIB,
    r"cuMemAllocPitch\.ElementSizeBytes": 8,
}
SMALL_PRESETS: dict[str, Preset] = {
    r"cuMem(Create|Map|Unmap|SetAccess|Address\w+)\.size": 2 * MIB,
    r"cuMemAlloc(Host|Async|FromPoolAsync)?\.bytesize": MIB,
    r".*\.(src|dst)?[pP]itch": 1024,
    r".*\.(src|dst)Height": 16,
    r".*\.(pCopy|copyParams|nodeParams)\.(Height|Depth|(src|dst)[YZ])": 2,
    r".*\.(pAllocateArray|pMipmappedArrayDesc)\.Depth|.*\.sharedMemBytes|cuCtxCreate\.ctxCreateParams": 0,
    r".*\.(pAllocateArray|pMipmappedArrayDesc)\.Flags": 2,
}

# Structs that the presets above make valid. Any other is a guess, and a hook may refuse a guess.
KNOWN_STRUCTS = r"""CUDA_(MEMCPY[23]D|ARRAY(3D)?_DESCRIPTOR|RESOURCE_DESC|KERNEL_NODE_PARAMS
    |MEM_ALLOC_NODE_PARAMS|MEMSET_NODE_PARAMS|LAUNCH_PARAMS)(_v\d)?
    |CU(launchConfig|memAllocationProp|memPoolProps|memAccessDesc|memLocation)(_v\d)?"""

# The kernel of every module: a pointer, a 32-bit number, and a struct passed by value.
KERNEL_LAYOUT = ((0, 8), (8, 4), (16, 24))
