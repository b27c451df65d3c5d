"""For each runtime function and real program: which entry point it reaches, and what the hook made of that."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.api.names import family_of, library_of
from cuconform.gate.failures import Sighting
from cuconform.gate.wording import title_of
from cuconform.render.quota import callers_of
from cuconform.render.subject import (
    EVIDENCE_NAMES,
    State,
    natural,
    state_of,
    worst_state,
)
from cuconform.results.model import NOT_REACHED, RANK, CellResult, Check, Example, Finding, Results, Verdict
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
_NO_ROUTES = ("", "quota", "room", "refusals", "answers", "process", "controls")  # of checks on a whole step
_SEEN = {
    Verdict.PASS: "yes",
    Verdict.UNCLAIMED: "no: it does not intercept this",
    Verdict.BYPASSED: "no: the hook was bypassed",
    Verdict.WRONG_ENTRY: "yes, but it called another entry point",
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
    """The toolkits and stream modes that have one answer. Each toolkit has a check on each driver that gave it."""

    function: str
    answer: Answer
    modes: tuple[str, ...]
    toolkits: dict[str, dict[str, Example]]


def _answer(entry: str, check: Check) -> Answer:
    has_died = check.verdict in (Verdict.CRASHED, Verdict.TIMED_OUT)
    reached = (check.detail and check.detail.reached) or (
        "" if has_died or check.verdict not in _SEEN else entry
    )
    return Answer(entry, reached, _SEEN.get(check.verdict, "not known"), state_of(check), check.finding)


def _worst_checks(cells: list[CellResult]) -> dict[tuple[str, ...], Sighting]:
    """By function, entry point, stream mode, toolkit and driver."""
    callers = defaultdict(set)
    for reach in recorded_reaches():
        if reach.entry and library_of(reach.function) == "runtime":
            callers[reach.case, reach.toolkit, reach.mode, reach.step, reach.entry].add(
                family_of(reach.function)
            )
    worst: dict[tuple[str, ...], Sighting] = {}
    for cell in cells:
        mode = mode_of(cell.variant)
        for check in cell.checks:
            for function in callers.get((cell.case, cell.toolkit, mode, check.step, check.subject), ()):
                old = worst.setdefault(
                    key := (function, check.subject, mode, cell.toolkit, cell.driver), Sighting(cell, check)
                )
                if _gravity(check) > _gravity(old.check):
                    worst[key] = Sighting(cell, check)
    return worst


def _gravity(check: Check) -> tuple[State, int]:
    return state_of(check), RANK[check.verdict]


def _rows(cells: list[CellResult]) -> Iterator[FunctionRow]:
    answers: dict[tuple[str, Answer], dict[str, dict[str, dict[str, Example]]]] = defaultdict(dict)
    for (function, entry, mode, toolkit, driver), (cell, check) in _worst_checks(cells).items():
        by_mode = answers[function, _answer(entry, check)]
        by_mode.setdefault(mode, {}).setdefault(toolkit, {})[driver] = Example(*cell.key, check.id)
    for (function, answer), by_mode in answers.items():
        alike = defaultdict(list)
        for mode in (mode for mode in MODES if mode in by_mode):
            alike[
                tuple((name, *sorted(by_mode[mode][name])) for name in sorted(by_mode[mode], key=natural))
            ].append(mode)
        for toolkits, modes in alike.items():
            yield FunctionRow(
                function, answer, tuple(modes), {name: by_mode[modes[0]][name] for name, *_ in toolkits}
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


def answers_for(family: str, results: Results) -> dict[Answer, list[str]]:
    """For a family of the driver or of NVML, each answer with its routes. A lookup that passes may have found nothing."""
    answers: dict[Answer, dict[str, None]] = defaultdict(dict)
    for check in results.checks:
        if family_of(check.subject) != family or check.verdict not in _SEEN or check.route in _NO_ROUTES:
            continue
        is_idle = check.detail and check.detail.cause == NOT_REACHED
        if (check.step or check.verdict != Verdict.PASS) and not is_idle:
            answers[_answer(check.subject, check)][check.route] = None
    return {
        answer: list(answers[answer]) for answer in sorted(answers, key=lambda a: (a.expected, a.finding))
    }


class ProgramRow(NamedTuple):
    """`cell` is on one of its `drivers`. The hook has `seen` so many entry points, of the `called`."""

    cell: CellResult
    state: State
    evidence: str
    drivers: list[str]
    seen: int
    called: int
    findings: list[Finding]


def _program_row(cell: CellResult, results: Results) -> ProgramRow:
    called = {check.subject for check in cell.checks if check.subject in catalogue().entries}
    seen = called & {c.subject for c in cell.checks if _SEEN.get(c.verdict, "").startswith("yes")}
    met = {check.finding for check in cell.checks if check.detail}
    findings = [finding for finding in results.findings if finding.id in met]
    state = worst_state([cell])
    evidence = EVIDENCE_NAMES[cell.evidence] * (state != State.UNSUPPORTED)
    return ProgramRow(cell, state, evidence, [cell.driver], len(seen), len(called), findings)


def programs_of(results: Results) -> list[ProgramRow]:
    """A row for each program's drivers that have one result, the worst first."""
    rows: dict[tuple[object, ...], ProgramRow] = {}
    for cell in sorted(
        (cell for cell in results.cells if cell.program), key=lambda cell: natural(cell.driver)
    ):
        row = _program_row(cell, results)
        key = (
            cell.program,
            row.state,
            row.evidence,
            row.seen,
            row.called,
            *(finding.id for finding in row.findings),
        )
        if rows.setdefault(key, row) is not row:
            rows[key].drivers.append(cell.driver)
    return sorted(rows.values(), key=lambda row: (row.cell.program, -row.state))


def search_words(results: Results) -> dict[str, str]:
    """By finding, all that finds it. The page's own labels do not."""
    topics = {case: topic for topic, (cases, _) in TOPICS.items() for case in cases}
    words: dict[str, set[str]] = {
        finding.id: {
            catalogue().entry(name).capability for name in finding.entries if name in catalogue().entries
        }
        | {finding.id, title_of(finding), *finding.entries, *finding.functions, *finding.affects}
        | {*(where.function for where in finding.where), *callers_of(set(map(family_of, finding.entries)))}
        for finding in results.findings
    }
    for cell in results.cells:
        for name in {check.finding for check in cell.checks if check.detail} & words.keys():
            words[name] |= {cell.case, cell.program, topics.get(cell.case, "")}
    return {name: " ".join(sorted(found)) for name, found in words.items()}
