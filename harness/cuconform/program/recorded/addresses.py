"""Mapping a recording's handles and addresses to those of the process that plays it.

A handle is mapped by its type, and an address by the allocation that it falls in.
"""

import struct
from bisect import bisect_right, insort
from collections.abc import Iterator
from typing import NamedTuple

from cuconform.program.model import Name, Number, Raw

# The driver takes a kernel for a function. The small numbers are streams that every process has.
_SAME_KIND = {"CUkernel": "CUfunction"}
_DEFAULT_STREAMS = (1, 2)
LOWEST_ADDRESS = 1 << 32


class Token(NamedTuple):
    """Bytes that stand for something in another process: their name, and the size of the memory."""

    name: str
    size: int


class Addresses:
    """Of one process. The `tokens` are those of all."""

    def __init__(self, tokens: dict[bytes, Token] | None = None) -> None:
        self.tokens = {} if tokens is None else tokens
        self.on_host: set[str] = set()  # the names of ranges that the program can write to
        self.made_up: set[str] = set()  # the names of what a call gave that was only told its answer
        self.handles: dict[tuple[str, int], str] = {}
        self.any_handle: dict[int, str] = {}
        self.starts: list[int] = []
        self.ranges: dict[int, tuple[int, str]] = {}  # by start: the size, and the name

    def add_handle(self, type_name: str, value: int, name: str) -> None:
        self.handles[_SAME_KIND.get(type_name, type_name), value] = name
        if value >= 1 << 16:  # texture objects are small numbers, which could be anything
            self.any_handle[value] = name

    def add_range(self, start: int, size: int, name: str) -> None:
        """It takes the place of any that it overlaps, which must have been freed."""
        first = bisect_right(self.starts, start)
        for old in self.starts[first : bisect_right(self.starts, start + size - 1)]:
            self.starts.remove(old)
            del self.ranges[old]
        if start not in self.ranges:
            insort(self.starts, start)
        self.ranges[start] = (size, name)

    def handle(self, type_name: str, value: int) -> Name | Number | None:
        if not value or (type_name == "CUstream" and value in _DEFAULT_STREAMS):
            return Number(value)
        name = self.handles.get((_SAME_KIND.get(type_name, type_name), value))
        return None if name is None else Name(name)

    def address(self, value: int) -> Name | None:
        """One past the end counts, as in C."""
        index = bisect_right(self.starts, value) - 1
        if index < 0:
            return None
        size, name = self.ranges[start := self.starts[index]]
        return Name(name, value - start) if value - start <= size else None

    def size_from(self, value: int) -> int:
        """The bytes from an address to the end of its allocation."""
        place = self.address(value)
        return self.ranges[value - place.offset][0] - place.offset if place else 0

    def host(self, value: int, size: int) -> Name | None:
        """Of so many bytes that lie in pinned memory."""
        place = self.address(value)
        return (
            place if place and place.text in self.on_host and self.size_from(value) >= max(size, 1) else None
        )

    def mapped(self, data: bytes) -> Raw:
        return Raw(data, tuple(self.within(data)))

    def within(self, data: bytes | bytearray, handles: bool = False) -> Iterator[tuple[int, Name]]:
        """The aligned words of untyped bytes that are known addresses, or handles, with their offsets."""
        lowest = 1 << 16 if handles else LOWEST_ADDRESS
        if not self.starts and not handles:
            return
        for index, (word,) in enumerate(struct.iter_unpack("<Q", data[: len(data) // 8 * 8])):
            if lowest <= word < 1 << 48:
                found = self.address(word) or (
                    Name(self.any_handle[word]) if handles and word in self.any_handle else None
                )
                if found:
                    yield 8 * index, found
