"""Shrinking a program that fails under the hook, and saving it as a case."""

import time
from typing import NamedTuple

import yaml

from cuconform.program.model import Program
from cuconform.program.shrink import shrunk
from cuconform.program.sources import limit_of
from cuconform.results.model import Check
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
    with one_off(cell, program) as own:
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


def saved_failure(
    session: Session, cell: Cell, program: Program, check: Check, seed: int, stem: str
) -> Failure:
    program, case = smallest(session, cell, program, check.finding), cell.case
    with one_off(cell, program) as own:
        alike = (
            c
            for c in session.run(own).checks
            if c.detail and check.detail and c.detail.cause == check.detail.cause
        )
        shown = next(alike, check)
    text = file_text(program, limit_of(session.hook))
    item = {
        "id": f"fuzz.found-{seed}",
        "requirement": case.requirement,
        "kind": "calls",
        "program": f"{stem}.calls",
    }
    suite = {"format": 1, "cases": [item | {"devices": {"order": list(case.card_order)}}]}
    files = {".yaml": yaml.safe_dump(suite, sort_keys=False, default_flow_style=None), ".calls": text}
    return Failure(seed, shown, text.splitlines()[1:], files)
