"""A whole trace in memory, cut into the program's steps, with each call joined to those made inside it."""

import signal
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from cuconform.api.names import library_of
from cuconform.layouts.trace import CallFlag, FaultKind, MarkKind
from cuconform.trace.format import BELOW, NOBODY, Call, Fault, Frame, Loaded, Lookup, Mark, Record, Stacked

START = "start"  # what happens before the first step
EXIT = "exit"  # and after the last


@dataclass(slots=True)
class Step:
    """`events` are the program's own: its lookups, calls and marks. `below` has every call below the hook."""

    name: str
    events: list[Lookup | Call | Mark] = field(default_factory=list)
    below: list[Call] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    all_marks: list[Mark] = field(default_factory=list)

    def answers(self) -> frozenset[tuple[str, int, bool]]:
        """Each name that was looked up, with its route and whether nothing was found."""
        return frozenset((e.name, e.route, e.owner == NOBODY) for e in self.events if isinstance(e, Lookup))

    def outline(self) -> list[tuple[str, int, int]]:
        """Each call's entry point, need and result."""
        return [(call.entry, call.need, call.result) for call in self.calls]

    def reached(self) -> frozenset[str]:
        """The entry points below."""
        return frozenset(call.entry for call in self.below)

    def marks(self, kind: MarkKind) -> list[Mark]:
        return [mark for mark in self.all_marks if mark.kind == kind]


@dataclass
class Trace:
    """`loose` are the calls below that no call above was waiting for on the same thread."""

    steps: dict[str, Step]
    loaded: list[Loaded]
    loose: list[Call]
    last_step: str
    pid: int = 0  # of the program's first process

    @property
    def finished(self) -> bool:
        return self.last_step == EXIT


class Ending(NamedTuple):
    """`kind` is exit, signal, stalled, overran or deadlocked; `code` the exit status or the signal's number."""

    kind: str
    code: int

    @property
    def hung(self) -> bool:
        return self.kind in ("stalled", "overran", "deadlocked")

    def __str__(self) -> str:
        if self.kind == "signal":
            return f"was killed by signal {self.code} ({signal.strsignal(self.code)})"
        if self.kind == "deadlocked":
            return "was deadlocked"
        return "made no progress until it was stopped" if self.hung else f"exited with status {self.code}"


class Manner(StrEnum):
    """How a thread died, or what it was doing when its process was stopped."""

    NULL = "null"  # it read or wrote near address 0
    NULL_CALL = "null-call"  # it called a null function
    ADDRESS = "address"  # it used another bad address
    OVERFLOW = "overflow"  # it ran out of stack
    DIVIDE = "divide"
    TRAP = "trap"  # an illegal instruction or a breakpoint
    ABORT = "abort"
    ASAN = "asan"  # a sanitizer made a report
    TSAN = "tsan"
    UBSAN = "ubsan"
    EXIT = "exit"  # the hook called exit
    SIGNAL = "signal"  # any other
    LOCK = "lock"  # it waited for a lock, a condition or another thread
    WAIT = "wait"  # it slept, or waited for input
    SPIN = "spin"  # it was running


class Site(NamedTuple):
    """`function` is the hook's innermost one on that thread: its name, `at-OFFSET` if it has none, or empty."""

    manner: Manner
    function: str
    pid: int
    tid: int
    in_daemon: bool = False
    at: int = 0  # its place in the trace, if it has one
    is_innermost: bool = False  # the hook's code was running, or libc's for it, and not the driver's
    frames: tuple[Frame, ...] = ()
    holder: int = 0  # the thread that holds the mutex which it waits for


class Outcome(NamedTuple):
    """`sites` has each death in the order in which they came, or each thread of a process that hung.
    `printed` is the first line on the program's standard output."""

    trace: Trace
    ending: Ending
    output: str
    sites: tuple[Site, ...] = ()
    printed: str = ""
    is_simulated: bool = False  # its clock

    @property
    def died(self) -> bool:
        """An exit with status 0 before the last step counts too."""
        return not self.trace.finished or self.ending != ("exit", 0)


def gather(records: Iterable[Record], faults: Sequence[Fault] = ()) -> Trace:
    """`faults` fills as the records are read. The trace ends with the program's first death: its other threads may
    go on for a moment, but with a driver that is shutting down."""
    gatherer = _Gatherer()
    trace, add_call = gatherer.trace, gatherer.add_call
    for record in records:
        if faults and (death := _first_death(faults, trace.pid)):
            _cut_short(gatherer.calls.values(), death.at)
            break
        if type(record) is Call:
            add_call(record)
        elif type(record) is Lookup:
            gatherer.step.events.append(record)
        elif isinstance(record, Mark):
            gatherer.add_mark(record)
        elif isinstance(record, Loaded):
            trace.loaded.append(record)
        elif isinstance(record, Stacked):
            gatherer.calls[record.call].stack = record.frames
    trace.pid = trace.pid or next((event.pid for event in gatherer.step.events), 0)
    return trace


class _Gatherer:
    def __init__(self) -> None:
        self.step = Step(START)
        self.trace = Trace({START: self.step}, [], [], START)
        self.calls: dict[int, Call] = {}
        self.need = 0

    def add_call(self, call: Call) -> None:
        parent, step = self.calls.get(call.parent), self.step
        if call.flags & BELOW:
            step.below.append(call)
            if not parent:
                self.trace.loose.append(call)
        elif parent and _is_inside_hook(parent):
            self.calls[call.at] = parent  # what it leads to was done for the call that it is inside
            return
        else:
            step.events.append(call)
            step.calls.append(call)
            call.need, self.need = self.need, 0
        self.calls[call.at] = call
        if parent:
            call.parent = parent.at
            parent.children.append(call)

    def add_mark(self, mark: Mark) -> None:
        step, trace = self.step, self.trace
        if mark.kind == MarkKind.NEED:
            self.need = mark.value
        elif mark.kind == MarkKind.KILLED:
            cut_off = {call for call in step.calls if call.pid == mark.value and not call.returned}
            step.calls = [call for call in step.calls if call not in cut_off]
            step.events = [
                event for event in step.events if not (isinstance(event, Call) and event in cut_off)
            ] + [mark._replace(text=", ".join(sorted(call.entry for call in cut_off)))]
        elif mark.kind == MarkKind.GUARD and step.calls:
            step.calls[-1].broken_guards += (mark.value,)
        elif mark.kind not in (MarkKind.STEP, MarkKind.END):
            step.events.append(mark)
            step.all_marks.append(mark)
        elif mark.pid == (trace.pid or mark.pid):
            trace.pid, trace.last_step = mark.pid, EXIT if mark.kind == MarkKind.END else mark.text
            self.step = trace.steps.setdefault(trace.last_step, Step(trace.last_step))


def _first_death(faults: Sequence[Fault], pid: int) -> Fault | None:
    return next((fault for fault in faults if fault.pid == pid and fault.kind < FaultKind.LOCK), None)


def _cut_short(calls: Iterable[Call], end: int) -> None:
    for call in calls:
        if call.end > end:
            call.flags &= ~CallFlag.RETURNED.value


def _is_inside_hook(parent: Call) -> bool:
    """The runtime's calls to the driver are the program's. Those under a driver call are the hook's doing."""
    return bool(parent.entry) and library_of(parent.entry) != "runtime"
