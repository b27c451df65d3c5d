"""The points that the hook has passed: its locks, its uses of the heap, and its calls to the system and the driver."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from cuconform.layouts.trace import Condition, MarkKind, PointSort
from cuconform.trace.format import Call, Mark
from cuconform.trace.steps import Step, Trace


class Point(NamedTuple):
    """`site` is where the hook called the function, and `lock` the lock's place among its variables, or 0.
    `conditions` can make this call fail, and it then `gives` -1, a null pointer or the code: 0, 1 or 2.
    If its thread stopped here, `pause` is the point's number in its call."""

    function: str
    sort: PointSort
    site: int
    lock: int
    conditions: Condition
    gives: int
    pause: int
    is_in_call: bool


def _point(mark: Mark) -> Point:
    function, *numbers = mark.text.split()
    sort, gives, conditions, lock, pause, is_in_call = map(int, numbers)
    return Point(
        function, PointSort(sort), mark.value, lock, Condition(conditions), gives, pause, bool(is_in_call)
    )


def _marks(trace: Trace) -> Iterator[Mark]:
    return (mark for step in trace.steps.values() for mark in step.marks(MarkKind.POINT))


def points_in(call: Call, step: Step) -> tuple[Point, ...]:
    points = (_point(mark) for mark in step.marks(MarkKind.POINT) if call.at < mark.at < call.end)
    return tuple(point._replace(conditions=Condition(0)) for point in points if point.is_in_call)


def all_points(trace: Trace) -> Iterator[Point]:
    """Of the hook's own threads, only those that can fail."""
    return map(_point, _marks(trace))


def routine_sites(trace: Trace) -> set[int]:
    """The places in the hook that a process passes in several of its calls, and so not only to set up."""
    latest, passed_in = dict[int, int](), defaultdict[tuple[int, int], set[int]](set)
    for event in (event for step in trace.steps.values() for event in step.events):
        if isinstance(event, Call):
            latest[event.pid] = event.at
        elif isinstance(event, Mark) and event.kind == MarkKind.POINT and _point(event).is_in_call:
            passed_in[event.pid, event.value].add(latest.get(event.pid, 0))
    return {site for (_, site), calls in passed_in.items() if len(calls) > 1}


def passed_until_pauses(trace: Trace) -> Iterator[list[Point]]:
    """For each pause that was reached, the points that its call had passed, with the one at which it stopped."""
    passed: dict[int, list[Point]] = defaultdict(list)  # by process
    for mark in _marks(trace):
        if (point := _point(mark)).is_in_call:
            passed[mark.pid].append(point)
            if point.pause:
                yield passed[mark.pid][-point.pause :]
