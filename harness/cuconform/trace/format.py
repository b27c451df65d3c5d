"""The records of a trace. `shim/include/trace.h` holds the same layout."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum, IntFlag
from typing import NamedTuple

MAGIC = b"cucotr01"
HEADER = struct.Struct("<8sIIQQQQ4112x")  # the paths follow
RECORD = struct.Struct("<IBBHII")
LOOKUP = struct.Struct("<QQQIIiiiiHBB")
CALL = struct.Struct("<IIIiII")
ECHO = struct.Struct("<Ii")
BLOB = struct.Struct("<BBBxI")
NO_ENTRY = 0xFFFF


class Option(IntFlag):
    STANDIN = 1
    COUNT = 2
    TIME = 4
    PAYLOAD = 8
    TABLES = 16
    SHALLOW = 32
    OFF = 64


class Side(IntEnum):
    PROGRAM = 0
    HOOK = 1
    WITNESS = 2
    BEHIND = 3
    OTHER_DRIVER = 4


class Route(IntEnum):
    LAZY = 0
    NOW = 1
    NOPLT = 2
    DLSYM = 3
    DEFAULT = 4
    NEXT = 5
    RESOLVER = 6
    SLOT = 7
    BELOW = 8


class Owner(IntEnum):
    PENDING = 0  # the lookup never returned
    NOBODY = 1
    UNTOUCHED = 2
    HOOK = 3
    DRIVER = 4
    UNSEEN = 5  # a real driver's address, past the witness
    STILL_NULL = 6  # null before and after, so it may or may not have been written


class MarkKind(IntEnum):
    STEP = 0
    END = 1
    VALUE = 2
    EXPECT = 3
    SKIP = 4
    FACT = 5
    GUARD = 6


class BlobState(IntEnum):
    BYTES = 0
    DIGEST = 1
    UNREADABLE = 2


ROUTE_NAMES = ("lazy", "now", "noplt", "dlsym", "dlsym-default", "dlsym-next", "resolver", "slot", "below")
POINTEE, HOST_DATA = 0, 1


class Blob(NamedTuple):
    """Memory behind the argument in one word of the frame."""

    word: int
    part: int
    state: int
    data: bytes


def unpack_blobs(raw: bytes) -> Iterator[Blob]:
    at = 0
    while at < len(raw):
        word, part, state, size = BLOB.unpack_from(raw, at)
        if size or state:  # else the call never returned, or the blob is empty
            yield Blob(word, part, state, raw[at + BLOB.size : at + BLOB.size + size])
        at += BLOB.size + size + -size % 8


def pack_blob(blob: Blob) -> bytes:
    return (
        BLOB.pack(blob.word, blob.part, blob.state, len(blob.data)) + blob.data + bytes(-len(blob.data) % 8)
    )


def kernel_parameters(blob: Blob) -> tuple[list[tuple[int, int]], bytes]:
    """The layout and the buffer in a capture of `kernelParams`."""
    (count,) = struct.unpack_from("<I", blob.data)
    return list(struct.iter_unpack("<HH", blob.data[8 : 8 + 4 * count])), blob.data[8 + 4 * count :]


class Loaded(NamedTuple):
    side: int
    path: str


class Mark(NamedTuple):
    kind: int
    text: str
    value: int
    pid: int


@dataclass(slots=True, eq=False)
class Lookup:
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

    @property
    def route_name(self) -> str:
        """As checks name it. A resolver that a resolver gave is a route of its own."""
        if self.via is None:
            return ROUTE_NAMES[self.route]
        return f"{self.via.entry}-self" if self.via.via else self.via.entry


@dataclass(slots=True, eq=False)
class Call:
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

    @property
    def below(self) -> bool:
        return bool(self.flags & 1)

    @property
    def returned(self) -> bool:
        return bool(self.flags & 2)

    @property
    def scripted(self) -> bool:
        return bool(self.flags & 4)

    @property
    def unmodelled(self) -> bool:
        return bool(self.flags & 8)


Record = Loaded | Mark | Lookup | Call
