"""A run of bytes that checks every read, and can say where in the user's file a fault is."""

import os
import stat
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cuconform.errors import CannotJudge
from cuconform.params import limits


@dataclass(frozen=True, slots=True)
class Span:
    """Part of a file, or of something unpacked from it. Nothing is read until it is asked for."""

    origin: str  # the file's name, and the way from it to these bytes
    fetch: Callable[[int, int], bytes]  # takes a size and an offset in the origin
    start: int
    size: int

    @staticmethod
    def of(data: bytes, origin: str) -> "Span":
        return Span(origin, lambda size, offset: data[offset : offset + size], 0, len(data))

    def place(self, offset: int = 0) -> str:
        return f"{self.origin}: byte {self.start + offset}"

    def error(self, offset: int, cause: str) -> CannotJudge:
        return CannotJudge(f"{self.place(offset)}: {cause}")

    def part(self, offset: int, size: int, what: str) -> "Span":
        if offset + size > self.size:
            left = max(self.size - offset, 0)
            raise self.error(offset, f"truncated or corrupt: {what} needs {size} bytes, and {left} are left")
        return Span(self.origin, self.fetch, self.start + offset, size)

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
            yield Span(str(path), lambda size, at: os.pread(file.fileno(), size, at), 0, status.st_size)
    except OSError as error:
        raise CannotJudge(f"{path}: cannot read: {error.strerror}") from error
