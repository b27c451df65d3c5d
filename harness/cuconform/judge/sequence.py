"""Holding a list of calls to the answers that it gets with no hook.

Each call may be passed on or answered as the manifest allows, and a later one still find something else there.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.meaning import Effect
from cuconform.api.names import family_of
from cuconform.behaviours.answers import ELAPSED, TAKEN, Answer, Reader, Scalar
from cuconform.behaviours.lower import Played
from cuconform.behaviours.text import Program
from cuconform.judge import describe
from cuconform.judge.allow import Terms
from cuconform.layouts.trace import MarkKind
from cuconform.trace.format import Mark
from cuconform.trace.steps import Step

# What these say depends on the memory that the hook takes for itself, or on when it gives memory back.
_OF_THE_ALLOCATOR = ("cuMemPoolGetAttribute", "cuDeviceGetGraphMemAttribute")


class Differing(NamedTuple):
    """`path` is empty for the result."""

    label: int
    path: str
    old: Scalar
    new: Scalar | None


def shown_by(step: Step) -> Iterator[tuple[int, int, list[bytes]]]:
    """Each call's label, its result and its outputs."""
    for mark in step.marks(MarkKind.VALUE):
        yield mark.value >> 32, mark.value & 0xFFFFFFFF, [*map(bytes.fromhex, mark.text.split(" "))]


def _answers(step: Step, calls: Mapping[int, Played]) -> dict[int, Answer]:
    """That a handle or address equals one which has ended, or may have, is chance. It counts as new."""
    reader, answers, by_chance, unowned = Reader(), {}, set[str](), set[str]()
    for label, result, shown in shown_by(step):
        call = calls[label]
        outputs = reader.read(call, result, shown).outputs
        ended = by_chance.difference(call.inputs.values())
        answers[label] = Answer(result, {path: "new" if v in ended else v for path, v in outputs.items()})
        by_chance.update(call.inputs.values() if call.entry.effect == Effect.DESTROY else ())
        by_chance.update(unowned if call.entry.effect not in (Effect.QUERY, Effect.SET) else ())
        for name in (name for output in call.outputs for name in output.names.values()):
            if (
                name.text == "_"
                or call.entry.effect.only_reads
                or catalogue().type(name.type_name).kind != "handle"
            ):
                unowned.add(name.text if name.text != "_" else f"line {call.line}")
    return answers


def _difference(label: int, entry: Entry, old: Answer, new: Answer, terms: Terms) -> Differing | None:
    if "result" in entry.meaning.varies and any(
        terms.may_change(entry, path) for path in entry.meaning.varies
    ):
        return None  # whether a list fits depends on what the hook may leave out of it
    if old.result != new.result:
        return Differing(label, "", *(describe.code(answer.result, entry.name) for answer in (old, new)))
    for path, value in old.outputs.items():
        is_free = (
            path in (TAKEN, ELAPSED) or entry.family in _OF_THE_ALLOCATOR or terms.may_change(entry, path)
        )
        if not is_free and new.outputs.get(path) != value:
            return Differing(label, path, value, new.outputs.get(path))
    return None


def first_difference(
    control: Step, hooked: Step, calls: Mapping[int, Played], terms: Terms
) -> Differing | None:
    """Once the hook may have changed a call, only data counts."""
    olds, is_changed = _answers(control, calls), False
    for label, new in _answers(hooked, calls).items():
        entry, old = calls[label].entry, olds.get(label)
        is_data = entry.params is None or entry.effect == Effect.WORK
        if old is None or (is_changed and not is_data and old.result != new.result):
            break
        if (is_data or not is_changed) and (found := _difference(label, entry, old, new, terms)):
            return found
        is_changed |= terms.may_alter(entry)
    return None


def _kept_back(hooked: Step, label: int, entry: Entry) -> str:
    """Unless the call that differs is one: the last before it that changes something, and did not reach the driver."""
    end = next(mark.at for mark in hooked.marks(MarkKind.VALUE) if mark.value >> 32 == label)
    made = [call for call in hooked.calls if call.at < end]
    arrived = Counter(family_of(call.entry) for call in hooked.below if call.at < end)
    missing = Counter(family_of(call.entry) for call in made) - arrived
    kept = [
        call
        for call in made
        if family_of(call.entry) in missing.keys() - {family_of(child.entry) for child in call.children}
    ]
    if kept[-1:] == made[-1:] and entry.family in missing:
        return ""
    return next((c.entry for c in reversed(kept) if not catalogue().entry(c.entry).effect.only_reads), "")


def marks_of(differing: Differing, program: Program, calls: Mapping[int, Played], hooked: Step) -> list[Mark]:
    """Those with which a probe would have said so."""
    label, path, old, new = differing
    call = calls[label]
    line = (
        f"line {call.line}, `{program.text.splitlines()[call.line - 1].strip()}`,"
        if call.line
        else call.entry.name
    )
    kept = _kept_back(hooked, label, call.entry)
    after = kept and f", after the hook did not pass {kept} on"
    text = f"{line} gives {path}{path and ' = '}{old}, as with no hook\nit gives {new}{after}"
    blamed = kept or (call.entry.name if call.entry.params is not None else "")
    return [Mark(MarkKind.BLAME, blamed, 0, 0), Mark(MarkKind.EXPECT, text, 0, 0)]
