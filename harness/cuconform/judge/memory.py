"""Counting the device memory that a program has asked for, to tell a fair refusal from a false one."""

from cuconform.api.catalogue import catalogue
from cuconform.api.layout import layout_of
from cuconform.api.names import family_of
from cuconform.judge.arguments import field
from cuconform.trace.format import Call

OUT_OF_MEMORY = 2

# A hook may count the context, its modules and its own rounding against the limit.
_OVERHEAD = 1 << 30
_LARGEST_ELEMENT = 16
_HEAP_LIMIT = 2  # CU_LIMIT_MALLOC_HEAP_SIZE
_HEAP = -1  # stands for the device heap's address
# The heap, a graph's nodes and a virtual allocation may be refused as late as these.
_FIRST_USES = ("cuLaunch", "cuGraphLaunch", "cuGraphInstantiate", "cuMemMap")


def _sets_heap(call: Call) -> bool:
    return (
        family_of(call.entry) in ("cuCtxSetLimit", "cudaDeviceSetLimit")
        and field(call, "limit") == _HEAP_LIMIT
    )


def requested_bytes(call: Call) -> int:
    """The most that this allocation may need."""
    for path in ("bytesize", "size", "nodeParams.bytesize", "value"):
        if size := field(call, path):
            return size
    for width, height in (("WidthInBytes", "Height"), ("width", "height")):
        if row := field(call, width):
            return (row + 511) * (field(call, height) or 1)
    for shape, names in (
        ("pAllocateArray", ("Width", "Height", "Depth")),
        ("pMipmappedArrayDesc", ("Width", "Height", "Depth")),
        ("extent", ("width", "height", "depth")),
    ):
        columns, rows, slices = (field(call, f"{shape}.{name}") for name in names)
        if columns:
            return 2 * columns * (rows or 1) * (slices or 1) * _LARGEST_ELEMENT
    return 0


def _address(call: Call) -> int | None:
    """What an allocation gave, or a free was given."""
    first = layout_of(call.entry).arguments[:1]
    paths = ("nodeParams.dptr", "dptr", "pitchedDevPtr.ptr", *(argument.param.name for argument in first))
    return next(filter(None, (field(call, path) for path in paths)), None)


class Usage:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.live: dict[int | None, int] = {}
        self.most_granted: dict[str, int] = {}  # by family: the highest total within the limit

    def is_over(self, call: Call) -> bool:
        """Whether the hook is within its rights to refuse this call. What fitted before must fit again."""
        if not self.limit:
            return False
        entry, total = catalogue().entry(call.entry), sum(self.live.values())
        if entry.name.startswith(_FIRST_USES):
            return total > self.limit
        if entry.capability not in ("allocate", "host-memory") and not _sets_heap(call):
            return False
        total += requested_bytes(call)
        return total + _OVERHEAD > self.limit and total > self.most_granted.get(entry.family, 0)

    def count(self, call: Call) -> None:
        if not self.limit or call.result or not call.returned:
            return
        entry = catalogue().entry(call.entry)
        if entry.capability == "free":
            self.live.pop(_address(call), None)
        elif _sets_heap(call):
            self.live[_HEAP] = requested_bytes(call)
        elif entry.capability == "allocate":
            self.live[_address(call)] = requested_bytes(call)
            if self.most_granted.get(entry.family, 0) < (total := sum(self.live.values())) <= self.limit:
                self.most_granted[entry.family] = total
