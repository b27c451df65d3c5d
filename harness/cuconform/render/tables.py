"""A run's cells and facts, arranged in rows and columns."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from cuconform.render.subject import (
    EVIDENCE_NAMES,
    Conclusion,
    State,
    conclusion_of,
    grounds_of,
    natural,
    state_of,
    worst_state,
)
from cuconform.results.model import CellResult, Example, Fact, Finding, Results, Verdict


class Column(NamedTuple):
    driver: str
    note: str
    is_gpu: bool


class Mark(NamedTuple):
    cell: CellResult
    state: State


class Row(NamedTuple):
    """`marks` has a list for each column, with a place for each of the row's variants."""

    toolkit: str
    variants: list[str]
    marks: list[list[Mark | None]]


class CaseRows(NamedTuple):
    case: str
    requirement: str
    evidence: list[str]
    rows: list[Row]


def columns_of(cells: Iterable[CellResult]) -> list[Column]:
    columns = {cell.driver: Column(cell.driver, cell.driver_note, cell.evidence == "gpu") for cell in cells}
    return sorted(columns.values(), key=lambda column: (column.is_gpu, natural(column.driver)))


def matrix_of(results: Results) -> list[CaseRows]:
    drivers = [column.driver for column in columns_of(results.cells)]
    cases: dict[str, list[CellResult]] = defaultdict(list)
    for cell in results.cells:
        cases[cell.case].append(cell)
    matrix = []
    for case, cells in sorted(cases.items()):
        marks = {(cell.toolkit, cell.driver, cell.variant): Mark(cell, worst_state([cell])) for cell in cells}
        rows = []
        for toolkit in sorted({cell.toolkit for cell in cells}, key=natural):
            variants = sorted({cell.variant for cell in cells if cell.toolkit == toolkit})
            rows.append(
                Row(toolkit, variants, [[marks.get((toolkit, d, v)) for v in variants] for d in drivers])
            )
        evidence = [
            name for kind, name in EVIDENCE_NAMES.items() if any(cell.evidence == kind for cell in cells)
        ]
        matrix.append(CaseRows(case, cells[0].requirement, evidence, rows))
    return matrix


class QuotaAnswer(NamedTuple):
    """What became of a request over the limit, and the check that judged it."""

    words: str
    state: State
    example: Example


def _escapes(results: Results) -> dict[tuple[str, str], QuotaAnswer]:
    """By driver and entry point, a check in which requests that each fit got past the limit together."""
    harmful = {finding.id for finding in results.findings if finding.harm == "escape"}
    found: dict[tuple[str, str], QuotaAnswer] = {}
    for cell in (cell for cell in results.cells if cell.suite in ("quota", "sharing")):
        words = f"refused, but {'processes together escape' if cell.suite == 'sharing' else 'a sum escapes'}"
        for check in cell.checks:
            if (
                check.detail
                and check.finding in harmful
                and not any(fact.kind == "quota" for fact in cell.facts)
            ):
                answer = QuotaAnswer(words, state_of(check), Example(*cell.key, check.id))
                found.setdefault((cell.driver, "".join(check.detail.entries[:1])), answer)
    return found


def _quota_answer(cell: CellResult, fact: Fact, escapes: dict[tuple[str, str], QuotaAnswer]) -> QuotaAnswer:
    words = f"refused ({fact.value})" if fact.value else "granted"
    check = next((c for c in cell.checks if c.step == fact.subject and c.route == "quota"), None)
    if check is None:
        return QuotaAnswer(words, State.UNDECIDED, Example(*cell.key, ""))
    held = check.detail.entries if check.detail and check.verdict == Verdict.PASS else ()
    answer = QuotaAnswer(words, state_of(check), Example(*cell.key, check.id))
    return escapes.get((cell.driver, held[0]), answer) if held else answer


def quota_of(results: Results) -> dict[str, dict[str, list[QuotaAnswer]]]:
    """By allocation path and driver, each different answer once."""
    table: dict[str, dict[str, list[QuotaAnswer]]] = {}
    escapes = _escapes(results)
    for cell in results.cells:
        for fact in (fact for fact in cell.facts if fact.kind == "quota"):
            answers = table.setdefault(fact.subject, {}).setdefault(cell.driver, [])
            answer = _quota_answer(cell, fact, escapes)
            if all(other[:2] != answer[:2] for other in answers):
                answers.append(answer)
    return table


class BlindSpot(NamedTuple):
    """`size` is the most bytes that any cell saw; `cells` are those that saw it."""

    case: str
    step: str
    what: str
    size: int
    cells: list[CellResult]

    @property
    def evidence(self) -> str:
        return ", ".join(
            name for kind, name in EVIDENCE_NAMES.items() if any(c.evidence == kind for c in self.cells)
        )


def blind_spots_of(results: Results) -> list[BlindSpot]:
    seen: dict[tuple[str, str, str], list[tuple[CellResult, int]]] = defaultdict(list)
    for cell in results.cells:
        for fact in cell.facts:
            if fact.kind == "blind-spot":
                seen[cell.case, fact.subject, fact.text].append((cell, fact.value))
    spots = [
        BlindSpot(*key, max(size for _, size in found), [cell for cell, _ in found])
        for key, found in seen.items()
    ]
    return sorted(spots, key=lambda spot: (-spot.size, spot.case, spot.step))


class Compared(NamedTuple):
    folder: Path
    results: Results
    conclusion: Conclusion
    evidence: str


class Comparison(NamedTuple):
    """Each row has a place for each run: its finding of that id, or its state in that case."""

    runs: list[Compared]
    findings: list[tuple[Finding, list[Finding | None]]]
    cases: list[tuple[str, list[State | None]]]


def compare(runs: list[tuple[Path, Results]]) -> Comparison:
    heads = [
        Compared(
            folder, results, conclusion_of(results), ", ".join(g.name for g in grounds_of(results) if g.cells)
        )
        for folder, results in runs
    ]
    by_id = [{finding.id: finding for finding in results.findings} for _, results in runs]
    latest = {name: finding for found in by_id for name, finding in found.items()}
    findings = [(finding, [found.get(name) for found in by_id]) for name, finding in latest.items()]
    findings.sort(key=lambda row: (all(row[1]), row[0].severity, row[0].id))
    cases = []
    for case in sorted({cell.case for _, results in runs for cell in results.cells}):
        each = ([cell for cell in results.cells if cell.case == case] for _, results in runs)
        cases.append((case, [worst_state(cells) if cells else None for cells in each]))
    return Comparison(heads, findings, cases)
