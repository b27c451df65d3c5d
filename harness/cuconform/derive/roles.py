"""What a header does not say about a pointer: which way its data goes, and how much there is."""

import re

from cuconform.api.catalogue import Catalogue, Entry, Param, Role

# Patterns match "family.parameter". The first role that matches counts; see `_role` for the defaults.
_ROLES: dict[Role, str] = {
    "image": r"cu(Module|Library)Load\w*\.(image|code|fatCubin)",
    "arguments": r"cuLaunch\w*\.kernelParams",
    "extra": r"cuLaunch\w*\.extra",
    "inout": r"""\w+\.(numNodes|numRootNodes|numEdges|numDependentNodes|iterator|instantiateParams|groupParams)
        | cuGraphNodeGetDependencies\.numDependencies | cuThreadExchangeStreamCaptureMode\.mode
        | cu(Coredump\w+|LogsDumpToMemory)\.size | cuDevSmResourceSplitByCount\.nbGroups
        | cuGraphAdd(MemAlloc)?Node\.nodeParams | cuTensorMapReplaceAddress\.tensorMap
        | cuEGLStreamProducerReturnFrame\.eglframe""",
    "in": r"""\w+\.(location|dptrs|dsts|srcs|sizes|attrs?|attrsIdxs|attributes|dataSizes|prefetchLoc\w+|opList|op
        | paramsArray|paramArray|mapInfoList|launchParamsList|shareData|resources|ctxCreateParams|srcHost
        | options|jitOptions|libraryOptions|streamCigCaptureParams|pStream)
        | cuCheckpoint\w+\.args | cuGraph\w*SetParams\.nodeParams | cu\w+Set\w*Attribute\w*\.value
        | cuStreamUpdateCaptureDependencies\.dependencies | cuLinkAddData\.data | cuParamSetv\.ptr
        | cuEGLStream(?!\w+Connect)\w+\.conn""",
    "": r"""\w+\.(optionValues|jitOptionsValues|libraryOptionValues)
        | cu(MemRange|Pointer)GetAttributes\.data | cudaLaunch\w+\.args""",
    "out": r"\w+\.(dstHost|shareableHandle|handle_out) | cu\w+Get\w*Attribute\w*\.(value|data)",
}

# For a parameter that is an array: the names that its length may have.
_COUNTS = {
    "dependencies|dependencyData|from|to|edgeData|dependentNodes|nodes|rootNodes": (
        "numDependencies numEdges numDependentNodes numNodes numRootNodes"
    ),
    "dptrs|dsts|srcs|sizes|paramArray|mapInfoList|capabilities|operations|desc|map": "count",
    "paramsArray|extSemArray": "numParams numExtSems count",
    "resources": "count nbResources",
    "attrs|attrsIdxs": "numAttrs",
    "attributes|dataSizes": "numAttributes",
    "prefetchLocs|prefetchLocIdxs": "numPrefetchLocs",
    "opList": "numOps",
    "launchParamsList": "numDevices",
    "options": "numOptions",
    "jitOptions": "numJitOptions",
    "libraryOptions": "numLibraryOptions",
    "kernels|functions|pCudaDevices": "numKernels numFunctions cudaDeviceCount",
    "result|groupParams": "nbGroups",
    "globalDim|boxDim|elementStrides": "tensorRank",
    "srcHost|dstHost": "ByteCount",
    "name|pciBusId|logBuffer|buffer": "len bufferSize size",
    "data": "dataSize size",
    "ptr": "numbytes",
}


def with_roles(entry: Entry, catalogue: Catalogue) -> tuple[Param, ...]:
    params = entry.params or ()
    names = {param.name for param in params}
    described = []
    for param in params:
        role = _role(entry, param, catalogue)
        count = ""
        if role in ("in", "out", "inout"):
            lengths = next((v for k, v in _COUNTS.items() if re.fullmatch(k, param.name)), "")
            count = next((name for name in lengths.split() if name in names), "")
        described.append(Param(param.name, param.type, role, count))
    return tuple(described)


def _role(entry: Entry, param: Param, catalogue: Catalogue) -> Role:
    pointer = catalogue.type(param.type)
    if pointer.kind != "pointer" or entry.library == "nvml":
        return ""
    if param.type == "const char *":
        return "text"
    target = catalogue.type(pointer.to)
    if entry.library == "runtime" and (target.kind == "void" or entry.name.startswith("__")):
        return ""  # the runtime's plain pointers may be device addresses
    for role, pattern in _ROLES.items():
        if re.fullmatch(pattern, f"{entry.family}.{param.name}", re.VERBOSE):
            return role
    if not target.size:
        return ""
    is_const = param.type.endswith("const *") or (
        param.type.startswith("const ") and target.kind != "pointer"
    )
    return "in" if is_const else "out"
