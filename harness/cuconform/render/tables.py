"""A run's cells and facts, arranged in rows and columns."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from cuconform.gate.failures import sightings
from cuconform.render.subject import (
    EVIDENCE_NAMES,
    Conclusion,
    State,
    cells_that_ran,
    conclusion_of,
    grounds_of,
    natural,
    worst_state,
)
from cuconform.results.model import CellResult, Finding, Results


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
    """Each row has a place for each run: its finding of that id, or its state in that case. Where a run lacks a
    finding, the place says whether it could have had it."""

    runs: list[Compared]
    findings: list[tuple[Finding, list[Finding | str]]]
    cases: list[tuple[str, list[State | None]]]


def differs(row: list[Finding | str]) -> bool:
    return len({each if isinstance(each, str) else (each.severity, each.checks) for each in row}) > 1


def compare(runs: list[tuple[Path, Results]]) -> Comparison:
    heads = [
        Compared(
            folder, results, conclusion_of(results), ", ".join(g.name for g in grounds_of(results) if g.cells)
        )
        for folder, results in runs
    ]
    by_id = [{finding.id: finding for finding in results.findings} for _, results in runs]
    latest = {name: finding for found in by_id for name, finding in found.items()}
    sighted = [sightings(results) for _, results in runs]
    ran = [{cell.id for cell in cells_that_ran(results)} for _, results in runs]

    def absence(name: str, run: int) -> str:
        cells = {sighting.cell.id for each in sighted for sighting in each.get(name, ())}
        return "not tested" if ran[run].isdisjoint(cells) else "not found"

    findings = [
        (finding, [found.get(name) or absence(name, run) for run, found in enumerate(by_id)])
        for name, finding in latest.items()
    ]
    findings.sort(
        key=lambda row: (not differs(row[1]), "not found" not in row[1], row[0].severity, row[0].id)
    )
    cases = []
    for case in sorted({cell.case for _, results in runs for cell in results.cells}):
        each = ([cell for cell in results.cells if cell.case == case] for _, results in runs)
        cases.append((case, [worst_state(cells) if cells else None for cells in each]))
    return Comparison(heads, findings, cases)
