"""A run of bytes that checks every read, and can say where in the user's file a fault is."""

import os
import stat
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from cuconform.errors import CannotJudge
from cuconform.params import limits


@dataclass(slots=True)
class _Allowance:
    """What is left of one file's limit on items, which keeps the time in step with the file's size."""

    items: int

    @staticmethod
    def of(size: int) -> "_Allowance":
        return _Allowance(limits.ITEMS + limits.ITEMS_PER_BYTE * size)


@dataclass(frozen=True, slots=True)
class Span:
    """Part of a file, or of something unpacked from it. Nothing is read until it is asked for."""

    origin: str  # the file's name, and the way from it to these bytes
    fetch: Callable[[int, int], bytes]  # takes a size and an offset in the origin
    start: int
    size: int
    allowance: _Allowance

    @staticmethod
    def of(data: bytes, origin: str) -> "Span":
        return Span(origin, lambda size, at: data[at : at + size], 0, len(data), _Allowance.of(len(data)))

    def unpacked_to(self, data: bytes, how: str) -> "Span":
        return replace(Span.of(data, f"{self.place()}: {how}"), allowance=self.allowance)

    def count_items(self, count: int = 1) -> None:
        self.allowance.items -= count
        if self.allowance.items < 0:
            raise self.error(0, "the file is over its limit of tokens, sections, symbols and attributes")

    def place(self, offset: int = 0) -> str:
        return f"{self.origin}: byte {self.start + offset}"

    def error(self, offset: int, cause: str) -> CannotJudge:
        return CannotJudge(f"{self.place(offset)}: {cause}")

    def part(self, offset: int, size: int, what: str) -> "Span":
        if offset + size > self.size:
            left = max(self.size - offset, 0)
            raise self.error(offset, f"truncated or corrupt: {what} needs {size} bytes, and {left} are left")
        return Span(self.origin, self.fetch, self.start + offset, size, self.allowance)

    def read(self, what: str) -> bytes:
        if self.size > limits.IMAGE_BYTES:
            raise self.error(0, f"{what} is over the limit of {limits.IMAGE_BYTES // limits.MIB} MiB")
        data = self.fetch(self.size, self.start)
        if len(data) != self.size:
            raise self.error(len(data), "the file shrank while it was read")
        return data

    def peek(self, offset: int, size: int) -> bytes:
        """Up to `size` bytes: fewer at the end."""
        return self.fetch(max(min(size, self.size - offset), 0), self.start + offset)

    def unpack(self, layout: struct.Struct, offset: int, what: str) -> tuple[Any, ...]:
        return layout.unpack(self.part(offset, layout.size, what).read(what))


@contextmanager
def open_span(path: Path) -> Iterator[Span]:
    """A whole file. It is read piece by piece, so its size costs no memory."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise CannotJudge(f"{path}: not a regular file")
        with path.open("rb", buffering=0) as file:
            fetch = partial(os.pread, file.fileno())
            yield Span(str(path), fetch, 0, status.st_size, _Allowance.of(status.st_size))
    except OSError as error:
        raise CannotJudge(f"{path}: cannot read: {error.strerror}") from error
