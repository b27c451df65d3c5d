"""Process: signals, the working folder, locks and standard output are as the program left them."""

import signal
from collections.abc import Iterator

from cuconform.judge import causes
from cuconform.judge.deviation import Deviation, Excuse
from cuconform.judge.invariants.base import Breach, Seen
from cuconform.layouts.trace import STOP_SIGNAL, Aspect, MarkKind, Side
from cuconform.results.model import Addresses
from cuconform.trace.format import Frame, Mark
from cuconform.trace.steps import EXIT, Step

# Sanitizers and crash reporters take these, and then let the process die as it would have.
_OF_FAULTS = (
    signal.SIGSEGV,
    signal.SIGBUS,
    signal.SIGFPE,
    signal.SIGILL,
    signal.SIGABRT,
    signal.SIGTRAP,
    STOP_SIGNAL,
)
_CHANGES = {
    Aspect.HANDLER: (causes.SIGNAL_HANDLER_CHANGED, "the hook has changed the action for {}"),
    Aspect.MASK: (causes.SIGNAL_MASK_CHANGED, "the hook has blocked or unblocked {}"),
    Aspect.FOLDER: (causes.FOLDER_CHANGED, "the hook has changed the working folder"),
    Aspect.MUTEX: (causes.LOCK_NOT_HELD, "the hook has unlocked a mutex that nobody held"),
    Aspect.SEMAPHORE: (causes.LOCK_NOT_HELD, "the hook has posted a semaphore of 1 that nobody held"),
}


def _signal_name(number: str) -> str:
    return next((known.name for known in signal.Signals if str(known.value) == number), number)


def _call_at(step: Step, mark: Mark) -> tuple[str, ...]:
    """The one that was being made, or had just returned."""
    before = [call for call in step.calls if call.hooked and call.at < mark.at and call.pid == mark.pid]
    return tuple(call.entry for call in before[-1:])


def _change_in(mark: Mark) -> tuple[int, str]:
    return mark.value, mark.text.partition(" ")[0]


def _handler_in(mark: Mark) -> Addresses | None:
    _, *place = mark.text.split(" ", 2)
    return Addresses((Frame(Side.HOOK, place[1], int(place[0])),)) if place else None


def _changes(seen: Seen) -> Iterator[Breach]:
    """What the program or a real driver changes, it changes in the control run too."""
    steps = seen.control.trace.steps.values()
    known = {_change_in(mark) for step in steps for mark in step.marks(MarkKind.CHANGED)}
    new: dict[tuple[int, str], Mark] = {}
    for mark in (mark for step in seen.hooked.trace.steps.values() for mark in step.marks(MarkKind.CHANGED)):
        if (change := _change_in(mark)) not in known and int(change[1] or 0) not in _OF_FAULTS:
            new.setdefault(change, mark)
    for (aspect, number), mark in (each for each in new.items() if each[1] in seen.step.all_marks):
        (cause, text), name, handler = _CHANGES[Aspect(aspect)], _signal_name(number), _handler_in(mark)
        alike = ", ".join(_signal_name(other) for kind, other in new if kind == aspect)
        deviation = Deviation(
            cause, "the process is as the program left it", text.format(alike),
            () if handler else _call_at(seen.step, mark), (Excuse("", "signals", name),) * bool(name), part=name,
            addresses=handler,
        )  # fmt: skip
        yield Breach(deviation, mark.at)


def check(seen: Seen) -> Iterator[Breach]:
    if seen.step.marks(MarkKind.CHANGED):
        yield from _changes(seen)
    if seen.step.name == EXIT and seen.hooked.printed and not seen.control.printed:
        actual = f"the hook has written {seen.hooked.printed!r}"
        excuse = Excuse("", "prints")
        yield Breach(Deviation(causes.PRINTS, "nothing on standard output", actual, (), (excuse,)), 0)
