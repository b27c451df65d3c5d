"""Playing a tour of the hook's wrappers again and again, each time with one of its calls failing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from cuconform.execute.process import Failing, Job, execute
from cuconform.judge.causes import READS_HALF_WRITTEN, STOPS_ON_BRIEF_FAILURE
from cuconform.judge.invariants.base import Seen
from cuconform.judge.trouble import Harm, harm_in_list
from cuconform.layouts.trace import Condition, PointSort
from cuconform.runner.steering import NOTING, SteeredRun
from cuconform.runner.trouble import OwnCallsRun, Trouble
from cuconform.trace.lines import lines_at
from cuconform.trace.points import Point, all_points, routine_sites
from cuconform.trace.steps import Outcome

_MOST_SITES = 24  # for one condition
_WORDS = {
    Condition.NO_DESCRIPTOR: "no descriptor left", Condition.NO_PERMISSION: "no permission",
    Condition.FULL_DISK: "a full disk", Condition.NO_THREAD: "no thread or process left",
    Condition.INTERRUPTED: "a signal", Condition.SHORT_TRANSFER: "a short transfer",
    Condition.REWRITTEN: "a file being rewritten",
}  # fmt: skip
_PASSING = (Condition.INTERRUPTED, Condition.SHORT_TRANSFER, Condition.REWRITTEN)  # these never last
_WARNINGS = {
    Condition.NO_DESCRIPTOR: STOPS_ON_BRIEF_FAILURE, Condition.NO_THREAD: STOPS_ON_BRIEF_FAILURE,
    Condition.INTERRUPTED: STOPS_ON_BRIEF_FAILURE, Condition.REWRITTEN: READS_HALF_WRITTEN,
}  # fmt: skip
_FILE_LOCKS = ("flock", "lockf", "fcntl")
_STARTERS = ("popen", "system", "fork", "posix_spawnp")


def _locks_what_it_opens(points: list[Point]) -> set[int]:
    calls = [point for point in points if point.sort == PointSort.SYSTEM]
    return {one.site for one, two in pairwise(calls) if two.function.startswith(_FILE_LOCKS)}


def _failures(
    job: Job, points: list[Point], condition: Condition, callers: dict[int, str], routine: set[int]
) -> Iterator[Trouble]:
    """At the first call from each place in the hook: once, and from then on. A hook may stop while it sets up."""
    calls, sites = Counter[str](), set[tuple[str, int]]()
    is_safe = _locks_what_it_opens(points) if condition == Condition.REWRITTEN else ()
    for skipped, point in enumerate(point for point in points if condition in point.conditions):
        calls[point.function] += 1
        site = (point.function, point.site)
        if site in sites or len(sites) == _MOST_SITES or point.site in is_safe:
            continue
        sites.add(site)
        call = f"call {calls[point.function]} of {point.function}{callers.get(point.site, '')}"
        is_routine = point.site in routine or condition == Condition.REWRITTEN
        once = replace(job, failing=Failing("", skipped, 1, condition))
        yield Trouble(
            f"{_WORDS[condition]} at {call}", once, _WARNINGS.get(condition) if is_routine else None
        )
        if condition not in _PASSING:
            lasting = replace(job, failing=Failing("", skipped, condition=condition))
            yield Trouble(f"{_WORDS[condition]} from {call} on", lasting)


class TourRun(OwnCallsRun, SteeredRun):
    def _troubles(self, job: Job, usual: Outcome) -> Iterator[Trouble]:
        if self.cell.case.setting == "own-calls":
            yield from super()._troubles(job, usual)
            return
        trace = execute(replace(job, options=job.options | NOTING)).trace
        points, routine = list(all_points(trace)), routine_sites(trace)
        sites, (library, *others) = (
            {point.site for point in points if point.conditions},
            self.hook.all_libraries,
        )
        lines = lines_at(library, sites) if sites and not others else {}
        callers = {site: f" (in {found[0][0]})" for site, found in lines.items() if found[0][1]}
        for condition in Condition:
            yield from _failures(job, points, condition, callers, routine)
        if any(point.function in _STARTERS for point in points):
            yield Trouble(
                "an empty PATH", replace(job, environment={**job.environment, "PATH": "/nonexistent"})
            )

    def _harm(self, usual: Outcome, troubled: Outcome, failing: Failing | None) -> Harm:
        ((name, listed),) = self.listed.items()
        if troubled.died or name not in troubled.trace.steps:
            return Harm()
        seen = Seen(self._control(self.names), troubled, troubled.trace.steps[name], self.terms, listed)
        return harm_in_list(usual, seen, is_over=bool(failing and failing.times == 1))
