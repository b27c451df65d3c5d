"""Playing a tour of the hook's wrappers again and again, each time with one of its calls failing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from cuconform.execute.process import Failing, Job, execute
from cuconform.judge.invariants.base import Seen
from cuconform.judge.trouble import Harm, harm_in_list
from cuconform.layouts.trace import Condition
from cuconform.runner.steering import NOTING, SteeredRun
from cuconform.runner.trouble import OwnCallsRun, Trouble
from cuconform.trace.lines import lines_at
from cuconform.trace.points import Point, all_points
from cuconform.trace.steps import Outcome

_MOST_SITES = 24  # for one condition
_WORDS = {
    Condition.NO_DESCRIPTOR: "no descriptor left", Condition.NO_PERMISSION: "no permission",
    Condition.FULL_DISK: "a full disk", Condition.NO_THREAD: "no thread or process left",
    Condition.INTERRUPTED: "a signal", Condition.SHORT_TRANSFER: "a short transfer",
}  # fmt: skip
_PASSING = (Condition.INTERRUPTED, Condition.SHORT_TRANSFER)  # these never last
_STARTERS = ("popen", "system", "fork", "posix_spawnp")


def _failures(
    points: list[Point], condition: Condition, callers: dict[int, str]
) -> Iterator[tuple[str, Failing]]:
    """At the first call from each place in the hook: once, and from then on."""
    calls, sites = Counter[str](), set[tuple[str, int]]()
    for skipped, point in enumerate(point for point in points if condition in point.conditions):
        calls[point.function] += 1
        if (site := (point.function, point.site)) not in sites and len(sites) < _MOST_SITES:
            sites.add(site)
            call = f"call {calls[point.function]} of {point.function}{callers.get(point.site, '')}"
            yield f"{_WORDS[condition]} at {call}", Failing("", skipped, 1, condition)
            if condition not in _PASSING:
                yield f"{_WORDS[condition]} from {call} on", Failing("", skipped, condition=condition)


class TourRun(OwnCallsRun, SteeredRun):
    def _troubles(self, job: Job, usual: Outcome) -> Iterator[Trouble]:
        if self.cell.case.setting == "own-calls":
            yield from super()._troubles(job, usual)
            return
        points = list(all_points(execute(replace(job, options=job.options | NOTING)).trace))
        sites, (library, *others) = (
            {point.site for point in points if point.conditions},
            self.hook.all_libraries,
        )
        lines = lines_at(library, sites) if sites and not others else {}
        callers = {site: f" (in {found[0][0]})" for site, found in lines.items() if found[0][1]}
        for condition in Condition:
            yield from (
                Trouble(step, replace(job, failing=each))
                for step, each in _failures(points, condition, callers)
            )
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
