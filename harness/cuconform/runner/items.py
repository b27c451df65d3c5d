"""Cells as pytest items. A cell's result travels to the controlling process in its report."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from cuconform.errors import CannotJudge
from cuconform.gate.naming import is_known
from cuconform.gate.wording import listed
from cuconform.render.text import one_line
from cuconform.results import store
from cuconform.results.model import UNDECIDED, Check, Detail, Verdict
from cuconform.runner.plan import Cell
from cuconform.runner.session import Session

RESULT, PROBLEM = "cuconform-result", "cuconform-problem"
_MOST_CHECKS = 5


class Matrix(pytest.Collector):
    def __init__(self, *, cells: Session, known: frozenset[str], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.cells, self.known = cells, known

    def collect(self) -> Iterator[pytest.Item]:
        skip = set(self.cells.selection.skip)
        for cell in self.cells.cells:
            if cell.id not in skip:
                yield CellItem.from_parent(self, name=cell.id, cell=cell, cells=self.cells, known=self.known)


class CellItem(pytest.Item):
    def __init__(self, *, cell: Cell, cells: Session, known: frozenset[str], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.cell, self.cells, self.known = cell, cells, known
        self.carried: dict[str, str] = {}

    def runtest(self) -> None:
        try:
            result = self.cells.run(self.cell)
        except CannotJudge as error:
            self.carried[PROBLEM] = str(error).encode("utf-8", "backslashreplace").decode()
            pytest.fail(self.carried[PROBLEM], pytrace=False)
        self.carried[RESULT] = store.dump_cell(result)
        faults = [
            c
            for c in result.checks
            if c.detail and (c.detail.severity == "error" or c.verdict == Verdict.BROKEN)
        ]
        if unknown := [check for check in faults if not is_known(check.finding, self.known)]:
            pytest.fail(_in_words(unknown), pytrace=False)
        if faults:
            pytest.xfail(f"known in the baseline: {listed(check.finding for check in faults)}")
        if all(check.verdict in UNDECIDED for check in result.checks):
            pytest.skip(
                next((check.detail.actual for check in result.checks if check.detail), "nothing to check")
            )

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.cell.case.suite_file, 0, self.name

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return (
            str(excinfo.value)
            if excinfo.errisinstance(pytest.fail.Exception)
            else super().repr_failure(excinfo)
        )


def _in_words(faults: list[Check]) -> str:
    """Every finding of the cell, each with its first checks and a count of the rest."""
    by_finding: dict[str, list[str]] = {}
    for check in faults:
        detail = check.detail or Detail()
        by_finding.setdefault(check.finding, []).append(
            f"{check.id}: expected {detail.expected}; but {detail.actual}"
        )
    lines = []
    for finding, seen in by_finding.items():
        lines += [f"{finding}: {line}" for line in seen[:_MOST_CHECKS]]
        lines += [f"{finding}: and {len(seen) - _MOST_CHECKS} more"] * (len(seen) > _MOST_CHECKS)
    return "\n".join(map(one_line, lines))


class Collector:
    """In the controlling process: writes each result down as it comes, and stops at what cannot be judged."""

    def __init__(self, folder: Path, advance: Callable[[], object] = lambda: None) -> None:
        self.folder, self.advance, self.problem = folder, advance, ""
        self.session: pytest.Session | None = None

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self.session = session

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        carried = getattr(report, "cuconform", None)
        if carried is None and not (report.failed and report.nodeid.startswith("cuconform::")):
            return
        try:
            if not carried or RESULT not in carried:
                raise CannotJudge(
                    (carried or {}).get(PROBLEM) or f"{report.nodeid} went wrong:\n{report.longreprtext}"
                )
            store.append_cell(self.folder, carried[RESULT])
            self.advance()
        except CannotJudge as error:
            self.problem = self.problem or str(error)
            if self.session:
                self.session.shouldstop = self.problem
                if distributor := self.session.config.pluginmanager.get_plugin("dsession"):
                    distributor.shouldstop = self.problem

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.problem = self.problem or report.longreprtext

    def pytest_internalerror(self, excrepr: object) -> None:
        self.problem = self.problem or str(excrepr)
