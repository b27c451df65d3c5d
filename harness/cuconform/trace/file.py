"""Creating a trace file for the witness, and reading it back as a stream."""

import os
import struct
from collections.abc import Generator, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path

from cuconform.errors import CannotJudge
from cuconform.trace.format import (
    CALL,
    HEADER,
    LOOKUP,
    MAGIC,
    NO_ENTRY,
    RECORD,
    Call,
    Loaded,
    Lookup,
    Mark,
    Option,
    Record,
)

_OBJECT, _LOOKUP, _CALL, _MARK = 1, 2, 3, 4
_CHUNK = 4 << 20
_PROBLEMS = {
    1: "the trace grew past its limit",
    2: "no space left on the device for the trace",
    4: "the program made more bindings or loaded more objects than the witness can hold",
}


def create_trace(path: Path, options: Option, limit: int, paths: Sequence[str]) -> None:
    """`paths` are in the order of `enum path`. The file is sparse, and takes space only as it is written."""
    text = b"".join(os.fsencode(item) + b"\0" for item in paths) + b"\0"
    start = (HEADER.size + len(text) + 7) // 8 * 8
    with path.open("wb") as file:
        file.write(HEADER.pack(MAGIC, options, 0, limit, start, start, 0) + text)
        file.truncate(limit)


@cache
def _words(count: int) -> struct.Struct:
    return struct.Struct(f"<{count}Q")


@lru_cache(maxsize=8192)
def _text(padded: bytes) -> str:
    return padded.partition(b"\0")[0].decode("utf-8", "backslashreplace")


def read_records(path: Path, names: Sequence[str]) -> Iterator[Record]:
    """Each record in the order in which it was begun. Memory grows with lookups, never with calls."""
    with path.open("rb") as file:
        head = file.read(HEADER.size)
        if len(head) < HEADER.size or not head.startswith(MAGIC):
            raise CannotJudge(f"{path}: byte 0: not a trace, or one that was overwritten")
        _, options, problems, _, at, end, _ = HEADER.unpack(head)
        if problems:
            raise CannotJudge(f"{path}: {_PROBLEMS.get(problems & -problems, 'the trace is damaged')}")
        decoder = _Decoder(names, 2 if options & Option.TIME else 0)
        while at < end:
            file.seek(at)
            data = file.read(min(_CHUNK, end - at))
            first = int.from_bytes(data[:4], "little")
            if len(data) < first <= end - at:
                data += file.read(first - len(data))
            try:
                used = yield from decoder.decode(data, at)
            except (struct.error, IndexError) as error:
                raise CannotJudge(f"{path}: after byte {at}: a record is damaged") from error
            if not used:
                raise CannotJudge(f"{path}: byte {at}: the trace ends inside a record")
            at += used


class _Decoder:
    def __init__(self, names: Sequence[str], times: int) -> None:
        self.names = {**dict(enumerate(names)), NO_ENTRY: ""}
        self.times = times
        self.objects: dict[int, str] = {}
        self.lookups: dict[int, Lookup] = {}

    def decode(self, data: bytes, base: int) -> Generator[Record, None, int]:
        """Yields the whole records in `data`, and returns how many bytes they took."""
        names, lookups, times, at, length = self.names, self.lookups, self.times, 0, len(data)
        while at < length:
            if at + RECORD.size > length:
                return at if any(data[at:]) else length
            size, kind, flags, number, pid, tid = RECORD.unpack_from(data, at)
            if not size:  # a process died between taking room and writing to it
                at += 8
                continue
            body, end, reference = at + RECORD.size, at + size, (base + at) >> 3
            if end > length or size % 8:
                break
            at = end
            if kind == _CALL:
                lookup, parent, until, result, input_size, count = CALL.unpack_from(data, body)
                words = _words(times + count).unpack_from(data, body + CALL.size)
                blobs = body + CALL.size + 8 * len(words)
                yield Call(
                    reference, names.get(number, ""), flags, lookups.get(lookup), parent, until, result,
                    words[times:], data[blobs : blobs + input_size], data[blobs + input_size : end], pid, tid,
                    words[:times],
                )  # fmt: skip
            elif kind == _LOOKUP:
                target, asked, calls, caller, via, version, code, before, after, given, owner, has_status = (
                    LOOKUP.unpack_from(data, body)
                )
                found = lookups[reference] = Lookup(
                    flags, _text(data[body + LOOKUP.size : end]), names.get(number, ""), owner,
                    names.get(given, ""), target, self.objects.get(caller, ""), lookups.get(via), version,
                    asked, code, (before, after) if has_status else None, calls, pid,
                )  # fmt: skip
                yield found
            elif kind == _MARK:
                value = int.from_bytes(data[body : body + 8], "little", signed=True)
                yield Mark(flags, _text(data[body + 8 : end]), value, pid)
            elif kind == _OBJECT:
                self.objects[reference] = _text(data[body:end])
                yield Loaded(flags, self.objects[reference])
        return at
