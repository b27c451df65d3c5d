"""A step's share of the device's time, from when its batches of launches were done."""

from bisect import bisect_left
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
_WINDOW = 5 * _SECOND  # a limiter has the first of these for finding its pace
_MOST_SAMPLES = 60
_CROWD = 3  # among this many processes or more, only a long wait is starvation
# How late a sleeper may be woken, in nanoseconds, before too little time, or any share, proves nothing.
_SLOW, _STARVED = 300_000, 5_000_000
_OF_SHARES = (causes.COMPUTE_ESCAPE.name, causes.STARVED.name)

_ADVICE = {
    "renumbered": "The same work is throttled where CUDA and NVML number the GPUs alike. Check each place that writes or "
    "reads your map between the two numberings, and match GPUs by UUID or bus id.",
    "small-grids": "Large grids are throttled. Charge a launch by the GPU time that it takes, not by its blocks.",
}


class Worker(NamedTuple):
    """`times` has its start, and the end of each batch."""

    pid: int
    times: list[int]

    def batches(self, start: float, end: float) -> float:
        return self._done_by(end) - self._done_by(start)

    def _done_by(self, moment: float) -> float:
        after = min(max(bisect_left(self.times, moment), 1), len(self.times) - 1)
        began, ended = self.times[after - 1], self.times[after]
        return after - 1 + min(max(moment - began, 0) / max(ended - began, 1), 1)


class Timeline(NamedTuple):
    """Times are nanoseconds. `batch` is what one takes of the device. On the simulated clock there is no `lateness`."""

    workers: list[Worker]
    batch: int
    lateness: int | None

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

    @property
    def windows(self) -> list[tuple[int, int]]:
        """Those that are judged: one that ends in each second. A short step has only its second half."""
        start, end = self.span
        length = min(_WINDOW, (end - start) // 2)
        return [(last - length, last) for last in range(end, start + 2 * length - 1, -_SECOND)][::-1]

    @property
    def longest_wait(self) -> int:
        return max((b - a for worker in self.workers for a, b in pairwise(worker.times)), default=0)

    def facts(self, step: str) -> list[Fact]:
        """For the process that got most."""
        start, end = self.span
        return [
            Fact("share", step, f"{(b - start) / _SECOND:g}", round(10 * max(self.shares(a, b).values())))
            for a, b in pairwise(
                range(start, end + 1, _SAMPLE * ((end - start) // _SAMPLE // _MOST_SAMPLES + 1))
            )
        ]


def timeline_of(control: Step, hooked: Step) -> Timeline | None:
    """None for a step that measured nothing."""
    times: dict[tuple[int, str], list[int]] = defaultdict(list)
    lateness = None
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


def _got(timeline: Timeline, share: float, window: tuple[int, int]) -> str:
    first, last = ((moment - timeline.span[0]) / _SECOND for moment in window)
    is_one_of_many = len(timeline.windows) > 1 and timeline.lateness is None
    return f"it got {share:.0f}%" + f" from second {first:.0f} to {last:.0f}" * is_one_of_many


def judge_share(timeline: Timeline, limit: float, entry: str, is_apart: bool, terms: Terms) -> Judgement:
    """Processes may share the limit. Threads that work `is_apart` may each have it, with a warning."""
    judged = [(share, window) for window in timeline.windows for share in timeline.shares(*window).values()]
    (most, high), (least, low) = max(judged), min(judged)
    processes = len({worker.pid for worker in timeline.workers})
    expected, floor = f"about {limit:g}% of the device's time", bounds_of(limit, processes)[0]
    is_starved = least < floor and processes < _CROWD
    if (lateness := timeline.lateness or 0) > (_SLOW if is_starved else _STARVED):
        actual = f"it got {least:.0f}%, but sleepers were woken {lateness / 1e6:.1f} ms late"
        return doubt.machine_busy(expected, actual, entry)
    if is_starved:
        return judgement_of(Deviation(causes.STARVED, expected, _got(timeline, least, low), (entry,)))
    if most <= _most(limit):
        # Twice what a batch takes at the least share that would do.
        patience = max(_WINDOW, 2 * timeline.batch * 100 / floor)
        if processes < _CROWD or timeline.longest_wait <= patience:
            return Verdict.PASS, None
        expected = f"none of {processes} busy processes waits for over {patience / _SECOND:.0f} s"
        return judgement_of(Deviation(causes.STARVED, expected, "one waited for longer", (entry,)))
    deviation = Deviation(
        causes.COMPUTE_ESCAPE, expected, _got(timeline, most, high), (entry,), value=f"{most:.0f}%"
    )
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
            found[step] = verdict, detail._replace(site=step, advice=_ADVICE.get(step, detail.advice))
        elif (
            detail
            and detail.cause == causes.COMPUTE_ESCAPE.name
            and (held := next((entries[s] for s, (v, _) in judged.items() if v == Verdict.PASS), ""))
        ):
            advice = f"{held} is throttled, and {entries[step]} is not. Send both through the same limiter."
            found[step] = verdict, detail._replace(advice=advice * (held != entries[step]))
    return found
