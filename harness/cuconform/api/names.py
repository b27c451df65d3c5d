"""What an entry point's name says: its library, family and stream mode. What it does is in `meaning`."""

import re
from functools import cache

SET_CONTEXT = "cuCtxSetCurrent"
FILES = {"driver": "libcuda.so.1", "nvml": "libnvidia-ml.so.1", "runtime": "libcudart.so"}
RESOLVERS = ("cuGetProcAddress", "cuGetProcAddress_v2")


@cache
def library_of(name: str) -> str:
    if name.startswith("nvml"):
        return "nvml"
    return "runtime" if name.startswith(("cuda", "__cuda")) else "driver"


def is_entry_point(name: str) -> bool:
    """Whether a driver's export is part of the API, unlike the debugger's symbols."""
    return name.startswith("cu") and name[2:3].isupper()


@cache
def is_per_thread(name: str) -> bool:
    return name.endswith(("_ptsz", "_ptds"))


@cache
def plain_form(name: str) -> str:
    """The same function on the legacy stream."""
    return name[:-5] if is_per_thread(name) else name


@cache
def family_of(name: str) -> str:
    return re.sub(r"(_v\d+)?(_ptsz|_ptds)?$", "", name, count=1)
