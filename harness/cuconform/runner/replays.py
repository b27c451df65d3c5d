"""Running the cells that play a recording on the stand-in."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from cuconform.api.names import FILES
from cuconform.build.bundle import Bundle
from cuconform.build.driver import Driver
from cuconform.build.shim import shim
from cuconform.execute.process import Job
from cuconform.inputs.manifest import Manifest
from cuconform.judge.attribute import worst
from cuconform.judge.control import check_replay
from cuconform.judge.steps import FAULTS
from cuconform.program.recorded.replay import Replay, replay_for
from cuconform.results.model import Check, Fact
from cuconform.runner.confirm import Attempt, Steps, Try
from cuconform.runner.plan import Cell
from cuconform.runner.programs import JobFor, ProgramRun
from cuconform.runner.survey import Surveyed
from cuconform.trace.steps import START, Outcome


def replay_job(replay: Replay, driver: Driver, hook: Manifest | None, step: str = "") -> Job:
    links = driver.link_libraries() if "driver" in replay.linked else []
    links += [driver.folder / FILES["nvml"]] if "nvml" in replay.linked else []
    return Job([shim().folder / "player", *replay.arguments(step)], driver, hook, links)


def _alone(replay: Replay, steps: Sequence[str]) -> str:
    return steps[0] if len(steps) == 1 and len(replay.spans) > 1 else ""


class ReplayRun(ProgramRun):
    """A recording is played whole, or one step at a time after only those earlier calls that the step needs."""

    def __init__(self, cell: Cell, surveyed: Surveyed, bundle: Bundle | None) -> None:
        self.replay = replay_for(cell.recording, cell.driver)
        super().__init__(cell, surveyed, bundle)
        self.names = self.replay.steps
        self.case = replace(
            self.case, replayed=True, calls=frozenset(need.entry for need in self.replay.needs)
        )

    def _job_for(self, cell: Cell, surveyed: Surveyed, bundle: Bundle | None) -> JobFor:
        replay = self.replay  # or the traces would wait for the garbage collector
        return lambda steps, hook: replay_job(replay, cell.driver, hook, _alone(replay, steps))

    def _unfaithful(self, steps: Sequence[str]) -> list[Check]:
        return check_replay(self._control(steps), self.replay.results(_alone(self.replay, steps)))

    def attempt(self, tried: Try) -> Attempt:
        """A step that the stand-in answers otherwise by itself needs more than was kept, and is played with all."""
        step = _alone(self.replay, tried.steps)
        if not step or self._unfaithful(tried.steps):
            return self._with_needs(super().attempt(tried._replace(steps=tuple(self.names))), "")
        hooked, judged = self._with_needs(super().attempt(tried), step)
        own = (step, hooked.trace.last_step) if hooked.died else (step,)
        return Attempt(hooked, {name: judged[name] for name in own if name in judged})

    def _with_needs(self, attempt: Attempt, alone: str) -> Attempt:
        """The player goes on after an error. The live program would fail in every step that needs the call which gave it."""
        hooked, judged = attempt
        faults = {
            (name, check.subject): check
            for name, checks in judged.items()
            for check in checks
            if check.verdict in FAULTS
            and check.detail
            and check.detail.severity == "error"
            and name in hooked.trace.steps
            if any(call.result and call.entry == check.subject for call in hooked.trace.steps[name].calls)
        }
        failed = {
            call.block: check
            for call in (self.replay.calls if faults else ())
            if not call.result and (check := faults.get((START if alone else call.step, call.entry)))
        }
        for name in judged.keys() & self.replay.preludes.keys() if failed else ():
            if cause := next(filter(None, map(failed.get, self.replay.preludes[name])), None):
                judged[name] = worst([*judged[name], Check(name, "", "", cause.verdict, cause.detail)])
        return attempt

    def _doomed_by(self, hooked: Outcome) -> Callable[[str], bool]:
        last = hooked.trace.steps[hooked.trace.last_step]
        fatal = {call.entry for call in last.calls if not call.returned}
        blocks = {call.block for call in self.replay.calls if call.entry in fatal and call.step == last.name}
        return lambda name: not blocks.isdisjoint(self.replay.preludes[name])

    def _steps(self) -> Steps:
        return Steps(self.names, self.attempt, doomed_by=self._doomed_by, after_a_death=1)

    def run(self) -> tuple[list[Check], str, list[Fact]]:
        unfaithful = self._unfaithful(self.names)
        return (unfaithful, "", []) if unfaithful else super().run()
