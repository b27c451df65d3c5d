"""What a baseline holds, and how a run becomes one."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date

from cuconform.gate.coverage import Block, Box, Faults, Names, Spot, blocks_of, boxes_of, families_of, spot_of
from cuconform.gate.naming import known_as, lasting_id
from cuconform.gate.wording import title_of
from cuconform.results.model import CellResult, Check, Results, Verdict

WARNING, UNDECIDED = "warning", "undecided"  # in place of a fault


@dataclass(frozen=True)
class Known:
    """`reason`, `link` and `expires` are people's, and they may set `flaky`. With no `seen`, it was typed or is from
    format 1, and stands for any check that did not pass before."""

    id: str
    summary: str = ""
    reason: str = ""
    link: str = ""
    expires: date | None = None
    flaky: bool = False
    severity: str = ""
    seen: tuple[Box, ...] = ()
    cases: Names = ()  # of format 1


@dataclass(frozen=True)
class Baseline:
    """`release` is that of cuconform. `budgets` holds the highest ratio allowed for a measure of `bench`.
    Format 1 has its `passes` in place of `undecided`."""

    release: str = ""
    hook: str = ""
    known: list[Known] = field(default_factory=list)
    budgets: dict[str, float] = field(default_factory=dict)
    covered: list[Block] = field(default_factory=list)
    families: Names = ()
    undecided: tuple[Box, ...] = ()
    passes: frozenset[Spot] | None = None


def _behind(cell: CellResult, check: Check) -> str:
    """The error that kept a check from being decided, as far as the cell shows it."""
    errors = [other for other in cell.checks if other.detail and other.detail.severity == "error"]
    near = (
        e for e in errors if (e.subject == check.subject if cell.suite == "sweep" else e.step == check.step)
    )
    is_a_gap = bool(check.detail and check.detail.gap)
    return next((error.finding for error in (*near, *errors[:is_a_gap])), "")


def exceptions(results: Results, name_of: Callable[[str], str]) -> dict[str, Faults]:
    """By finding, what is wrong in each check. Under no name are those that are undecided for a reason of their own."""
    found: dict[str, Faults] = defaultdict(lambda: defaultdict(set))
    for cell in results.cells:
        for check in cell.checks:
            if check.finding:
                faults = check.faults if check.detail and check.detail.severity == "error" else (WARNING,)
                found[name_of(check.finding)][spot_of(cell, check)].update(faults)
            elif check.verdict in (Verdict.UNSUPPORTED, Verdict.INCONCLUSIVE):
                error = _behind(cell, check)
                found[error and name_of(error)][spot_of(cell, check)].add(UNDECIDED if error else "")
    return found


def updated(old: Baseline, results: Results) -> Baseline:
    """The baseline that this run passes, with what people wrote in the old one. A flaky finding stays though the run
    lacks it."""
    earlier = {known.id: known for known in old.known}
    is_older, found = old.release not in ("", results.run.version), exceptions(results, lasting_id)
    known: dict[str, Known] = {}
    for finding in results.findings:
        name = lasting_id(finding.id)
        was = known.get(name) or replace(
            earlier.get(known_as(name, earlier, is_older), Known("")),
            id=name, summary=title_of(finding), severity=finding.severity, seen=boxes_of(found[name]), cases=(),
        )  # fmt: skip
        known[name] = replace(was, flaky=was.flaky or finding.flaky)
    known = {name: each for name, each in earlier.items() if each.flaky} | known
    return Baseline(
        results.run.version, results.run.hook, sorted(known.values(), key=lambda each: (each.severity, each.id)),
        old.budgets, blocks_of(results), families_of(results), boxes_of(found[""]),
    )  # fmt: skip
