"""Running the cells whose programs are lists of calls: a `.calls` file, or seeded random ones."""

import pickle
import re
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from cuconform import behaviours
from cuconform.api.catalogue import catalogue
from cuconform.behaviours.generate import move_seeds, random_sequence
from cuconform.behaviours.lower import Lowered, Played
from cuconform.behaviours.text import FOLDER, Program, read_programs
from cuconform.build.bundle import Bundle
from cuconform.build.driver import Driver
from cuconform.build.shim import shim
from cuconform.cache.entries import cached, digest
from cuconform.execute.process import Job
from cuconform.inputs.cases import Case
from cuconform.judge.sequence import Differing, first_difference, marks_of
from cuconform.results.model import Check, Detail, Fact, Verdict
from cuconform.runner.confirm import Steps, Try
from cuconform.runner.plan import Cell
from cuconform.runner.programs import JobFor, ProgramRun, node_of
from cuconform.runner.survey import Surveyed
from cuconform.scripts.encode import encode
from cuconform.scripts.sweep import generator_key
from cuconform.trace.steps import Outcome, Step


class Listed(NamedTuple):
    """One that calls what the driver `lacks` is not played."""

    block: int
    program: Program
    calls: dict[int, Played]
    lacks: str = ""


def _programs(case: Case) -> list[Program]:
    if not case.seeds:
        return read_programs(case.program)
    return [Program("random", f"seed {seed}", "", random_sequence(move_seeds(seed))) for seed in case.seeds]


def _lacking(program: Program, driver: Driver) -> str:
    known = (catalogue().entries.get(line.function) for line in program.lines())
    wanted = (entry for entry in known if entry and entry.library != "runtime")
    return next((entry.name for entry in wanted if entry.name not in driver.exports(entry.library)), "")


@cache
def _code_key() -> str:
    sources = sorted(Path(behaviours.__file__).parent.rglob("*.py"))
    return digest(generator_key(), Path(__file__), *sources, *sorted(FOLDER.glob("*.ptx")))


def lowered(case: Case, driver: Driver) -> Path:
    """A folder with the script, and its programs by the names of their steps."""

    def write(folder: Path) -> None:
        programs = _programs(case)
        names = [re.sub(r"[^\w.]+", "-", program.title, flags=re.ASCII).strip("-") for program in programs]
        names = [
            f"{name}-{n}" if names.count(name) > 1 or not name else name for n, name in enumerate(names, 1)
        ]
        steps = {
            name: Listed(0, program, {}, _lacking(program, driver))
            for name, program in zip(names, programs, strict=True)
        }
        played = [name for name in names if not steps[name].lacks]
        whole = Lowered([steps[name].program for name in played], driver, played)
        steps |= {
            name: Listed(n, steps[name].program, whole.calls[n - 1]) for n, name in enumerate(played, 1)
        }
        (folder / "script").write_bytes(encode(whole.script, driver.names))
        (folder / "steps").write_bytes(pickle.dumps(steps, protocol=5))

    if case.one_off:  # its program has a scratch folder of its own
        write(case.program.parent)
        return case.program.parent
    source = repr(case.seeds) if case.seeds else case.program
    return cached("sequences", digest(_code_key(), source, driver.folder.name), write)


@lru_cache(4)
def _steps_in(folder: Path) -> dict[str, Listed]:
    return dict(pickle.loads((folder / "steps").read_bytes()))


class SequenceRun(ProgramRun):
    def __init__(self, cell: Cell, surveyed: Surveyed, bundle: Bundle | None) -> None:
        self.folder = lowered(cell.case, cell.driver)
        self.listed = _steps_in(self.folder)
        super().__init__(cell, surveyed, bundle)
        self.names = [name for name, each in self.listed.items() if not each.lacks]
        self.keeps_controls, self.driver_name = (
            bool(cell.case.seeds) or cell.case.is_shipped,
            cell.driver.profile.name,
        )
        self.case = replace(self.case, branches=True)

    def _job_for(self, cell: Cell, surveyed: Surveyed, bundle: Bundle | None) -> JobFor:
        listed, command = self.listed, [str(shim().folder / "player"), str(self.folder / "script"), "0"]
        return lambda steps, hook: Job(
            [*command, *(str(listed[step].block) for step in steps)],
            cell.driver,
            hook,
            node=node_of(cell.case),
        )

    def _steps(self) -> Steps:
        is_alone = any(each.program.is_alone for each in self.listed.values())
        return Steps(self.names, self._attempt, fresh=self.fresh or is_alone)

    def _hooked(self, tried: Try) -> Outcome:
        """In each step, its first difference takes the place of its raw answers."""
        control, hooked = self._control(tried.steps).trace.steps, super()._hooked(tried)
        for name in hooked.trace.steps.keys() & control.keys() & self.listed.keys():
            listed, step = self.listed[name], hooked.trace.steps[name]
            differing = first_difference(control[name], step, listed.calls, self.terms)
            step.all_marks = marks_of(differing, listed.program, listed.calls, step) if differing else []
        return hooked

    def run(self) -> tuple[list[Check], str, list[Fact]]:
        checks, output, facts = super().run() if self.names else ([], "", [])
        for name, each in self.listed.items():
            reason = f"the program calls {each.lacks}, which driver {self.driver_name} lacks"
            checks += [Check(name, "", "", Verdict.UNSUPPORTED, Detail(actual=reason))] * bool(each.lacks)
        return checks, output, facts

    def first_difference(self, name: str) -> tuple[Step, Differing] | None:
        """With the control run's step."""
        control, hooked = (
            self._control([name]).trace.steps[name],
            super()._hooked(Try((name,))).trace.steps.get(name),
        )
        differing = hooked and first_difference(control, hooked, self.listed[name].calls, self.terms)
        return (control, differing) if differing else None
