"""A whole trace in memory, cut into the program's steps, with each call joined to those made inside it."""

import signal
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from cuconform.layouts.trace import MarkKind
from cuconform.trace.format import Call, Loaded, Lookup, Mark, Record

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

    def marks(self, kind: MarkKind) -> list[Mark]:
        return [mark for mark in self.all_marks if mark.kind == kind]


@dataclass
class Trace:
    """`loose` are the calls below that no call above was waiting for on the same thread."""

    steps: dict[str, Step]
    loaded: list[Loaded]
    loose: list[Call]
    last_step: str

    @property
    def finished(self) -> bool:
        return self.last_step == EXIT


class Ending(NamedTuple):
    """`kind` is exit, signal, stalled or overran; `code` the exit status or the signal's number."""

    kind: str
    code: int

    @property
    def hung(self) -> bool:
        return self.kind in ("stalled", "overran")

    def __str__(self) -> str:
        if self.kind == "signal":
            return f"was killed by signal {self.code} ({signal.strsignal(self.code)})"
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


class Outcome(NamedTuple):
    """`sites` has each death in the order in which they came, or each thread of a process that hung."""

    trace: Trace
    ending: Ending
    output: str
    sites: tuple[Site, ...] = ()

    @property
    def died(self) -> bool:
        """An exit with status 0 before the last step counts too."""
        return not self.trace.finished or self.ending != ("exit", 0)


def gather(records: Iterable[Record]) -> Trace:
    step = Step(START)
    trace = Trace({START: step}, [], [], START)
    calls: dict[int, Call] = {}
    latest: Call | None = None
    main_process = 0
    for record in records:
        if isinstance(record, Lookup):
            step.events.append(record)
        elif isinstance(record, Call):
            parent = calls.get(record.parent)
            if parent and not record.below and _is_inside_hook(parent):
                calls[record.at] = parent  # what it leads to was done for the call that it is inside
                continue
            calls[record.at] = record
            if parent:
                record.parent = parent.at
                parent.children.append(record)
            if record.below:
                step.below.append(record)
                if not parent:
                    trace.loose.append(record)
            else:
                step.events.append(latest := record)
                step.calls.append(record)
        elif isinstance(record, Loaded):
            trace.loaded.append(record)
        elif record.kind == MarkKind.GUARD and latest:
            latest.broken_guards += (record.value,)
        elif record.kind not in (MarkKind.STEP, MarkKind.END):
            step.events.append(record)
            step.all_marks.append(record)
        elif record.pid == (main_process := main_process or record.pid):
            trace.last_step = EXIT if record.kind == MarkKind.END else record.text
            step = trace.steps.setdefault(trace.last_step, Step(trace.last_step))
    return trace


def _is_inside_hook(parent: Call) -> bool:
    """The runtime's calls to the driver are the program's. Those under a driver call are the hook's doing."""
    return parent.entry.startswith("cu") and parent.entry[2].isupper()
