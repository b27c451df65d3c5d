"""The records of a trace, as Python reads them."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from cuconform.layouts.script import Need
from cuconform.layouts.trace import BLOB, CallFlag, Owner, Route

if TYPE_CHECKING:
    from cuconform.trace.values import Values

_BLOB = BLOB.reader("word part state size")
# Plain numbers, since an enum's operators are slow.
BELOW, RETURNED, SCRIPTED, UNMODELLED, HOOKED = map(
    int, (CallFlag.BELOW, CallFlag.RETURNED, CallFlag.SCRIPTED, CallFlag.UNMODELLED, CallFlag.HOOKED)
)
LAST_LINKED = int(Route.NOPLT)
NOBODY, OF_DRIVER, OF_HOOK, PENDING = map(int, (Owner.NOBODY, Owner.DRIVER, Owner.HOOK, Owner.PENDING))
ROUTE_NAMES = ("lazy", "now", "noplt", "dlsym", "dlsym-default", "dlsym-next", "resolver", "slot", "below")


class Blob(NamedTuple):
    """Memory behind the argument in one word of the frame."""

    word: int
    part: int
    state: int
    data: bytes


def unpack_blobs(raw: bytes) -> Iterator[Blob]:
    at = 0
    while at < len(raw):
        word, part, state, size = _BLOB.unpack_from(raw, at)
        if size or state:  # else the call never returned, or the blob is empty
            yield Blob(word, part, state, raw[at + BLOB.size : at + BLOB.size + size])
        at += BLOB.size + size + -size % 8


def pack_blob(blob: Blob) -> bytes:
    head = BLOB.pack(word=blob.word, part=blob.part, state=blob.state, size=len(blob.data))
    return head + blob.data + bytes(-len(blob.data) % 8)


def kernel_parameters(data: bytes) -> tuple[list[tuple[int, int]], bytes]:
    """The layout and the buffer in a capture of `kernelParams`."""
    (count,) = struct.unpack_from("<I", data)
    return list(struct.iter_unpack("<HH", data[8 : 8 + 4 * count])), data[8 + 4 * count :]


class Loaded(NamedTuple):
    side: int
    path: str


class Mark(NamedTuple):
    kind: int
    text: str
    value: int
    pid: int
    at: int = 0


class HostMemory(NamedTuple):
    address: int
    data: bytes
    pid: int
    at: int


class Frame(NamedTuple):
    """`offset` is an address as the file has it, inside the instruction that was running: addr2line takes it.

    Code in no object, or in the witness's own namespace, has no path."""

    side: int
    path: str
    offset: int


class Stacked(NamedTuple):
    """The stack of the call at this place."""

    call: int
    frames: tuple[Frame, ...]


class Fault(NamedTuple):
    """A thread that died or was stopped. `code` is the signal's, or the exit status. Frames go outwards."""

    kind: int
    pid: int
    tid: int
    in_daemon: bool
    signal: int
    code: int = 0
    address: int = 0
    frames: tuple[Frame, ...] = ()
    program: str = ""  # a daemon's
    at: int = 0  # its place in the trace, if it has one


class _Pickled:
    """By its constructor, which loads in half the time that setting each field takes."""

    __slots__: tuple[str, ...] = ()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), _fields_of(self.__slots__)(self)


@cache
def _fields_of(names: tuple[str, ...]) -> Callable[[object], tuple[object, ...]]:
    return attrgetter(*names)


@dataclass(slots=True, eq=False)
class Lookup(_Pickled):
    """`entry` is what a true driver gives for this question, and `given` what this address is, if the driver's."""

    route: int
    name: str
    entry: str
    owner: int
    given: str
    target: int
    caller: str
    via: "Lookup | None"
    version: int
    flags: int
    code: int
    status: tuple[int, int] | None  # before and after, where a status was asked for
    calls: int
    pid: int
    at: int = 0
    wrapper: Frame | None = None  # where the address is, if the hook's
    is_plain: bool = False  # as a skim has found

    @property
    def route_name(self) -> str:
        """As checks name it. A resolver that a resolver gave is a route of its own."""
        if self.via is None:
            return ROUTE_NAMES[self.route]
        return f"{self.via.entry}-self" if self.via.via else self.via.entry


@dataclass(slots=True, eq=False)
class Call(_Pickled):
    at: int
    entry: str
    flags: int
    lookup: Lookup | None
    parent: int
    end: int
    result: int
    words: tuple[int, ...]
    inputs: bytes
    outputs: bytes
    pid: int
    tid: int
    times: tuple[int, ...] = ()
    children: list["Call"] = field(default_factory=list)
    broken_guards: tuple[int, ...] = ()
    need: int = Need.OPTIONAL  # of a call that the player made
    stack: tuple[Frame, ...] = ()  # of a call below, with Option.STACKS
    given: "Values | None" = None  # its inputs, once they have been decoded

    @property
    def below(self) -> bool:
        return bool(self.flags & BELOW)

    @property
    def returned(self) -> bool:
        return bool(self.flags & RETURNED)

    @property
    def scripted(self) -> bool:
        return bool(self.flags & SCRIPTED)

    @property
    def unmodelled(self) -> bool:
        return bool(self.flags & UNMODELLED)

    @property
    def hooked(self) -> bool:
        """For a call above: whether control went into the hook."""
        return bool(self.flags & HOOKED)

    @property
    def is_probe(self) -> bool:
        return self.need == Need.PROBE

    @property
    def is_required(self) -> bool:
        """Whether it makes an object that a probe cannot do without."""
        return self.need in (Need.REQUIRED, Need.ONCE)


Record = Loaded | Mark | Lookup | Call | HostMemory | Stacked
