"""One process's share of a run: it plans the cells, and runs whichever it is given."""

import gc
import time
from collections.abc import Iterator
from contextlib import nullcontext
from functools import cached_property, partial
from pathlib import Path

from cuconform.build.bundle import Bundle, open_bundle
from cuconform.build.driver import Driver
from cuconform.build.toolkits import Supply, installed_toolkits
from cuconform.execute.blocks import Blocks, counting
from cuconform.execute.clock import take_real_reasons
from cuconform.execute.turns import taking_turns
from cuconform.inputs.cases import STEERED
from cuconform.inputs.manifest import VARIANT
from cuconform.judge.hook import judge_presence, judge_static_runtime
from cuconform.judge.locate import locate
from cuconform.results.model import NO_TOOLKIT, CellResult, Check, Detail, Fact, Verdict
from cuconform.results.stamps import content_id
from cuconform.runner.again import steps_of, without_other_findings
from cuconform.runner.compute import ComputeRun
from cuconform.runner.plan import TOOLKITS, Cell, plan
from cuconform.runner.programs import ProgramRun, why_unsupported
from cuconform.runner.replays import ReplayRun
from cuconform.runner.selection import GPU, Selection, chosen_hook, hook_on, main_profile
from cuconform.runner.survey import Surveyed, runtime_routes, survey
from cuconform.runner.sweeps import SweepRun
from cuconform.runner.trouble import OwnCallsRun, SurroundingsRun
from cuconform.runner.unusual import UnusualRun

_RUNNERS = {"compute": ComputeRun, "own-calls": OwnCallsRun, "surroundings": SurroundingsRun}


def blank_result(cell: Cell) -> CellResult:
    case, driver, variant = cell.case, cell.driver, cell.variant
    return CellResult(
        id=cell.id, case=case.id, suite=case.suite, requirement=case.requirement, fix=case.fix,
        toolkit=variant.toolkit if variant else "", variant=variant.label if variant else cell.route,
        driver=f"gpu-{driver.profile.name}" if driver.name == GPU else driver.name, driver_note=driver.note,
        evidence=cell.evidence, selection=cell.selection, program=case.real_program, harm=case.harm,
        title=case.title,
    )  # fmt: skip


class Session:
    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.manifest = chosen_hook(selection.hook, selection.claims)
        self._supply = Supply()
        self.of_all_shards = self._plan()
        drivers = {cell.driver.name: cell.driver for cell in self.of_all_shards}
        # With the settings of its cells, if those are all one variant's.
        self.hook = hook_on(self.manifest, *drivers.values()) if len(drivers) == 1 else self.manifest
        index, count = selection.shard or (1, 1)
        self.cells = self.of_all_shards[index - 1 :: count]
        self._surveys: dict[str, Surveyed] = {}
        self._told: set[tuple[int, int]] = set()  # the blocks that a cell's facts have

    def _plan(self) -> list[Cell]:
        """Where a toolkit of the matrix cannot be had, those of the machine are run too."""
        planned = partial(plan, self.selection, self.manifest, bool(runtime_routes(self.manifest)))
        cells = planned()
        if not any(map(self._may_lack_toolkit, cells)):
            return cells
        others = [version for version in installed_toolkits() if version not in TOOLKITS]
        return planned(others) if others and any(map(self.why_no_toolkit, cells)) else cells

    def _may_lack_toolkit(self, cell: Cell) -> bool:
        """One that was asked for by name must be there."""
        return bool(cell.live_toolkit) and not (self.selection.toolkits or self.selection.bundle)

    def why_no_toolkit(self, cell: Cell) -> str:
        """It fetches the cell's toolkit, if that is needed."""
        return self._supply.why_missing(cell.live_toolkit) if self._may_lack_toolkit(cell) else ""

    @cached_property
    def bundle(self) -> Bundle | None:
        return open_bundle(Path(self.selection.bundle)) if self.selection.bundle else None

    def run(self, cell: Cell) -> CellResult:
        result = blank_result(cell)
        if reason := why_unsupported(cell, hook_on(self.manifest, cell.driver), self.selection.managed):
            result.checks = [Check("", "", "", Verdict.UNSUPPORTED, Detail(actual=reason))]
            return result
        if reason := self.why_no_toolkit(cell):
            result.checks = [Check("", "", "", Verdict.UNSUPPORTED, Detail(NO_TOOLKIT, actual=reason))]
            return result
        gc.disable()  # a trace is many small objects and no garbage, so collecting meanwhile only takes time
        try:
            with taking_turns("gpu", cell.case.has_card_alone) if cell.driver.is_live else nullcontext():
                begun = time.monotonic()
                with counting(self.blocks):
                    self._fill(result, cell)
                result.facts += self._new_blocks()
                result.seconds = round(time.monotonic() - begun, 3)
        finally:
            gc.enable()
        return result

    def surveyed(self, driver: Driver) -> Surveyed:
        if driver.name not in self._surveys:
            with counting(self.blocks):
                self._surveys[driver.name] = survey(hook_on(self.manifest, driver), driver)
        return self._surveys[driver.name]

    @cached_property
    def blocks(self) -> Blocks:
        return Blocks(self.hook.all_libraries)

    def _new_blocks(self) -> Iterator[Fact]:
        is_first, new = not self._told, sorted(self.blocks.run - self._told)
        self._told.update(new)
        for file, (path, code) in enumerate(zip(self.blocks.libraries, self.blocks.codes, strict=True)):
            if (text := " ".join(str(number) for own, number in new if own == file)) or (is_first and new):
                yield Fact("blocks", content_id(path), text, len(code.blocks))

    def runner(self, cell: Cell) -> ProgramRun:
        """For any cell but a sweep's."""
        if cell.case.kind == "calls":
            from cuconform.runner import listed, steering, tours  # slow to import

            runners = dict.fromkeys(STEERED, steering.SteeredRun) | {"tour": tours.TourRun}
            return runners.get(cell.case.generator, listed.ListedRun)(
                cell, self.surveyed(cell.driver), self.bundle
            )
        runner = ReplayRun if cell.is_replayed else _RUNNERS.get(cell.case.setting, ProgramRun)
        return runner(cell, self.surveyed(cell.driver), self.bundle)

    def sweep_runner(self, cell: Cell) -> SweepRun:
        runner = UnusualRun if cell.case.program.name == "unusual" else SweepRun
        return runner(cell, self.surveyed(cell.driver), self.selection.entries)

    def _run_program(self, cell: Cell) -> tuple[list[Check], str, list[Fact]]:
        """Of lists of calls, those that had the finding come first. A fault may need the others, so all must pass."""
        runner, had_it = self.runner(cell), steps_of(self.selection.checks.get(cell.id, ()))
        if cell.case.kind == "calls" and (few := [name for name in runner.names if name in had_it]):
            runner.names = few
            checks, output, facts = runner.run()
            if any(check.finding == self.selection.finding for check in checks):
                return checks, output, facts
            runner = self.runner(cell)
        return runner.run()

    @cached_property
    def main_driver(self) -> Driver | None:
        """The profile from which others' cells may be inferred. A run that infers none has none."""
        drivers = {
            c.driver.name: c.driver
            for c in self.cells
            if not c.driver.is_live and VARIANT not in c.driver.name
        }
        is_wanted = not self.selection.exhaustive and any(cell.case.kind != "sweep" for cell in self.cells)
        return drivers[main_profile(list(drivers))] if is_wanted and len(drivers) > 1 else None

    def _likeness(self, cell: Cell) -> list[Fact]:
        main, surveyed = self.main_driver, self.surveyed(cell.driver)
        if (
            not main
            or cell.case.id != "sweep.calls"
            or cell.driver.profile.version == main.profile.version
            or surveyed.hang
        ):
            return []
        from cuconform.runner.likeness import likeness  # slow to import

        return [likeness(cell.driver, surveyed, main)]

    def _fill(self, result: CellResult, cell: Cell) -> None:
        terms = self.surveyed(cell.driver).terms
        if cell.case.kind == "sweep":
            checks, result.output = self.sweep_runner(cell).run()
            result.facts += self._likeness(cell)
        else:
            checks, result.output, result.facts = self._run_program(cell)
        result.facts += [*terms.take_used(), *(Fact("real-clock", "", why) for why in take_real_reasons())]
        checks += judge_presence(terms.hook, checks)
        checks += judge_static_runtime(terms.hook) if cell.variant and cell.variant.static else []
        result.checks = [terms.accept(check) if check.detail else check for check in checks]
        if self.selection.finding:
            result.checks = without_other_findings(result, self.selection)
        result.checks = locate(result.checks, terms.hook, self.hook.all_libraries)
