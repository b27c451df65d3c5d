"""Running the steps that measure a share of the device's time. Some hooks need the real clock, so they run side by side."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from cuconform.api.names import family_of
from cuconform.build.bundle import Bundle
from cuconform.execute.process import Job, execute
from cuconform.judge.attribute import PASSED, Judge
from cuconform.judge.compare.routing import bypassed
from cuconform.judge.control import control_problem
from cuconform.judge.invariants.share import judge_share, timeline_of, with_sites
from cuconform.judge.steps import judge_steps
from cuconform.layouts.trace import MarkKind, Option
from cuconform.results.model import FAILURES, Check, Detail, Fact, Judgement, Verdict
from cuconform.runner.evidence import with_surroundings
from cuconform.runner.plan import Cell
from cuconform.runner.programs import ProgramRun, about_hook, job_for
from cuconform.runner.survey import Surveyed
from cuconform.trace.steps import Outcome

_SECONDS = (4, 10)  # at first, and again for a step that has not passed
_PATIENCE = 10  # seconds; a limiter may hold a launch back for longer than other calls may take
_APART = "threads-apart"


class _Measured(NamedTuple):
    judgement: Judgement
    facts: list[Fact]
    output: str = ""


class ComputeRun(ProgramRun):
    def __init__(self, cell: Cell, surveyed: Surveyed, bundle: Bundle | None) -> None:
        super().__init__(cell, surveyed, bundle)
        self.linked_job = job_for(replace(cell, route="linked"), bundle, about_hook(surveyed))

    def _run(self, step: str, *arguments: str, is_linked: bool = False, is_counted: bool = False) -> Outcome:
        job = (self.linked_job if is_linked else self.job)([step, *arguments], self.hook)
        counted = Option.SHALLOW | Option.COUNT | (Option(0) if self.is_live else Option.MARKS_ONLY)
        options = counted if is_counted else job.options
        stall = max(self.hook.timeout, _PATIENCE)
        return execute(replace(job, options=options, stall=stall, one_core=True), called_only=is_counted)

    def _bypass(self, step: str, is_linked: bool = False) -> Judgement | None:
        """Where the hook wraps the family, and this step's launches still go past it."""
        hooked = self._run(step, "--seconds=1", "--once=1", is_linked=is_linked)
        entries, judge = self.case.entries[step], Judge.of_lookups(self.terms, hooked)
        calls = hooked.trace.steps[step].calls if step in hooked.trace.steps else ()
        call = next((call for call in calls if call.entry in entries), None)
        if call and call.lookup and not call.hooked and family_of(call.entry) in self.terms.hook.families:
            verdict, detail = judge.lookup(call.lookup, bypassed(call.lookup, self.terms.hook))
            if detail and verdict == Verdict.BYPASSED:
                return verdict, detail._replace(severity="error")
        return None

    def _measure(self, step: str, seconds: int, is_linked: bool = False) -> _Measured:
        """Calls are only counted, unless something goes wrong that they may explain."""
        control, entries = self._control(self.names), self.case.entries[step]
        if problem := control_problem(control, step, entries):
            return _Measured(problem, [])
        for is_counted in (True, False) if control.trace.steps[step].marks(MarkKind.FACT) else (False,):
            hooked = self._run(step, f"--seconds={seconds}", is_linked=is_linked, is_counted=is_counted)
            ran = hooked.trace.steps.get(step)
            if ran and (skipped := ran.marks(MarkKind.SKIP)):
                return _Measured((Verdict.UNSUPPORTED, Detail(actual=skipped[0].text)), [])
            is_whole = ran and not (hooked.died or ran.marks(MarkKind.EXPECT))
            if ran and is_whole and (timeline := timeline_of(control.trace.steps[step], ran)):
                entry, limit = next(iter(entries), ""), self.hook.compute_limit
                judgement = judge_share(timeline, limit, entry, step == _APART, self.terms)
                return _Measured(judgement, timeline.facts(step), hooked.output)
        judged = judge_steps(self._control([step]), hooked, self.terms, self.case).values()
        outcomes = (c[3:] for checks in judged for c in checks if c.detail and not c.subject)
        return _Measured(next(outcomes, PASSED), [], hooked.output)

    def jobs_of(self, step: str) -> tuple[Job, Job]:
        return self.job([step], None), self.job([step, f"--seconds={_SECONDS[0]}"], self.hook)

    def _confirmed(self, step: str) -> _Measured:
        """A limiter that is slow to find its pace has found it in the longer run. A bypass explains
        an escape, unless the work escapes through the wrapper too."""
        first = self._measure(step, _SECONDS[0])
        verdict, detail = first.judgement
        if verdict == Verdict.BYPASSED and (bypass := self._bypass(step)):
            linked = self._measure(step, _SECONDS[1], is_linked=True)
            is_its_own = linked.judgement[0] in FAILURES and not self._bypass(step, is_linked=True)
            return linked if is_its_own else first._replace(judgement=bypass)
        is_settled = verdict not in (*FAILURES, Verdict.INCONCLUSIVE) or (
            detail and detail.severity == "warning" and not detail.gap
        )
        return first if is_settled else self._measure(step, _SECONDS[1])

    def run(self) -> tuple[list[Check], str, list[Fact]]:
        if settled := self._known_hang():
            return settled, "", []
        self._control(self.names)  # once, before the threads all ask for it
        with ThreadPoolExecutor(1 if self.is_live else len(self.names)) as pool:
            measured = dict(zip(self.names, pool.map(self._confirmed, self.names), strict=True))
        entries = {step: next(iter(self.case.entries[step]), "") for step in self.names}
        judged = with_sites({step: each.judgement for step, each in measured.items()}, entries)
        facts = [Fact("share", "", "limit", round(10 * self.hook.compute_limit))]
        facts += (fact for each in measured.values() for fact in each.facts)
        checks = [
            Check(
                step,
                "",
                "",
                verdict,
                with_surroundings(detail, self.job([step], self.hook), measured[step].output)
                if detail and detail.severity
                else detail,
            )
            for step, (verdict, detail) in judged.items()
        ]
        return checks, next(iter(measured.values())).output, facts
