"""Running a program again and again, each time with one thing amiss around the hook."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from cuconform.api.names import family_of
from cuconform.execute.namespaces import how_to_allow
from cuconform.execute.process import DaemonDown, Failing, Job, NoNamespaces, execute
from cuconform.inputs.manifest import Manifest
from cuconform.judge.align import align
from cuconform.judge.causes import Cause
from cuconform.judge.trouble import Amiss, Harm, harm_in_probe, is_untroubled, judge_trouble
from cuconform.results.model import FAILURES, Check, Detail, Fact, Judgement, Verdict
from cuconform.runner.programs import ProgramRun
from cuconform.trace.steps import Outcome

_AT_ONCE = 4  # hangs are waited for side by side
_FIRST_TURNS = 3  # of the calls of one family so many fail by themselves, and so many in each wrapper
_MOST_COUNTED = 200
_NOWHERE = "/proc/nonexistent"
_USUAL_HOMES = ("/tmp", "/var/tmp", "/dev/shm", "/run")  # of what a hook falls back on


class Trouble(NamedTuple):
    step: str
    job: Job
    warning: Cause | None = None  # as in `Amiss`


class TroubleRun(ProgramRun):
    def _troubles(self, job: Job, usual: Outcome) -> Iterator[Trouble]:
        raise NotImplementedError

    def jobs_of(self, step: str) -> tuple[Job, Job]:
        control, job = super().jobs_of("")
        return control, next(
            (each.job for each in self._troubles(job, execute(job)) if each.step == step), job
        )

    def _try(self, usual: Outcome, trouble: Trouble) -> tuple[Judgement, str]:
        try:
            troubled = execute(trouble.job)
        except DaemonDown:
            return (Verdict.PASS, Detail(actual="its daemon refused to start")), ""
        except NoNamespaces:
            reason = "a hook that falls back on its defaults is run only in user namespaces, which this system refuses"
            return (Verdict.UNSUPPORTED, Detail(actual=f"{reason}. {how_to_allow()}")), ""
        failing = trouble.job.failing
        keeps_limit = bool(failing or "PATH" in trouble.job.environment)
        amiss = Amiss(trouble.step, failing.entry if failing else "", keeps_limit, trouble.warning)
        return judge_trouble(
            usual, troubled, self.terms, amiss, self._harm(usual, troubled, failing)
        ), troubled.output

    def _harm(self, usual: Outcome, troubled: Outcome, failing: Failing | None) -> Harm:
        return harm_in_probe(usual, troubled)

    def _confirmed(self, usual: Outcome, trouble: Trouble) -> tuple[Check, str]:
        (verdict, detail), output = self._try(usual, trouble)
        if verdict not in FAILURES:
            return Check(trouble.step, "", "", verdict, detail), ""
        (again, _), _ = self._try(usual, trouble)
        if detail and again != verdict:
            detail = detail._replace(attempts=(verdict.value, again.value))
        return Check(trouble.step, "", "", verdict, detail), output

    def run(self) -> tuple[list[Check], str, list[Fact]]:
        job = self.job(self.names, self.hook)
        if self.hang or not is_untroubled(usual := execute(job)):
            reason = "the program fails under the hook with nothing amiss"
            return [Check("", "", "", Verdict.UNSUPPORTED, Detail(actual=reason))], "", []
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            tried = list(pool.map(lambda each: self._confirmed(usual, each), self._troubles(job, usual)))
        idle = Check("", "", "", Verdict.UNCLAIMED, Detail(actual="the hook needs nothing of this kind"))
        return [check for check, _ in tried] or [idle], next((text for _, text in tried if text), ""), []


class OwnCallsRun(TroubleRun):
    def _troubles(self, job: Job, usual: Outcome) -> Iterator[Trouble]:
        """A call that a hook's thread or daemon forwards cannot be told from its own, so that family is left alone."""
        exchanges = align(self._control(self.names).trace, usual.trace)
        sent = {below for exchange in exchanges for below in exchange.sent}
        apart = {family_of(below.entry) for below in sent if not below.parent}
        forwarding = {below for e in exchanges for below in e.own if family_of(below.entry) == e.entry.family}
        below = (call for step in usual.trace.steps.values() for call in step.below)
        own = [call for call in below if call not in sent and call not in forwarding]
        above = {exchange.call.at: exchange.entry.family for exchange in exchanges}
        entries = {family_of(name): name for name in sorted(call.entry for call in own)}
        for family in sorted(entries.keys() - apart):
            yield Trouble(f"{family} failing", replace(job, failing=Failing(entries[family])))
            parents = [call.parent for call in own if family_of(call.entry) == family]
            places = [
                (above.get(parent), parents[:n].count(parent))
                for n, parent in enumerate(parents[:_MOST_COUNTED])
            ]
            for turn, place in enumerate(places):
                if turn < _FIRST_TURNS or (
                    place[0] and place[1] < _FIRST_TURNS and place not in places[:turn]
                ):
                    step = f"call {turn + 1} of {family} failing"
                    yield Trouble(step, replace(job, failing=Failing(entries[family], turn, 1)))


def _without(hook: Manifest) -> Iterator[tuple[str, Manifest]]:
    for name, value in hook.environment.items():
        rest = {key: text for key, text in hook.environment.items() if key != name}
        yield f"{name} unset", replace(hook, environment=rest)
        if value.startswith(("/", "${scratch}", "${here}")):
            yield f"{name} leading nowhere", replace(hook, environment={**rest, name: f"{_NOWHERE}/{name}"})
    for file in hook.files:
        if not os.path.lexists(file.place):  # or the machine's own would be used
            files = tuple(other for other in hook.files if not Path(other.place).is_relative_to(file.place))
            yield f"{file.place} missing", replace(hook, files=files)
    for number, daemon in enumerate(hook.daemons):
        daemons = hook.daemons[:number] + hook.daemons[number + 1 :]
        yield (
            f"daemon {number + 1} ({Path(daemon.command[0]).name}) not running",
            replace(hook, daemons=daemons),
        )


class SurroundingsRun(TroubleRun):
    def _troubles(self, job: Job, usual: Outcome) -> Iterator[Trouble]:
        """Whatever the hook then makes or connects to by default is private."""
        homes = (next(p for p in Path(file.place).parents if p.exists()) for file in self.hook.files)
        shielded = sorted({*_USUAL_HOMES, *map(str, homes)})
        for step, hook in _without(self.hook):
            yield Trouble(step, replace(job, hook=hook, shielded=shielded))
