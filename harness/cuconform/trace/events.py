"""What a recording holds: lookups and calls with named arguments, by several threads and processes, in one order."""

import heapq
import os
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.api.layout import has_stream, layout_of
from cuconform.api.meaning import Effect, Role
from cuconform.api.names import library_of
from cuconform.api.structs import followed_fields
from cuconform.layouts.trace import BlobState, MarkKind, Part, Route
from cuconform.trace.format import Blob, Call, HostMemory, Loaded, Lookup, Mark, Record, Stacked, unpack_blobs
from cuconform.trace.steps import EXIT

HOST = ":host"  # ends the path of a copy's host side
UNSEEN = (
    "(added)"  # as `within`: the program got a function by no call that names it, and this one finds it again
)
_NEVER = 1 << 62


class Stepped(NamedTuple):
    name: str


class Start(StrEnum):
    THREAD = "thread"
    FORKED = "forked"
    AFRESH = "afresh"


class Began(NamedTuple):
    """The next thread, of `by`'s process or of a new one that it made. Thread 0 is there from the start."""

    start: Start
    by: int


class LookedUp(NamedTuple):
    """`via` is the number of the lookup that gave the resolver; lookups are numbered from 1. `thread` is the first of
    the process."""

    route: int
    name: str
    entry: str
    via: int
    version: int
    flags: int
    with_status: bool
    caller: str
    thread: int = 0


class Held(NamedTuple):
    state: BlobState
    data: bytes


class Called(NamedTuple):
    """Each argument is its bytes, as a little-endian number. Memory goes by the path of the pointer to it.

    `within` is the runtime function that made the call, where the runtime was a shared library."""

    entry: str
    lookup: int
    result: int
    arguments: Mapping[str, int]
    inputs: Mapping[str, Held]
    outputs: Mapping[str, Held]
    thread: int = 0
    within: str = ""

    def output(self, place: int) -> int:
        """The number behind the parameter at this place, or 0."""
        held = self.outputs.get(list(self.arguments)[place])
        return int.from_bytes(held.data[:8], "little") if held else 0

    @property
    def text(self) -> bytes:
        """Its first string, which names what it is about."""
        names = (a.name for a in layout_of(self.entry).arguments if a.role == Role.TEXT)
        return next(
            (self.inputs[name].data.partition(b"\0")[0] for name in names if name in self.inputs), b""
        )


class Wrote(NamedTuple):
    """What the program had put in host memory that a graph's copy reads."""

    address: int
    data: bytes
    thread: int


Event = Stepped | Began | LookedUp | Called | Wrote


def named_arguments(entry: str, words: Sequence[int]) -> dict[str, int]:
    """From a call's frame. A function that no header describes has one argument for each word."""
    if catalogue().entry(entry).params is None:
        return {f"word{number}": word for number, word in enumerate(words)}
    frame = struct.pack(f"<{len(words)}Q", *words)
    return {
        a.name: int.from_bytes(frame[8 * a.word : 8 * a.word + a.type.size], "little")
        for a in layout_of(entry).arguments
    }


@cache
def paths_of(entry: str) -> dict[tuple[int, int], str]:
    """For each word and part of the frame that can have memory behind it."""
    paths: dict[tuple[int, int], str] = {}
    for a in layout_of(entry).arguments:
        paths |= {(a.word, Part.POINTEE): a.name, (a.word, Part.HOST_DATA): a.name + HOST}
        fields = enumerate(followed_fields(a.type.to) if a.element else (), Part.FIELD)
        paths |= {(a.word, part): a.name + leaf.path for part, leaf in fields}
    return paths


def named_memory(entry: str, blobs: Iterable[Blob]) -> dict[str, Held]:
    return {paths_of(entry)[blob.word, blob.part]: Held(BlobState(blob.state), blob.data) for blob in blobs}


def events_of(read: Callable[[], Iterable[Record]], whole: bool) -> Iterator[Event]:
    """The view from above of a trace, which is read twice. Unless `whole`, no code image is kept, nor an output that
    identifies the card."""
    return _Listener(*_processes(read()), whole).events(read())


def _processes(records: Iterable[Record]) -> tuple[set[int], list[Mark]]:
    """Those that make calls or steps, with all that they were forked from; and their forks, the last first."""
    active, forks = set[int](), dict[int, Mark]()
    for record in records:
        if isinstance(record, Mark) and record.kind == MarkKind.FORKED:
            forks[record.pid] = record
        elif isinstance(record, Call) or (isinstance(record, Mark) and record.kind == MarkKind.STEP):
            active.add(record.pid)
    for pid in reversed(forks):
        active |= {int(forks[pid].text)} if pid in active else set()
    return active, sorted((forks[pid] for pid in forks if pid in active), key=lambda m: (m.value, m.at))[::-1]


def _takes_effect_last(entry: str) -> bool:
    """What another thread does meanwhile can end a wait, or free the address that an allocation then gets."""
    known = catalogue().entry(entry)
    is_blocking = known.effect == Effect.WORK and not has_stream(entry)
    return known.library != "runtime" and (
        is_blocking or known.effect in (Effect.CREATE, Effect.WAIT, Effect.POLL, Effect.QUERY)
    )


class _Listener:
    """Each call gets one moment between its start and its return, so a call follows all that it can depend on."""

    def __init__(self, active: set[int], forks: list[Mark], whole: bool) -> None:
        self.active, self.forks, self.whole = active, forks, whole
        self.numbers: dict[Lookup | Mark, int] = {}
        self.generated: set[str] = set()  # the functions for nvcc's own code that have been called
        self.threads: dict[tuple[int, int], int] = {}
        self.runtime_calls: dict[int, Call] = {}  # the latest on each thread
        self.stepper = 0  # the process whose steps count
        self.waiting: list[tuple[int, int, Call, str]] = []

    def events(self, records: Iterable[Record]) -> Iterator[Event]:
        for record in records:
            if not isinstance(record, Loaded | Stacked) and record.pid in self.active:
                yield from self._until(record.at)
                yield from self._record(record)
        yield from self._until(_NEVER)

    def _until(self, at: int) -> Iterator[Event]:
        while self.waiting and self.waiting[0][0] <= at:
            yield from self._called(*heapq.heappop(self.waiting)[2:])
        while self.forks and self.forks[-1].value < at:
            fork = self.forks.pop()
            yield from self._begin(parent := int(fork.text), parent)
            self.threads[fork.pid, fork.pid] = len(self.threads)
            yield Began(Start.FORKED, self.threads[parent, parent])

    def _begin(self, pid: int, tid: int) -> Iterator[Began]:
        for key in ((pid, pid), (pid, tid)):
            if key not in self.threads:
                self.threads[key] = len(self.threads)
                if key != (pid, pid):
                    yield Began(Start.THREAD, self.threads[pid, pid])
                elif self.threads[key]:
                    yield Began(Start.AFRESH, 0)

    def _record(self, record: Mark | Lookup | Call | HostMemory) -> Iterator[Event]:
        pid = record.pid
        if isinstance(record, Mark) and record.kind in (MarkKind.STEP, MarkKind.END):
            yield from self._begin(pid, pid)
            self.stepper = self.stepper or pid
            if pid == self.stepper:
                yield Stepped(record.text if record.kind == MarkKind.STEP else EXIT)
        elif isinstance(record, Mark) and record.kind == MarkKind.FOUND:
            yield from self._found(record)
        elif isinstance(record, HostMemory):
            yield from self._begin(pid, pid)
            yield Wrote(record.address, record.data, self.threads[pid, pid])
        elif isinstance(record, Lookup) and record.route <= Route.RESOLVER:
            yield from self._begin(pid, pid)
            self.numbers[record] = len(self.numbers) + 1
            yield LookedUp(
                record.route, record.name, record.entry, self.numbers.get(record.via, 0) if record.via else 0,
                record.version, record.flags, bool(record.status), os.path.basename(record.caller),
                self.threads[pid, pid],
            )  # fmt: skip
        elif (
            isinstance(record, Call)
            and not record.below
            and record.returned
            and record.lookup in self.numbers
        ):
            self._put_in_order(record)

    def _found(self, mark: Mark) -> Iterator[Event]:
        entry, owner, name = mark.text.split(" ", 2)
        yield from self._begin(mark.pid, mark.pid)
        thread = self.threads[mark.pid, mark.pid]
        self.numbers[mark] = len(self.numbers) + 1
        yield LookedUp(Route.DLSYM, entry, entry, 0, 0, 0, False, "", thread)
        arguments = named_arguments(entry, [1, int(owner), 1])
        given, _, text = arguments
        inputs = {text: Held(BlobState.BYTES, name.encode() + b"\0")}
        outputs = {given: Held(BlobState.BYTES, struct.pack("<q", mark.value))}
        yield Called(entry, self.numbers[mark], 0, arguments, inputs, outputs, thread, UNSEEN)

    def _put_in_order(self, call: Call) -> None:
        outer = self.runtime_calls.get(call.tid)
        inside = outer.entry if outer and outer.at < call.at < outer.end else ""
        if library_of(call.entry) == "runtime" and not inside:
            self.runtime_calls[call.tid] = call
        # A library registers its kernels by the ten thousand, so the first of each such call stands for all.
        if self.whole or call.entry not in self.generated:
            self.generated.update([call.entry] * call.entry.startswith("__cuda"))
            moment = call.end if _takes_effect_last(call.entry) else call.at
            heapq.heappush(self.waiting, (moment, call.at, call, inside))

    def _called(self, call: Call, inside: str) -> Iterator[Event]:
        assert call.lookup
        entry = call.entry
        inputs = named_memory(entry, unpack_blobs(call.inputs))
        for argument in () if self.whole else layout_of(entry).arguments:
            if argument.role == Role.IMAGE:
                inputs.pop(argument.name, None)
        is_withheld = call.result or (not self.whole and catalogue().entry(entry).meaning.private)
        outputs = {} if is_withheld else named_memory(entry, unpack_blobs(call.outputs))
        yield from self._begin(call.pid, call.tid)
        arguments, thread = named_arguments(entry, call.words), self.threads[call.pid, call.tid]
        yield Called(
            entry, self.numbers[call.lookup], call.result, arguments, inputs, outputs, thread, inside
        )
