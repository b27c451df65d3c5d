"""Running the steps that measure a share of the device's time. Hooks sleep in real time, so they run side by side."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from cuconform.api.names import family_of
from cuconform.build.bundle import Bundle
from cuconform.execute.process import Job, execute
from cuconform.judge.attribute import PASSED, Judge
from cuconform.judge.compare.routing import bypassed
from cuconform.judge.compute import judge_share, timeline_of, with_sites
from cuconform.judge.control import control_problem
from cuconform.judge.steps import judge_steps
from cuconform.layouts.trace import MarkKind
from cuconform.results.model import FAILURES, Check, Fact, Judgement, Verdict
from cuconform.runner.plan import Cell
from cuconform.runner.programs import ProgramRun
from cuconform.runner.survey import Surveyed
from cuconform.trace.steps import Outcome

_SECONDS = (4, 10)  # at first, and again for a step that has not passed
_PATIENCE = 10  # seconds; a limiter may hold a launch back for longer than other calls may take
_APART = "threads-apart"


class _Measured(NamedTuple):
    judgement: Judgement
    facts: list[Fact]
    output: str = ""
    bypass: Judgement | None = None  # of a launch that went past the hook


class ComputeRun(ProgramRun):
    def __init__(self, cell: Cell, surveyed: Surveyed, bundle: Bundle | None) -> None:
        super().__init__(cell, surveyed, bundle)
        self.linked_job = self._job_for(replace(cell, route="linked"), surveyed, bundle)

    def _bypass(self, hooked: Outcome, step: str) -> Judgement | None:
        """Where the hook wraps the family, and this step's launches still went past it."""
        entries, judge = self.case.entries[step], Judge.of_lookups(self.terms, hooked)
        launches = (call for call in hooked.trace.steps[step].calls if call.entry in entries)
        call = next(launches, None)
        if call and call.lookup and not call.hooked and family_of(call.entry) in self.terms.hook.families:
            verdict, detail = judge.lookup(call.lookup, bypassed(call.lookup, self.terms.hook))
            return (
                (verdict, detail._replace(severity="error"))
                if detail and verdict == Verdict.BYPASSED
                else None
            )
        return None

    def _measure(self, step: str, seconds: int, is_linked: bool = False) -> _Measured:
        control, entries = self._control([step]), self.case.entries[step]
        if problem := control_problem(control, step, entries):
            return _Measured(problem, [])
        job = (self.linked_job if is_linked else self.job)([f"--seconds={seconds}", step], self.hook)
        hooked = execute(replace(job, stall=max(self.hook.timeout, _PATIENCE)))
        ran = hooked.trace.steps.get(step)
        is_whole = ran and not (hooked.died or ran.marks(MarkKind.EXPECT) or ran.marks(MarkKind.SKIP))
        if ran and is_whole and (timeline := timeline_of(control.trace.steps[step], ran)):
            entry = next(iter(entries), "")
            judgement = judge_share(timeline, self.hook.compute_limit, entry, step == _APART, self.terms)
            return _Measured(judgement, timeline.facts(step), hooked.output, self._bypass(hooked, step))
        judged = judge_steps(control, hooked, self.terms, self.case).values()
        outcomes = (c[3:] for checks in judged for c in checks if c.detail and not c.subject)
        return _Measured(next(outcomes, PASSED), [], hooked.output)

    def jobs_of(self, step: str) -> tuple[Job, Job]:
        return self.job([step], None), self.job([f"--seconds={_SECONDS[0]}", step], self.hook)

    def _confirmed(self, step: str) -> _Measured:
        """A limiter that is slow to find its pace has found it in the longer run. A bypass explains an escape, unless
        the work escapes through the wrapper too."""
        first = self._measure(step, _SECONDS[0])
        verdict, detail = first.judgement
        if first.bypass and verdict == Verdict.BYPASSED:
            linked = self._measure(step, _SECONDS[1], is_linked=True)
            is_its_own = linked.judgement[0] in FAILURES and not linked.bypass
            return linked if is_its_own else first._replace(judgement=first.bypass)
        is_settled = verdict not in (*FAILURES, Verdict.INCONCLUSIVE) or (
            detail and detail.severity == "warning" and not detail.gap
        )
        return first if is_settled else self._measure(step, _SECONDS[1])

    def run(self) -> tuple[list[Check], str, list[Fact]]:
        if settled := self._known_hang():
            return settled, "", []
        with ThreadPoolExecutor(1 if self.is_live else len(self.names)) as pool:
            measured = dict(zip(self.names, pool.map(self._confirmed, self.names), strict=True))
        entries = {step: next(iter(self.case.entries[step]), "") for step in self.names}
        judged = with_sites({step: each.judgement for step, each in measured.items()}, entries)
        facts = [Fact("share", "", "limit", round(10 * self.hook.compute_limit))]
        facts += (fact for each in measured.values() for fact in each.facts)
        checks = [Check(step, "", "", *judgement) for step, judgement in judged.items()]
        return checks, next(iter(measured.values())).output, facts
