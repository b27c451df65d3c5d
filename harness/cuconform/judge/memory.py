"""Keeping count of the device memory that a program has asked for, to tell a fair refusal from a false one."""

from cuconform.api.catalogue import catalogue
from cuconform.api.layout import layout_of
from cuconform.judge.arguments import field
from cuconform.trace.format import Call

OUT_OF_MEMORY = 2

# A hook may count the context, its modules and its own rounding against the limit.
_OVERHEAD = 1 << 30
_LARGEST_ELEMENT = 16


def requested_bytes(call: Call) -> int:
    """At least what this allocation needs."""
    for path in ("bytesize", "size", "nodeParams.bytesize"):
        if size := field(call, path):
            return size
    for width, height in (("WidthInBytes", "Height"), ("width", "height")):
        if row := field(call, width):
            return (row + 511) * (field(call, height) or 1)
    for shape in ("pAllocateArray", "pMipmappedArrayDesc"):
        if columns := field(call, f"{shape}.Width"):
            rows = (field(call, f"{shape}.Height") or 1) * (field(call, f"{shape}.Depth") or 1)
            return 2 * columns * rows * _LARGEST_ELEMENT
    return 0


class Usage:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.live: dict[int | None, int] = {}

    def is_over(self, call: Call) -> bool:
        """Whether the hook is within its rights to refuse this call."""
        if not self.limit or catalogue().entry(call.entry).capability not in ("allocate", "host-memory"):
            return False
        return sum(self.live.values()) + requested_bytes(call) + _OVERHEAD > self.limit

    def count(self, call: Call) -> None:
        if not self.limit or call.result or not call.returned:
            return
        capability, arguments = catalogue().entry(call.entry).capability, layout_of(call.entry).arguments
        if capability == "allocate" and arguments:
            self.live[field(call, arguments[0].param.name)] = requested_bytes(call)
        elif capability == "free" and arguments:
            self.live.pop(field(call, arguments[0].param.name), None)
