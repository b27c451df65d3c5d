"""The first answer of every report: for each thing that a hook promises, whether it holds."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from cuconform.gate.wording import counted
from cuconform.judge import causes
from cuconform.render.subject import State
from cuconform.results.model import FAILURES, CellResult, Finding, Results, Verdict

INTERCEPTION, BEHAVIOUR, MEMORY, COMPUTE = (
    "Interception",
    "Unchanged behaviour",
    "Memory limit",
    "Compute limit",
)
_OF_MEMORY = (
    causes.QUOTA_ESCAPE, causes.OVER_LIMIT, causes.ROUNDING_UNCOUNTED, causes.WRONG_TOTAL, causes.WRONG_USAGE,
    causes.LIMIT_DROPPED, causes.REFUSAL_LEAKS, causes.REFUSAL_CODE, causes.OUT_OF_MEMORY,
)  # fmt: skip
_OF_COMPUTE = (causes.COMPUTE_ESCAPE, causes.STARVED)
_OF_PROGRAMS = {
    State.ERROR: "errors in {}",
    State.PASS: "no errors in {}",
    State.UNSUPPORTED: "{} did not run or did not call the hook",
}
_MOST_NAMED = 12


class Promise(NamedTuple):
    """`errors` break it. `untested` says why nothing is known."""

    name: str
    errors: list[Finding]
    untested: str = ""
    is_program: bool = False

    @property
    def state(self) -> State:
        return State.ERROR if self.errors else State.UNSUPPORTED if self.untested else State.PASS

    @property
    def words(self) -> str:
        if self.errors:
            return counted(len(self.errors), "error")
        return f"not tested: {self.untested}" if self.untested else "no errors"


def _promise_of(finding: Finding, suites: dict[tuple[str, str], str], has_memory_limit: bool) -> str:
    cause = causes.CAUSES.get(finding.id.split(".")[1] if "." in finding.id else "")
    if cause in _OF_MEMORY and has_memory_limit:
        return MEMORY
    if cause in _OF_COMPUTE or (not cause and suites.get(finding.examples[0][:2]) == "compute"):
        return COMPUTE
    return INTERCEPTION if finding.kind in (Verdict.BYPASSED, Verdict.WRONG_ENTRY) else BEHAVIOUR


def _has_decided(cell: CellResult) -> bool:
    return any(check.verdict == Verdict.PASS or check.verdict in FAILURES for check in cell.checks)


def _why_untested(results: Results, is_its: Callable[[CellResult], bool], otherwise: str) -> str:
    cells = list(filter(is_its, results.cells))
    if any(
        check.detail and check.detail.gap and not check.detail.accepted for c in cells for check in c.checks
    ):
        return "some of its checks could not be decided"
    return (
        ""
        if any(map(_has_decided, cells))
        else "its tests call nothing that the hook intercepts"
        if cells
        else otherwise
    )


def promises_of(results: Results) -> Iterator[Promise]:
    suites = {cell.key: cell.suite for cell in results.cells}
    stated = " ".join(results.run.promises)
    has_memory_limit = "memory_limit" in stated or "quota" in suites.values()
    errors = [finding for finding in results.findings if finding.severity == "error"]
    narrowed = "this run left it out"
    tests: dict[str, tuple[Callable[[CellResult], bool], str]] = {
        INTERCEPTION: (lambda cell: True, narrowed),
        BEHAVIOUR: (lambda cell: True, narrowed),
        MEMORY: (
            lambda cell: cell.suite in ("quota", "sharing"),
            "this run left out the `quota` and `sharing` suites"
            if has_memory_limit
            else "the manifest has no `memory_limit`",
        ),
        COMPUTE: (
            lambda cell: cell.suite == "compute",
            narrowed if "compute_limit" in stated else "the manifest has no `compute_limit`",
        ),
    }
    for name, (is_its, otherwise) in tests.items():
        own = [finding for finding in errors if _promise_of(finding, suites, has_memory_limit) == name]
        yield Promise(name, own, "" if own else _why_untested(results, is_its, otherwise))
    for program in sorted({cell.program for cell in results.cells} - {""}):
        cells = [cell for cell in results.cells if cell.program == program]
        own = [finding for finding in errors if program in finding.affects]
        yield Promise(
            program, own, "" if any(map(_has_decided, cells)) else "it did not run or reach the hook", True
        )


def programs_in_brief(promises: list[Promise]) -> str:
    """Empty if the run has none."""
    parts = []
    for state, words in _OF_PROGRAMS.items():
        names = [each.name for each in promises if each.is_program and each.state == state]
        is_many = len(names) > (2 if state == State.PASS else _MOST_NAMED)
        parts += [words.format(counted(len(names), "program") if is_many else ", ".join(names))] * bool(names)
    return "; ".join(parts)
