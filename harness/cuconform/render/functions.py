"""For each runtime function and real program: which entry point it reaches, and what the hook made of that."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.api.names import family_of
from cuconform.gate.failures import Sighting
from cuconform.render.subject import (
    EVIDENCE_NAMES,
    State,
    cells_that_ran,
    natural,
    state_of,
    worst_state,
)
from cuconform.results.model import RANK, CellResult, Check, Example, Finding, Results, Verdict
from cuconform.trace.reach import MODES, mode_of, recorded_reaches


class Topic(NamedTuple):
    cases: tuple[str, ...]
    functions: tuple[str, ...]


# What users ask about first.
TOPICS = {
    "Pitched memory": Topic(("memory.pitch",), ("cudaMallocPitch", "cudaMalloc3D", "cudaMemcpy2D")),
    "Symbol copies": Topic(("symbols.copies",), ("cudaMemcpyToSymbol", "cudaMemcpyFromSymbol")),
    "Texture objects": Topic(("textures.objects",), ("cudaCreateTextureObject", "cudaCreateSurfaceObject")),
    "Device-side new": Topic(("memory.device-new", "memory.device-heap"), ("cudaDeviceSetLimit",)),
}
OTHERS = "Other functions"
_SEEN = {
    Verdict.PASS: "yes",
    Verdict.UNCLAIMED: "no: it leaves this alone",
    Verdict.BYPASSED: "no: the call passed it by",
    Verdict.WRONG_ENTRY: "yes, but it led the call elsewhere",
    Verdict.DIVERGED: "yes, but behaviour changed",
    Verdict.CRASHED: "yes, and it crashed",
    Verdict.TIMED_OUT: "yes, and it hung",
}


class Answer(NamedTuple):
    expected: str
    reached: str
    seen: str
    state: State
    finding: str


class FunctionRow(NamedTuple):
    """The toolkits and stream modes that have one answer. Each toolkit has its worst check, on any driver."""

    function: str
    answer: Answer
    modes: tuple[str, ...]
    toolkits: dict[str, Example]


def _answer(entry: str, check: Check) -> Answer:
    has_died = check.verdict in (Verdict.CRASHED, Verdict.TIMED_OUT)
    reached = (check.detail and check.detail.reached) or (
        "" if has_died or check.verdict not in _SEEN else entry
    )
    return Answer(entry, reached, _SEEN.get(check.verdict, "not known"), state_of(check), check.finding)


def _worst_checks(cells: list[CellResult]) -> dict[tuple[str, str, str, str], Sighting]:
    """By function, entry point, stream mode and toolkit."""
    callers = defaultdict(set)
    for reach in recorded_reaches():
        if reach.entry and reach.function.startswith("cuda"):
            callers[reach.case, reach.toolkit, reach.mode, reach.step, reach.entry].add(
                family_of(reach.function)
            )
    worst: dict[tuple[str, str, str, str], Sighting] = {}
    for cell in cells:
        mode = mode_of(cell.variant)
        for check in cell.checks:
            for function in callers.get((cell.case, cell.toolkit, mode, check.step, check.subject), ()):
                old = worst.setdefault(
                    key := (function, check.subject, mode, cell.toolkit), Sighting(cell, check)
                )
                if _gravity(check) > _gravity(old.check):
                    worst[key] = Sighting(cell, check)
    return worst


def _gravity(check: Check) -> tuple[State, int]:
    return state_of(check), RANK[check.verdict]


def _rows(cells: list[CellResult]) -> Iterator[FunctionRow]:
    answers: dict[tuple[str, Answer], dict[str, dict[str, Example]]] = defaultdict(dict)
    for (function, entry, mode, toolkit), (cell, check) in _worst_checks(cells).items():
        by_mode = answers[function, _answer(entry, check)]
        by_mode.setdefault(mode, {})[toolkit] = Example(*cell.key, check.id)
    for (function, answer), by_mode in answers.items():
        alike = defaultdict(list)
        for mode in (mode for mode in MODES if mode in by_mode):
            alike[tuple(sorted(by_mode[mode], key=natural))].append(mode)
        for toolkits, modes in alike.items():
            yield FunctionRow(
                function, answer, tuple(modes), {name: by_mode[modes[0]][name] for name in toolkits}
            )


def functions_of(results: Results) -> dict[str, list[list[FunctionRow]]]:
    """By topic, each function's rows."""
    cells = [cell for cell in results.cells if cell.toolkit and not cell.program]
    rows = defaultdict(list)
    for row in sorted(
        _rows(cells) if cells else (), key=lambda r: (r.function, r.answer[:2], r.modes, r.answer)
    ):
        rows[row.function].append(row)
    table = {
        topic: [rows.pop(name) for name in names if name in rows] for topic, (_, names) in TOPICS.items()
    }
    return {topic: found for topic, found in (table | {OTHERS: list(rows.values())}).items() if found}


class ProgramRow(NamedTuple):
    """`cell` is its worst. `seen` counts the entry points that went through the hook, of the `called`."""

    cell: CellResult
    state: State
    evidence: str
    drivers: list[str]
    seen: int
    called: int
    findings: list[Finding]


def programs_of(results: Results) -> list[ProgramRow]:
    rows = []
    for program in sorted({cell.program for cell in results.cells} - {""}):
        cells = [cell for cell in results.cells if cell.program == program]
        ran = [cell for cell in cells_that_ran(results) if cell.program == program]
        checks = [check for cell in ran for check in cell.checks]
        called = {check.subject for check in checks if check.subject in catalogue().entries}
        seen = called & {c.subject for c in checks if _SEEN.get(c.verdict, "").startswith("yes")}
        met = {check.finding for check in checks}
        rows.append(
            ProgramRow(
                max(cells, key=lambda cell: worst_state([cell])),
                worst_state(cells),
                ", ".join(
                    name for kind, name in EVIDENCE_NAMES.items() if any(c.evidence == kind for c in ran)
                ),
                sorted({cell.driver for cell in ran}, key=natural),
                len(seen),
                len(called),
                [finding for finding in results.findings if finding.id in met],
            )
        )
    return rows


def search_words(results: Results) -> dict[str, str]:
    """By finding, what should find it though its text does not say so: its cases, topics, programs and capabilities."""
    topics = {case: topic for topic, (cases, _) in TOPICS.items() for case in cases}
    words: dict[str, set[str]] = {
        finding.id: {
            catalogue().entry(name).capability for name in finding.entries if name in catalogue().entries
        }
        for finding in results.findings
    }
    for cell in results.cells:
        for name in {check.finding for check in cell.checks if check.detail} & words.keys():
            words[name] |= {cell.case, cell.program, topics.get(cell.case, "")}
    return {name: " ".join(sorted(found)) for name, found in words.items()}
