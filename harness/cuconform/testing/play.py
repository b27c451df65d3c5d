"""Playing a test's program, with and without the hook, and judging it as any other."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pytest

from cuconform.errors import CannotJudge
from cuconform.execute.node import Node
from cuconform.gate.naming import matching_ids
from cuconform.judge.invariants.base import shown_in
from cuconform.judge.story import timeline_of
from cuconform.layouts.trace import MarkKind, Option
from cuconform.program.sources import limit_of
from cuconform.program.text import parse
from cuconform.results.model import Check, Verdict
from cuconform.runner.confirm import Try
from cuconform.runner.listed import ListedRun, one_off
from cuconform.runner.selection import Selection
from cuconform.runner.session import Session
from cuconform.runner.survey import require_loading
from cuconform.testing.results import Shown


class Played(NamedTuple):
    """`shown` has the last call of each line."""

    shown: dict[int, Shown]
    errors: list[Check]
    timeline: tuple[str, ...]
    output: str


class _TestRun(ListedRun):
    shows_races, options = True, Option.LAYERED


@lru_cache(8)
def _session(hook: Path, driver: str, _changed: tuple[int, ...]) -> Session:
    session = Session(Selection(str(hook), drivers=[driver], cells=[f"fuzz.limits[resolver-{driver}]"]))
    require_loading(session.hook, session.cells[0].driver)
    return session


def session_for(hook: Path, driver: str, files: Sequence[Path]) -> Session:
    """Tests share one until a file of the hook changes."""
    return _session(hook, driver, tuple(path.stat().st_mtime_ns for path in files if path.exists()))


def play(
    session: Session, node: Node | None, lines: Sequence[str], known: Sequence[str], only_deaths: bool
) -> Played:
    """With `only_deaths`, the hook may answer anything, as it may once its own calls are made to fail."""
    program = replace(
        parse("\n".join(lines), tag="bare", limit=limit_of(session.hook)), expects_refusals=True
    )
    like = replace(session.cells[0], case=replace(session.cells[0].case, managed=True))  # it is never a GPU's
    with one_off(like, program) as cell:
        try:
            run = _TestRun(cell, session.surveyed(cell.driver), None)
        except CannotJudge as error:  # its file and line are not the test's
            pytest.fail(str(error).partition(": ")[2], pytrace=False)
        run.node = node
        if run.left_out:
            raise ValueError(run.left_out["play"])
        hooked, judged = run.attempt(Try(("play",)))
    listed, step = run.listed["play"], hooked.trace.steps.get("play")
    shown: dict[int, Shown] = {}
    for label, code, outputs in map(shown_in, step.marks(MarkKind.VALUE) if step else ()):
        pairs = zip(listed.calls[label].outputs, outputs, strict=False)
        shown[listed.calls[label].line] = code, {output.path: (output, data) for output, data in pairs}
    checks = (check for each in judged.values() for check in each)
    errors = [
        check
        for check in checks
        if (check.verdict == Verdict.BROKEN or (check.detail and check.detail.severity == "error"))
        and not any(matching_ids(part, [check.finding]) for part in known)
        and (not only_deaths or check.verdict in (Verdict.CRASHED, Verdict.TIMED_OUT))
    ]
    timeline = timeline_of(step, step.events[-1].at, listed) if step and step.events else ()
    return Played(shown, errors, timeline, hooked.output)
