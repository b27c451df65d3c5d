"""Answers: each call of a list gives the code, the outputs and the data that it gives with no hook.

Each call may be passed on or answered as the manifest allows, and a later one still find something else there.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.meaning import Effect
from cuconform.api.names import family_of
from cuconform.behaviours.answers import ELAPSED, TAKEN, Answer, Reader, Scalar
from cuconform.judge import causes, describe
from cuconform.judge.allow import Terms
from cuconform.judge.deviation import Deviation
from cuconform.judge.invariants.base import Breach, Due, Listed, Seen, shown_in
from cuconform.judge.memory import OUT_OF_MEMORY
from cuconform.layouts.trace import MarkKind
from cuconform.program.arguments import POISON
from cuconform.program.lower import OF_CONTROLS, Played
from cuconform.program.text import call_text
from cuconform.trace.steps import Step

_NOT_COMPARED = ("room", "held", "work", *OF_CONTROLS)
_UNWRITTEN = {int.from_bytes(bytes([POISON]) * size, "little") for size in (1, 2, 4, 8)}


class _Differing(NamedTuple):
    """`path` is empty for the result."""

    label: int
    path: str
    old: Scalar
    new: Scalar | None


def _answers(step: Step, calls: Mapping[int, Played]) -> dict[int, Answer]:
    """That a handle or address equals one which has ended, or may have, is chance. It counts as new."""
    reader, answers, unowned = Reader(), {}, set[str]()
    for label, result, shown in map(shown_in, step.marks(MarkKind.VALUE)):
        if (call := calls[label]).entry.name in _NOT_COMPARED or call.is_racing:
            continue
        answer = answers[label] = reader.read(call, result, shown)
        for path, value in answer.outputs.items():
            if value in reader.ended and value not in call.inputs.values():
                answer.outputs[path] = "new"
        if call.entry.effect == Effect.DESTROY:
            reader.ended.update(call.inputs.values())
        if call.entry.effect not in (Effect.QUERY, Effect.SET):
            reader.ended |= unowned
            unowned.clear()
        for name in (name for output in call.outputs for name in output.names.values()):
            if (
                name.text == "_"
                or call.entry.effect.only_reads
                or catalogue().type(name.type_name).kind != "handle"
            ):
                unowned.add(name.text if name.text != "_" else f"line {call.line}")
    return answers


def _is_unwritten(value: Scalar) -> bool:
    return value in _UNWRITTEN or f"{POISON:x}" * 4 in str(value)


def _difference(label: int, call: Played, old: Answer, new: Answer, terms: Terms) -> _Differing | None:
    entry = call.entry
    is_counter = any(call.number(path) in (None, *values) for path, values in entry.meaning.counters.items())
    if "result" in entry.meaning.varies and any(
        terms.may_change(entry, path) for path in entry.meaning.varies
    ):
        return None  # whether a list fits depends on what the hook may leave out of it
    if old.result != new.result:
        return _Differing(label, "", old.result, new.result)
    for path, value in old.outputs.items():
        is_free = path in (TAKEN, ELAPSED) or is_counter or terms.may_change(entry, path)
        if not is_free and new.outputs.get(path) != value and not _is_unwritten(value):
            return _Differing(label, path, value, new.outputs.get(path))
    return None


def _names_of(call: Played) -> set[int]:
    given = (name.variables[0] for output in call.outputs for name in output.names.values())
    return {*given, *(ref.variable for ref in call.inputs)}


def _first_difference(control: Step, hooked: Step, listed: Listed, terms: Terms) -> _Differing | None:
    """Once the hook may have changed a call, only data counts. The room judges the refusals of a program that measures
    it, and data is then followed through all that no refused or skipped call has touched."""
    news, is_changed, touched = _answers(hooked, listed.calls), False, set[int]()
    may_be_refused = terms.has_memory_limit and listed.program.measures_room
    for label, old in _answers(control, listed.calls).items():
        call, new = listed.calls[label], news.get(label)
        is_refused = may_be_refused and new and new.result == OUT_OF_MEMORY != old.result
        # A failure that was injected may not have been met: the hook made another call, or none.
        is_unmet = call.call.fail and new and new.result != old.result
        if new is None or is_refused or is_unmet or (touched and not touched.isdisjoint(_names_of(call))):
            touched |= _names_of(call)
            is_changed = True
            continue
        is_data = call.entry.params is None or call.entry.effect == Effect.WORK
        has_more_room = call.entry.meaning.size and (old.result, new.result) == (OUT_OF_MEMORY, 0)
        if has_more_room or (is_changed and not is_data and old.result != new.result):
            break
        if (
            old != new
            and (is_data or not is_changed)
            and (found := _difference(label, call, old, new, terms))
        ):
            return found
        is_changed |= terms.may_alter(call.entry)
    return None


def _last_unforwarded(hooked: Step, end: int, entry: Entry) -> str:
    """Unless the call that differs is one: the last before it that changes something, and did not reach the driver."""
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


def _noted(step: Step, listed: Listed) -> list[tuple[int, str]]:
    marks = step.marks(MarkKind.VALUE)
    return [(m.value, m.text) for m in marks if listed.played_at(m).entry.name not in _NOT_COMPARED]


def is_alike(control: Step, hooked: Step, listed: Listed) -> bool:
    """To the byte, which spares reading the answers."""
    return _noted(control, listed) == _noted(hooked, listed)


def check(seen: Seen) -> Iterator[Breach]:
    control, hooked = seen.control.trace.steps[seen.step.name], seen.step
    if not seen.listed or is_alike(control, hooked, seen.listed):
        return
    if not (found := _first_difference(control, hooked, seen.listed, seen.terms)):
        return
    label, path, old, new = found
    call, due = seen.listed.calls[label], Due(label, path, old)
    if not path:
        old, new = (describe.code(int(code or 0), call.entry.name) for code in (old, new))
    end = next(mark.at for mark in hooked.marks(MarkKind.VALUE) if shown_in(mark).label == label)
    line = f"line {call.line}, `{call_text(call.call)}`," if call.line else call.entry.name
    kept = _last_unforwarded(hooked, end, call.entry)
    blamed = kept or (call.entry.name if call.entry.params is not None else "")
    given = "leaves it unwritten" if path and new is not None and _is_unwritten(new) else f"gives {new}"
    deviation = Deviation(
        causes.ANSWER_DIFFERS,
        f"{line} gives {path}{path and ' = '}{old}, as with no hook",
        f"it {given}{kept and f', after the hook did not pass {kept} on'}",
        (blamed,) * bool(blamed),
    )
    yield Breach(deviation, end, frozenset(call.entry for call in hooked.calls) | {"dlsym"}, True, due)
