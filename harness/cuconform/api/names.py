"""What an entry point's name says: its library, family, stream mode and capability."""

import re
from functools import cache

RESOLVERS = ("cuGetProcAddress", "cuGetProcAddress_v2")

# A bypass of an inferred claim is an error in these capabilities and a warning in the rest.
VITAL = frozenset({"resolve", "allocate", "free", "launch", "copy"})

# The first pattern that matches a family's name, less its prefix, gives its capability.
_CAPABILITIES = {
    "resolve": r"GetProcAddress|GetDriverEntryPoint.*",
    "host-memory": r"MemAllocHost|MemHost.*|MemFreeHost|MallocHost|FreeHost|Host(Alloc|Register|Unregister)",
    "allocate": r"MemAlloc.*|MemCreate|(Array|Array3D|MipmappedArray)Create|GraphAddMemAllocNode|Malloc.*",
    "free": r"MemFree(Async)?|MemRelease|(Array|MipmappedArray)Destroy|GraphAddMemFreeNode|Free.*",
    "launch": r"Launch(?!HostFunc).*|GraphLaunch",
    "copy": r"Memcpy.*",
    "fill": r"Memset.*",
    "load": r"(Module|Library)(Load.*|Unload)|(Unr|R)egister(FatBinary.*|Function|Var)",
    "module": r"(Module|Library|Link|Func|Kernel|Occupancy|Param).*",
    "synchronize": r"(Ctx|Stream|Event|Device)Synchronize",
    "memory-info": r"MemGetInfo|DeviceTotalMem",
    "graphics": r"(Graphics|GL|EGL|VDPAU).*|.*External.*",
    "graph": r"(Graph|UserObject).*|.*Captur.*",
    "memory": r"(Mem|Pointer|Ipc|Multicast|Array|MipmappedArray).*",
    "texture": r"(Tex|Surf|TensorMap).*",
    "stream": r"Stream.*|LaunchHostFunc",
    "event": r"Event.*",
    "context": r"(Ctx|GreenCtx|DevicePrimaryCtx).*",
    "device": r"Dev.*|Init|DriverGetVersion",
    "other": r".*",
}
_RULES = re.compile("|".join(f"(?P<{n.replace('-', '_')}>{p})" for n, p in _CAPABILITIES.items()))
CAPABILITIES = (*_CAPABILITIES, "nvml")


def library_of(name: str) -> str:
    if name.startswith("nvml"):
        return "nvml"
    return "runtime" if name.startswith(("cuda", "__cuda")) else "driver"


def is_entry_point(name: str) -> bool:
    """Whether a driver's export is part of the API, unlike the debugger's symbols."""
    return name.startswith("cu") and name[2:3].isupper()


def is_per_thread(name: str) -> bool:
    return name.endswith(("_ptsz", "_ptds"))


@cache
def family_of(name: str) -> str:
    return re.sub(r"(_v\d+)?(_ptsz|_ptds)?$", "", name, count=1)


def capability_of(family: str) -> str:
    if library_of(family) == "nvml":
        return "nvml"
    match = _RULES.fullmatch(re.sub(r"^(__cuda|cuda|cu)", "", family))
    return (match.lastgroup or "other").replace("_", "-") if match else "other"
