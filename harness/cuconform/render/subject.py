"""What a report is about, and the judgements that every format words alike."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from cuconform.gate.changes import Gate
from cuconform.gate.failures import why_unfinished
from cuconform.gate.wording import counted, listed
from cuconform.render.extent import extent_of
from cuconform.render.scope import scope_of
from cuconform.results.model import FAILURES, CellResult, Check, Evidence, Finding, Results, Verdict

EVIDENCE_NAMES: dict[Evidence, str] = {"gpu": "GPU", "standin": "Stand-in", "replay": "Replay"}
_EVIDENCE_MEANINGS: dict[Evidence, str] = {
    "gpu": "Real programs on a real driver and device.",
    "standin": "Driver-API probes on a model of the driver. No device code runs.",
    "replay": "A real runtime's recorded calls, played on that model.",
}


class State(IntEnum):
    """What a glance should say of some checks: the highest of theirs."""

    UNSUPPORTED = 0
    UNCLAIMED = 1
    PASS = 2
    UNDECIDED = 3
    WARNING = 4
    ERROR = 5

    @property
    def word(self) -> str:
        return self.name.lower()

    @property
    def sign(self) -> str:
        return "\N{EN DASH}\N{MIDDLE DOT}\N{CHECK MARK}?!\N{MULTIPLICATION X}"[self]


_STATES = {
    Verdict.UNSUPPORTED: State.UNSUPPORTED,
    Verdict.UNCLAIMED: State.UNCLAIMED,
    Verdict.PASS: State.PASS,
    Verdict.INCONCLUSIVE: State.UNDECIDED,
    Verdict.BROKEN: State.UNDECIDED,
} | dict.fromkeys(FAILURES, State.WARNING)


def state_of(check: Check) -> State:
    if check.detail and check.detail.severity == "error":
        return State.ERROR
    if check.detail and check.detail.severity and check.verdict == Verdict.UNCLAIMED:
        return State.WARNING
    return _STATES[check.verdict]


def worst_state(cells: Iterable[CellResult]) -> State:
    return max((state_of(check) for cell in cells for check in cell.checks), default=State.UNSUPPORTED)


def natural(name: str) -> list[tuple[str, int, str]]:
    """A sort key that puts 12.9 before 12.10."""
    parts = re.findall(r"([^0-9]*)([0-9]*)", name)
    return [(text, len(digits), digits) for text, digits in parts]


class Conclusion(NamedTuple):
    """`words` follow the hook's name, and `scope` says what the run was narrowed to. `caveat` says why the run
    proves less than it seems to, and `extent` what was and was not tested."""

    state: State
    words: str
    tally: str
    caveat: str
    extent: str
    scope: str

    @property
    def verdict(self) -> str:
        return f"{self.words} {self.scope}".rstrip()


def conclusion_of(results: Results) -> Conclusion:
    errors = sum(finding.severity == "error" for finding in results.findings)
    tally = f"{counted(errors, 'error')}, {counted(len(results.findings) - errors, 'warning')}"
    caveat = why_unfinished(results) or results.undecided
    state = State.ERROR if errors else State.UNDECIDED if caveat else State.PASS
    words = "does not conform" if errors else "could not be judged" if caveat else "conforms"
    if state == State.PASS and results.run.finding:
        is_there = any(finding.id == results.run.finding for finding in results.findings)
        words = "still has the warning" if is_there else "does not have the finding"
    return Conclusion(state, words, tally, caveat, extent_of(results), scope_of(results))


class Ground(NamedTuple):
    """How much of one kind of evidence there is. A cell that could not run is no evidence."""

    evidence: Evidence
    name: str
    meaning: str
    cells: int
    drivers: str


def cells_that_ran(results: Results) -> list[CellResult]:
    return [
        cell for cell in results.cells if any(check.verdict != Verdict.UNSUPPORTED for check in cell.checks)
    ]


def grounds_of(results: Results) -> list[Ground]:
    ran = cells_that_ran(results)
    grounds = []
    for evidence, name in EVIDENCE_NAMES.items():
        drivers = sorted((cell.driver for cell in ran if cell.evidence == evidence), key=natural)
        grounds.append(Ground(evidence, name, _EVIDENCE_MEANINGS[evidence], len(drivers), listed(drivers, 8)))
    return grounds


@dataclass(frozen=True)
class Subject:
    """The last run is shown in full, and `gate` is about that one. Any others are compared with it."""

    runs: list[tuple[Path, Results]]
    gate: Gate | None = None

    @property
    def results(self) -> Results:
        return self.runs[-1][1]

    def standing(self, finding: Finding) -> str:
        """What the baseline makes of a finding; empty with no baseline."""
        if self.gate is None:
            return ""
        name = self.gate.known_as(finding)
        failing = (change.kind.label for change in self.gate.failures if change.finding == name)
        return next(failing, "known" if name in self.gate.known else "new")

    def is_known(self, finding: Finding) -> bool:
        """Whether the baseline has it, and it has not got worse."""
        return self.standing(finding) in ("known", "stale", "fixed")

    @property
    def findings(self) -> list[Finding]:
        """In the order to fix them: what got worse first."""
        return sorted(
            self.results.findings, key=lambda f: self.standing(f) in ("", "known", "new", "stale", "fixed")
        )
