"""Refusals: an allocation is granted if what it takes with no hook fits the room.

This is for calls whose arguments do not say what they take: arrays, and allocations that a pool may have in store.
It is also for a call just after a trim, where a measure in between would have let the hook catch up.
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
from cuconform.judge.memory import OUT_OF_MEMORY, requested_bytes
from cuconform.layouts.script import Need
from cuconform.trace.format import Call, Mark
from cuconform.trace.steps import Step

_STALE = "Bring the count of what pools keep up to date before you refuse, in every wrapper that allocates."
_TWICE = "Count an array by its format and channels. Memory that a pool gives out again must not count twice."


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
    return "texels" in entry.meaning.size or entry.takes_stream


def _is_refused(call: Call) -> bool:
    is_the_hooks = call.result == OUT_OF_MEMORY and not any(below.result for below in call.children)
    return (
        is_the_hooks and call.need != Need.MEASURE and catalogue().entry(call.entry).capability == "allocate"
    )


def _why_it_fits(span: _Span, control: _Span, margin: int) -> tuple[str, str] | None:
    """What was seen of the span's last call, which was refused, and what to do about it."""
    (before, after, (*earlier, call)), taken = span, control.after.used - control.before.used
    if earlier:
        is_trimmed = catalogue().entry(earlier[-1].entry).meaning.releases
        if is_trimmed and 0 < requested_bytes(call) <= after.granted - margin:
            return (
                f"it was refused after {earlier[-1].entry}, and the hook then granted {mib(after.granted)}",
                _STALE,
            )
    elif _is_open_ended(catalogue().entry(call.entry)) and len(control.calls) == 1:
        room = min(before.granted, after.granted)
        if control.before.used == before.used and 0 <= 2 * taken <= room - margin:
            return (
                f"it was refused, though it takes {mib(taken)} more of the device and the hook grants {mib(room)}",
                _TWICE,
            )
    return None


def check(seen: Seen) -> Iterator[Breach]:
    step, listed = seen.step, seen.listed
    if not (listed and seen.terms.has_memory_limit and any(map(_is_refused, step.calls))):
        return
    if any(catalogue().entry(call.entry).meaning.captures for call in step.calls):
        return  # what is captured takes nothing yet
    controls = _spans(seen.control.trace.steps[step.name], listed)
    for key, span in _spans(step, listed).items():
        control, device = controls.get(key), span.before.device
        if not (control and control.calls and span.calls and _is_refused(call := span.calls[-1])):
            continue
        is_own = {(each.pid, each.device) for each in span[:2]} == {(call.pid, device)}
        margin = seen.terms.limit_on(device) // 8
        if is_own and not control.calls[-1].result and (found := _why_it_fits(span, control, margin)):
            actual, advice = found
            deviation = Deviation(
                causes.OUT_OF_MEMORY, "what fits the limit is granted", actual, (call.entry,), advice=advice
            )
            yield Breach(deviation, call.at, frozenset({call.entry}), due=Due(label_of(call, step), "", 0))
            return
