"""Playing seeded random programs, shrinking a failure, and saving it as a case."""

import time
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import yaml

from cuconform.program.model import Program
from cuconform.program.shrink import shrunk
from cuconform.program.sources import limit_of, limit_program, sequence_program
from cuconform.results.model import Check, Verdict
from cuconform.runner.listed import ListedRun, file_text, one_off
from cuconform.runner.plan import Cell
from cuconform.runner.session import Session

_SHRINKING_SECONDS = 30


class Failure(NamedTuple):
    """`lines` show its program. `files` are a suite, and what that names, by their suffixes."""

    seed: int
    check: Check
    lines: list[str]
    files: dict[str, str]


def smallest(session: Session, cell: Cell, program: Program, finding: str) -> Program:
    """A hang takes seconds each time, so this has a time limit. A finding's site may change as its program does."""
    deadline, cause = time.monotonic() + _SHRINKING_SECONDS, finding.split(".")[:2]
    with one_off(cell, program, session.hook) as own:
        run = ListedRun(own, session.surveyed(cell.driver), None)
        wanted = next(
            (
                found
                for found in sorted(run.findings_of(program), key=finding.__ne__)
                if found.split(".")[:2] == cause
            ),
            finding,
        )

        def fails(other: Program) -> bool:
            return time.monotonic() < deadline and wanted in run.findings_of(other)

        return shrunk(program, fails, limit_of(session.hook))


class Fuzzer:
    """A shipped cell is the pattern for each sort of program."""

    def __init__(self, session: Session) -> None:
        self.session, self.cells = session, {cell.case.generator: cell for cell in session.cells}
        self.played, self.undecided = 0, 0

    def _play(self, cell: Cell, program: Program) -> list[Check]:
        with one_off(cell, program, self.session.hook) as own:
            return self.session.run(own).checks

    def _failure(self, seed: int, cell: Cell, program: Program, check: Check, stem: str) -> Failure:
        program, case = smallest(self.session, cell, program, check.finding), cell.case
        alike = (
            c
            for c in self._play(cell, program)
            if c.detail and check.detail and c.detail.cause == check.detail.cause
        )
        text = file_text(program, limit_of(self.session.hook))
        item = {
            "id": f"fuzz.found-{seed}",
            "requirement": case.requirement,
            "kind": "calls",
            "program": f"{stem}.calls",
        }
        suite = {"format": 1, "cases": [item | {"devices": {"order": list(case.card_order)}}]}
        files = {".yaml": yaml.safe_dump(suite, sort_keys=False, default_flow_style=None), ".calls": text}
        return Failure(seed, next(alike, check), text.splitlines()[1:], files)

    def failures(self, first_seed: int, seconds: float) -> Iterator[tuple[str, Failure]]:
        """The first of each finding, with a name for its files. At least one seed is played."""
        deadline, known = time.monotonic() + seconds, set[str]()
        is_reached = False
        for seed in count(first_seed):
            programs = {"limits": limit_program(seed, self.session.hook), "sequences": sequence_program(seed)}
            for cell, program in ((self.cells[sort], program) for sort, program in programs.items()):
                checks = self._play(cell, program)
                self.played += 1
                self.undecided += any(map(_is_gap, checks))
                is_reached |= any(check.verdict == Verdict.PASS for check in checks)
                for check in checks:
                    if check.detail and check.detail.severity == "error" and check.finding not in known:
                        known.add(check.finding)
                        stem = f"seed-{seed}-{len(known)}"
                        yield stem, self._failure(seed, cell, program, check, stem)
            if time.monotonic() >= deadline:
                self.undecided = self.undecided if is_reached else self.played
                return


def _is_gap(check: Check) -> bool:
    return check.verdict == Verdict.BROKEN or bool(
        check.detail and check.detail.gap and not check.detail.accepted
    )
