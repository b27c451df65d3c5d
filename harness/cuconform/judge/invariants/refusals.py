"""Refusals: an allocation is granted if what it takes with no hook fits the room.

This is for calls whose arguments do not say what they take: arrays, and allocations that a pool may have in store.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.meaning import Effect
from cuconform.judge import causes
from cuconform.judge.deviation import Deviation
from cuconform.judge.invariants.base import Breach, Due, Listed, Seen
from cuconform.judge.invariants.room import Measure, label_of, measure_in, mib
from cuconform.judge.memory import OUT_OF_MEMORY
from cuconform.layouts.script import Need
from cuconform.trace.format import Call, Mark
from cuconform.trace.steps import Step

_ADVICE = (
    "Count an array by its format and channels. Memory that a pool gives out again must not count twice."
)


class _Span(NamedTuple):
    """From one measure to the next, with the calls between them that change something."""

    before: Measure
    after: Measure
    calls: list[Call]


def _spans(step: Step, listed: Listed) -> dict[tuple[int, int], _Span]:
    """By the first measure's label, and by how often that has come."""
    measures, calls, turns = list[tuple[Measure, list[Call]]](), list[Call](), Counter[int]()
    for event in step.events:
        if isinstance(event, Mark) and (measure := measure_in(event, listed)):
            measures.append((measure, calls := []))
        elif isinstance(event, Call) and event.need != Need.MEASURE:
            calls += [event] * (catalogue().entry(event.entry).effect not in (Effect.QUERY, Effect.WAIT))
    spans = {}
    for (before, between), (after, _) in pairwise(measures):
        turns[before.label] += 1
        spans[before.label, turns[before.label]] = _Span(before, after, between)
    return spans


def _is_open_ended(entry: Entry) -> bool:
    is_ordered = any(param.type == "CUstream" for param in entry.params or ())
    return entry.capability == "allocate" and (is_ordered or "texels" in entry.meaning.size)


def _is_refused(call: Call) -> bool:
    is_the_hooks = call.result == OUT_OF_MEMORY and not any(below.result for below in call.children)
    return is_the_hooks and call.need != Need.MEASURE and _is_open_ended(catalogue().entry(call.entry))


def check(seen: Seen) -> Iterator[Breach]:
    step, listed = seen.step, seen.listed
    if not (listed and seen.terms.has_memory_limit and any(map(_is_refused, step.calls))):
        return
    if any(catalogue().entry(call.entry).meaning.captures for call in step.calls):
        return  # what is captured takes nothing yet
    controls = _spans(seen.control.trace.steps[step.name], listed)
    for key, (before, after, calls) in _spans(step, listed).items():
        control = controls.get(key)
        if not (control and len(calls) == len(control.calls) == 1 and _is_refused(call := calls[0])):
            continue
        is_alike = control.before.used == before.used and not control.calls[0].result
        if not is_alike or {(each.pid, each.device) for each in (before, after)} != {
            (call.pid, before.device)
        }:
            continue
        taken, room = control.after.used - control.before.used, min(before.granted, after.granted)
        if taken >= 0 and 2 * taken + seen.terms.limit_on(before.device) // 8 <= room:
            actual = f"it was refused, though it takes {mib(taken)} more of the device and the hook grants {mib(room)}"
            deviation = Deviation(
                causes.OUT_OF_MEMORY, "what fits the limit is granted", actual, (call.entry,), advice=_ADVICE
            )
            yield Breach(deviation, call.at, frozenset({call.entry}), due=Due(label_of(call, step), "", 0))
            return
