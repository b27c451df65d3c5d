"""The points that the hook has passed: its locks, its uses of the heap, and its calls to the system and the driver."""

from collections.abc import Iterator
from typing import NamedTuple

from cuconform.layouts.trace import Condition, MarkKind, PointSort
from cuconform.trace.format import Call, Mark
from cuconform.trace.steps import Step, Trace


class Point(NamedTuple):
    """`site` is where the hook called the function, and `lock` the lock's place among its variables, or 0.
    `conditions` can make this call fail, and it then `gives` -1, a null pointer or the code: 0, 1 or 2."""

    function: str
    sort: PointSort
    site: int
    lock: int
    conditions: Condition
    gives: int


def _point(mark: Mark) -> Point:
    function, sort, gives, conditions, lock, _, _ = mark.text.split()
    return Point(
        function, PointSort(int(sort)), mark.value, int(lock), Condition(int(conditions)), int(gives)
    )


def points_in(call: Call, step: Step) -> tuple[Point, ...]:
    marks = (m for m in step.marks(MarkKind.POINT) if call.at < m.at < call.end and m.text.endswith(" 1"))
    return tuple(_point(mark)._replace(conditions=Condition(0)) for mark in marks)


def all_points(trace: Trace) -> Iterator[Point]:
    """Of the hook's own threads, only those that can fail."""
    return (_point(mark) for step in trace.steps.values() for mark in step.marks(MarkKind.POINT))


def passed_until_pauses(trace: Trace) -> Iterator[list[Point]]:
    """For each pause that was reached, the points that its call had passed, with the one at which it stopped."""
    marks = [
        mark
        for step in trace.steps.values()
        for mark in step.marks(MarkKind.POINT)
        if mark.text.endswith(" 1")
    ]
    for end, mark in enumerate(marks, 1):
        if turn := int(mark.text.split()[-2]):
            yield [_point(each) for each in marks[:end] if each.pid == mark.pid][-turn:]
