"""Running the sweep's unusual calls: null outputs, first calls, and the sizes and counts in the hook's own code."""

from collections.abc import Iterator
from pathlib import Path

from cuconform.build.code import code_of
from cuconform.execute.process import EXEC
from cuconform.judge.sweep import judge_repeats
from cuconform.layouts.trace import Option
from cuconform.program.sweep import Probe, Variant, calls_of
from cuconform.program.sweep.unusual import from_constants
from cuconform.results.model import Check, Detail, Verdict
from cuconform.runner.confirm import Attempt, Steps, Try, run_steps
from cuconform.runner.play import Player
from cuconform.runner.sweeps import SweepRun

_UNRECORDED = EXEC & ~Option.UNWATCHED | Option.MARKS_ONLY


class UnusualRun(SweepRun):
    def _constants(self, library: str) -> dict[str, list[int]]:
        """A hook may wrap functions that this driver lacks."""
        callable_here = self.player.driver.exports(library) & self.terms.hook.routes.keys()
        return {
            name: code_of(Path(frame.path)).constants_from(frame.offset)
            for name, frame in self.terms.hook.wrappers.items()
            if name in callable_here and Path(frame.path).is_file()
        }

    def players(self) -> Iterator[Player]:
        for library in sorted(self.terms.hook.libraries):
            yield Player(self.player.driver, library, plan=calls_of(self.terms.hook.routes, library, True))
            if plan := from_constants(self._constants(library), bool(self.hook.compute_limit)):
                yield Player(self.player.driver, library, plan=tuple(plan))

    def _is_wanted(self, probe: Probe) -> bool:
        hook = self.terms.hook
        is_reached = (
            hook.exports(probe.entry) if probe.variant == Variant.BEFORE_INIT else probe.entry in hook.routes
        )
        return (
            is_reached
            and probe.family not in hook.forwarders
            and (not self.wanted or probe.family in self.wanted)
        )

    def _repeats(self, player: Player, probes: dict[str, Probe]) -> tuple[list[Check], str]:
        counting = Player(player.driver, player.sweep.library, options=_UNRECORDED, plan=player.plan)

        def attempt(tried: Try) -> Attempt:
            slices = [probes[name].blocks for name in tried.steps]
            hooked = counting.play(slices, self.hook, tried._replace(stacks=False), ["--hook-only"])
            return Attempt(hooked, judge_repeats(hooked, self.terms, probes))

        return run_steps(Steps(list(probes), attempt, fresh=probes))

    def run(self) -> tuple[list[Check], str]:
        checks, output = list[Check](), ""
        for player in self.players():
            wanted = {name: probe for name, probe in player.sweep.probes.items() if self._is_wanted(probe)}
            for variant in Variant:
                if probes := {name: probe for name, probe in wanted.items() if probe.variant == variant}:
                    is_repeated = variant == Variant.REPEATED
                    found, printed = (
                        self._repeats(player, probes) if is_repeated else self._probes(player, probes)
                    )
                    checks, output = checks + found, output or printed
        idle = Check("", "", "", Verdict.UNCLAIMED, Detail(actual="the hook owns no address to call"))
        return checks or [idle], output
