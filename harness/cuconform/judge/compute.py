"""A step's share of the device's time, from when its batches of launches were done."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from cuconform.judge import causes, doubt
from cuconform.judge.allow import Terms
from cuconform.judge.attribute import judgement_of
from cuconform.judge.deviation import Deviation
from cuconform.layouts.trace import MarkKind
from cuconform.results.model import Detail, Fact, Judgement, Verdict
from cuconform.trace.steps import Step

_SECOND = 10**9
_SAMPLE = _SECOND // 4
_SETTLING = 0.5  # the part of a step that a limiter has for finding its pace
# How late a sleeper may be woken, in nanoseconds, before too little time, or any share, proves nothing.
_SLOW, _STARVED = 300_000, 5_000_000
_OF_SHARES = (causes.COMPUTE_ESCAPE.name, causes.STARVED.name)


class Worker(NamedTuple):
    """`times` has its start, and the end of each batch."""

    pid: int
    times: list[int]

    def batches(self, start: float, end: float) -> float:
        return sum(max(0, min(b, end) - max(a, start)) / (b - a) for a, b in pairwise(self.times) if b > a)


class Timeline(NamedTuple):
    """Times are nanoseconds. `batch` is what one takes of the device."""

    workers: list[Worker]
    batch: int
    lateness: int

    @property
    def span(self) -> tuple[int, int]:
        """While all were at work."""
        return max(w.times[0] for w in self.workers), min(w.times[-1] for w in self.workers)

    def shares(self, start: float, end: float) -> dict[int, float]:
        """In percent, for each process."""
        found: dict[int, float] = defaultdict(float)
        for worker in self.workers:
            found[worker.pid] += 100 * worker.batches(start, end) * self.batch / max(end - start, 1)
        return found

    def facts(self, step: str) -> list[Fact]:
        """For the process that got most."""
        start, end = self.span
        return [
            Fact("share", step, f"{(b - start) / _SECOND:g}", round(10 * max(self.shares(a, b).values())))
            for a, b in pairwise(range(start, end + 1, _SAMPLE))
        ]


def timeline_of(control: Step, hooked: Step) -> Timeline | None:
    """None for a step that measured nothing."""
    times: dict[tuple[int, str], list[int]] = defaultdict(list)
    lateness = 0
    for mark in hooked.marks(MarkKind.FACT):
        if mark.text.startswith("worker "):
            times[mark.pid, mark.text].append(mark.value)
        lateness = mark.value if mark.text == "woken late by" else lateness
    batches = [mark.value for mark in control.marks(MarkKind.FACT) if mark.text == "batch takes"]
    workers = [Worker(pid, found) for (pid, _), found in times.items()]
    return Timeline(workers, min(batches), lateness) if batches and workers else None


def _most(limit: float) -> float:
    return limit + min(10, max(5, limit / 2))


def bounds_of(limit: float, processes: int) -> tuple[float, float]:
    """Of each process's share."""
    return limit / processes / 2, _most(limit)


def judge_share(timeline: Timeline, limit: float, entry: str, is_apart: bool, terms: Terms) -> Judgement:
    """Processes may share the limit. Threads that work `is_apart` may each have it, with a warning."""
    start, end = timeline.span
    shares = timeline.shares(start + _SETTLING * (end - start), end).values()
    most, least = max(shares), min(shares)
    expected = f"about {limit:g}% of the device's time"
    is_starved = least < bounds_of(limit, len(shares))[0]
    if timeline.lateness > (_SLOW if is_starved else _STARVED):
        actual = f"it got {least:.0f}%, but sleepers were woken {timeline.lateness / 1e6:.1f} ms late"
        return doubt.machine_busy(expected, actual, entry)
    if is_starved:
        return judgement_of(Deviation(causes.STARVED, expected, f"it got {least:.0f}%", (entry,)))
    if most <= _most(limit):
        return Verdict.PASS, None
    deviation = Deviation(causes.COMPUTE_ESCAPE, expected, f"it got {most:.0f}%", (entry,))
    if is_apart and most <= _most(limit * len(timeline.workers)):
        deviation = deviation._replace(severity="warning")
    return judgement_of(terms.allow([deviation]).left[0])


def with_sites(judged: Mapping[str, Judgement], entries: Mapping[str, str]) -> dict[str, Judgement]:
    """A step that fails otherwise than the one which stands for its entry point has a fault of its own.

    The first of each stands for it, unless there is no other."""
    first: dict[str, Detail] = {}
    found = dict(judged)
    for step, (verdict, detail) in judged.items():
        usual = first.setdefault(entries[step], (len(judged) > 1 and detail) or Detail())
        if detail and detail.cause in _OF_SHARES and usual.cause != detail.cause:
            found[step] = verdict, detail._replace(site=step)
    return found
