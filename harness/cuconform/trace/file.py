"""Creating a trace file for the witness, and reading it back as a stream."""

import os
import struct
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from enum import Enum, auto
from functools import cache, lru_cache
from pathlib import Path

from cuconform.errors import CannotJudge
from cuconform.layouts.table import NO_ENTRY
from cuconform.layouts.trace import (
    BLOCK,
    CALL,
    ECHO,
    FAULT,
    FRAME,
    HEADER,
    HOST,
    LOOKUP,
    MAGIC,
    MARK,
    RECORD,
    CallFlag,
    FaultKind,
    Option,
    Owner,
    Problem,
    RecordType,
    Route,
    Side,
)
from cuconform.trace.aliases import lasting_path
from cuconform.trace.format import (
    BELOW,
    RETURNED,
    Call,
    Fault,
    Frame,
    HostMemory,
    Loaded,
    Lookup,
    Mark,
    Record,
    Stacked,
)

# Plain numbers, since an enum's operators are slow.
_OBJECT, _LOOKUP, _CALL, _MARK = map(
    int, (RecordType.OBJECT, RecordType.LOOKUP, RecordType.CALL, RecordType.MARK)
)
_ECHO_ROOM, _ECHOED = int(CallFlag.ECHO_ROOM), int(CallFlag.ECHOED)
_ANSWERED_BY, _OF_ABOVE = (
    int(CallFlag.SCRIPTED | CallFlag.UNMODELLED),
    int(CallFlag.RETURNED | CallFlag.HOOKED),
)
_RESOLVER = Route.RESOLVER.value
_HEADER = HEADER.reader("options problems start next")
_START = RECORD.reader("size type flags")
_ECHO = ECHO.reader("end result")
_WHOLE_CALL = CALL.reader("head_entry head_pid head_tid lookup parent end result input_size words")
_WHOLE_LOOKUP = LOOKUP.reader(
    "head_flags head_entry head_pid target calls caller via object offset flags version code status_before "
    "status_after given owner has_status"
)
_ANSWER = LOOKUP.reader("head_size head_type head_flags head_entry head_pid target via owner")
_QUESTION, _NAME, _WORDS = LOOKUP.offset("flags"), LOOKUP.size, CALL.size
_GIVEN, _OWNER = (LOOKUP.offset(name) - _QUESTION for name in ("given", "owner"))
_GIVEN_BY_HOOK = LOOKUP.pack(given=NO_ENTRY, owner=Owner.HOOK)[_QUESTION:][_GIVEN : _OWNER + 1]
_WHOLE_MARK = MARK.reader("head_pid value")
_WHOLE_FAULT = FAULT.reader("head_flags head_pid head_tid address signal code in_daemon frames")
_WHOLE_HOST = HOST.reader("head_pid address length")
_FRAME = FRAME.reader("object offset")
_CHUNK = 4 << 20
_PROBLEMS: dict[int, str] = {
    Problem.FULL: "the trace grew past its limit",
    Problem.DISK: "no space left on the device for the trace",
    Problem.BINDINGS: "the program made more bindings or loaded more objects than the witness can hold",
}


def create_trace(
    path: Path,
    options: Option,
    limit: int,
    paths: Sequence[str],
    blocks: bytes = b"",
    /,
    **fields: int | bytes,
) -> None:
    """`paths` are in the order of PathIndex, and `fields` the header's. The file is sparse."""
    text = b"".join(os.fsencode(item) + b"\0" for item in paths) + b"\0"
    text += bytes(-len(text) % 8) + blocks
    start, fields["block_count"] = HEADER.size + len(text), len(blocks) // BLOCK.size
    with path.open("wb") as file:
        file.write(
            HEADER.pack(magic=MAGIC, options=options, limit=limit, start=start, next=start, **fields) + text
        )
        file.truncate(limit)


def blocks_in(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        _, _, start, _ = _HEADER.unpack(file.read(HEADER.size))
        return os.pread(file.fileno(), size, start - size)


@cache
def _words(count: int) -> struct.Struct:
    return struct.Struct(f"<{count}Q")


@lru_cache(maxsize=8192)
def _text(padded: bytes) -> str:
    return padded.partition(b"\0")[0].decode("utf-8", "backslashreplace")


@lru_cache(maxsize=8192)
def _wrapper(path: str, offset: int) -> Frame:
    return Frame(Side.HOOK, path, offset)


@lru_cache(maxsize=16)
def _numbered(names: tuple[str, ...]) -> tuple[str, ...]:
    return names + ("",) * (NO_ENTRY + 1 - len(names))


Answers = dict[object, set[object]]  # by resolver


class Alike(Enum):
    """When a resolver's answer says no more than an earlier one."""

    ANSWER = auto()  # it is the same to the byte
    WAY = auto()  # so it is, and this very resolver has already led from that name to that address
    ADDRESS = auto()  # this very resolver has given that address for that entry point, whatever was asked


class Skim:
    """Leaves out a resolver's answers that are alike to one in which `is_plain` found nothing, or that is `known`.

    Every program asks the same few hundred questions. A process's first answer from each resolver is always read."""

    def __init__(
        self, is_plain: Callable[[Lookup], bool], alike: Alike = Alike.ANSWER, known: Answers | None = None
    ) -> None:
        self.is_plain, self.alike = is_plain, alike
        self.seen: Answers = defaultdict(set, known or {})

    def from_any_owner(self) -> Answers:
        """The answers that it has seen, and the same with a hook's address in place of the driver's."""
        return {
            resolver: answers
            | {
                each[:_GIVEN] + _GIVEN_BY_HOOK + each[_OWNER + 1 :]
                for each in answers
                if isinstance(each, bytes) and each[_OWNER] == Owner.DRIVER
            }
            for resolver, answers in self.seen.items()
        }


def read_records(
    path: Path,
    names: Sequence[str],
    called_only: bool = False,
    faults: list[Fault] | None = None,
    skim: Skim | None = None,
) -> Iterator[Record]:
    """Each record in the order in which it was begun. Memory grows with lookups, never with calls.

    With `called_only`, all of a resolver's answers are left out. Those left out are still found through the calls made
    with them. Faults are no part of the stream: they are added to `faults` as it passes them."""
    with path.open("rb") as file:
        head = file.read(HEADER.size)
        if len(head) < HEADER.size or not head.startswith(MAGIC):
            raise CannotJudge(f"{path}: byte 0: not a trace, or one that was overwritten")
        options, problems, at, end = _HEADER.unpack(head)
        if problems:
            raise CannotJudge(f"{path}: {_PROBLEMS.get(problems & -problems, 'the trace is damaged')}")
        decoder = _Decoder(file.fileno(), names, 2 if options & Option.TIME else 0, called_only, faults, skim)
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
    """A full run decodes over a million records, so it trades some clarity for speed."""

    def __init__(
        self,
        file: int,
        names: Sequence[str],
        times: int,
        called_only: bool,
        faults: list[Fault] | None,
        skim: Skim | None,
    ) -> None:
        self.file, self.names, self.skim = file, _numbered(tuple(names)), skim
        self.times, self.called_only, self.faults = times, called_only, faults
        self.objects: dict[int, str] = {}
        self.sides: dict[int, int] = {}
        self.lookups: dict[int, Lookup] = {}
        self.plain: dict[tuple[int, ...], set[object]] = {}  # what is left out, by process and resolver
        self.ways: set[object] = set()

    def decode(self, data: bytes, base: int) -> Generator[Record, None, int]:
        """Yields the whole records in `data`, and returns how many bytes they took."""
        names, lookups, times, at, length = self.names, self.lookups, self.times, 0, len(data)
        read_start, read_call, last_start = _START.unpack_from, _WHOLE_CALL.unpack_from, length - RECORD.size
        skims = self.skim or self.called_only
        while at <= last_start:
            size, kind, flags = read_start(data, at)
            if not size:  # a process died between taking room and writing to it
                at += 8
                continue
            start, end, reference = at, at + size, (base + at) >> 3
            if end > length or size & 7:
                return at
            at = end
            if kind == _CALL:
                number, pid, tid, source, parent, until, result, input_size, count = read_call(data, start)
                entry, lookup = names[number], lookups.get(source) or (self._late(source) if source else None)
                words = _words(times + count).unpack_from(data, start + _WORDS)
                blobs = start + _WORDS + 8 * (times + count)
                if not flags & _ECHO_ROOM:
                    yield Call(
                        reference, entry, flags, lookup, parent, until, result, words[times:],
                        data[blobs : blobs + input_size], data[blobs + input_size : end], pid, tid, words[:times],
                    )  # fmt: skip
                    continue
                echo = (blobs + end - ECHO.size) >> 1
                own = flags & _OF_ABOVE
                yield Call(
                    reference, entry, own, lookup, parent, until, result, words, b"", data[blobs:echo], pid, tid
                )  # fmt: skip
                if flags & _ECHOED:
                    until, result = _ECHO.unpack_from(data, echo)
                    own = flags & _ANSWERED_BY | (BELOW | RETURNED if until else BELOW)
                    yield Call(
                        (base + echo) >> 3, entry, own, None, reference, until, result, words, b"",
                        data[echo + ECHO.size : end], pid, tid,
                    )  # fmt: skip
            elif kind == _LOOKUP and flags == _RESOLVER and skims and size >= _NAME:
                at = yield from self._skimmed(data, base, start)
            elif kind == _LOOKUP:
                yield self._lookup(reference, data[start:end])
            elif kind == _MARK:
                pid, value = _WHOLE_MARK.unpack_from(data, start)
                yield Mark(flags, _text(data[start + _WHOLE_MARK.size : end]), value, pid, reference)
            else:
                yield from self._seldom(kind, flags, reference, data[start:end])
        return at if any(data[at:]) else length

    def _seldom(self, kind: int, flags: int, reference: int, data: bytes) -> Iterator[Record]:
        if kind == _OBJECT:
            self.objects[reference] = lasting_path(_text(data[RECORD.size :]))
            self.sides[reference] = flags
            yield Loaded(flags, self.objects[reference])
        elif kind == RecordType.HOST:
            pid, address, length = _WHOLE_HOST.unpack_from(data)
            yield HostMemory(address, data[HOST.size : HOST.size + length], pid, reference)
        elif kind == RecordType.FAULT and flags == FaultKind.CALLING:
            fault = self._fault(reference, data)
            yield Stacked(fault.address, fault.frames)
        elif kind == RecordType.FAULT and flags and self.faults is not None:
            self.faults.append(self._fault(reference, data))

    def _skimmed(self, data: bytes, base: int, at: int) -> Generator[Lookup, None, int]:
        """What is not left out of a row of resolvers' answers, and where that row ends."""
        skim, plain, ways = None if self.called_only else self.skim, self.plain, self.ways
        by_address, by_way = (bool(skim and skim.alike is alike) for alike in (Alike.ADDRESS, Alike.WAY))
        read, length = _ANSWER.unpack_from, len(data)
        while at + _NAME <= length:
            size, kind, route, entry, pid, target, via, owner = read(data, at)
            start, end = at, at + size
            if kind != _LOOKUP or route != _RESOLVER or size < _NAME or size & 7 or end > length:
                break
            at = end
            if not skim:
                continue
            answer = (entry, target, owner) if by_address else data[start + _QUESTION : end]
            is_plain = answer in plain.get((pid, via), ())
            if is_plain and (
                not by_way or (way := (pid, via, entry, target, data[start + _NAME : end])) in ways
            ):
                continue
            lookup = self._lookup((base + start) >> 3, data[start:end])
            if is_plain:
                ways.add(way)
            elif lookup.via and (is_plain := skim.is_plain(lookup)):
                plain[pid, via] = skim.seen[(pid, via) if by_address else lookup.via.entry]
                plain[pid, via].add(answer)
            lookup.is_plain = is_plain and not by_address
            yield lookup
        return at

    def _lookup(self, reference: int, data: bytes) -> Lookup:
        (
            route, number, pid, target, calls, caller, via, holder, offset, flags, version, code, before, after,
            given, owner, has_status,
        ) = _WHOLE_LOOKUP.unpack_from(data)  # fmt: skip
        found = self.lookups[reference] = Lookup(
            route, _text(data[_NAME:]), self.names[number], owner, self.names[given], target,
            self.objects.get(caller, ""), self.lookups.get(via) or (self._late(via) if via else None), version,
            flags, code, (before, after) if has_status else None, calls, pid, reference,
            _wrapper(self.objects[holder], offset) if holder in self.objects else None,
        )  # fmt: skip
        return found

    def _fault(self, reference: int, data: bytes) -> Fault:
        kind, pid, tid, address, signal, code, in_daemon, count = _WHOLE_FAULT.unpack_from(data)
        frames_end = FAULT.size + count * FRAME.size
        program = _text(data[frames_end:])
        frames = tuple(
            Frame(self.sides[record], self.objects[record] or program, offset)
            if record in self.objects
            else Frame(Side.WITNESS, "", offset)
            for record, offset in _FRAME.iter_unpack(data[FAULT.size : frames_end])
        )
        return Fault(kind, pid, tid, bool(in_daemon), signal, code, address, frames, program, reference)

    def _late(self, reference: int) -> Lookup | None:
        size, kind, _ = _START.unpack_from(os.pread(self.file, RECORD.size, reference << 3))
        return self._lookup(reference, os.pread(self.file, size, reference << 3)) if kind == _LOOKUP else None
