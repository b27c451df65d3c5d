"""For each function that takes device memory: whether the memory limit holds, and who uses it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.api.names import family_of, library_of
from cuconform.judge import causes
from cuconform.render.subject import State, natural, worst_state
from cuconform.results.model import CellResult, Check, Example, Results, Verdict
from cuconform.trace.reach import recorded_reaches, recorded_uses

ESCAPED, HELD, UNTESTED = "escaped", "held", "not tested"
_ESCAPES = (causes.QUOTA_ESCAPE.name, causes.OVER_LIMIT.name)


class Answer(NamedTuple):
    word: str
    note: str
    state: State
    finding: str = ""


class Row(NamedTuple):
    """`answers` has the drivers that gave each, with a check, the worst first."""

    function: str
    answers: dict[Answer, dict[str, Example]]
    callers: list[str]
    programs: list[str]

    @property
    def worst(self) -> Answer:
        return next(iter(self.answers))


def _of_check(check: Check, codes: dict[str, int]) -> Answer | None:
    detail = check.detail
    if detail and detail.severity == "error" and detail.cause in _ESCAPES:
        note = (
            "it is not counted" if detail.cause == causes.QUOTA_ESCAPE.name else "allocations add up to more"
        )
        return Answer(ESCAPED, note, State.ERROR, check.finding)
    if check.route != "quota" or check.step not in codes:
        return None
    if not (code := codes[check.step]):
        is_undecided = check.verdict == Verdict.PASS
        return (
            None
            if is_undecided
            else Answer(ESCAPED, "a request over the limit is granted", State.ERROR, check.finding)
        )
    if check.verdict != Verdict.PASS:
        return Answer(HELD, f"but the refusal has the code {code}, not 2", State.WARNING, check.finding)
    return Answer(HELD, "", State.PASS)


def _answers(cells: list[CellResult]) -> Iterator[tuple[str, CellResult, Check, Answer]]:
    """Each with the family of the function that it is about."""
    for cell in cells:
        codes = {fact.subject: fact.value for fact in cell.facts if fact.kind == "quota"}
        for check in cell.checks:
            if check.detail and check.detail.entries and (answer := _of_check(check, codes)):
                entry = catalogue().entry(check.detail.entries[0])
                if entry.meaning.size or entry.meaning.commits:
                    yield entry.family, cell, check, answer


def quota_of(results: Results) -> list[Row]:
    """Empty if the limit was not tested.

    A function has held on a driver only if `quota.sum` ran there, and so did each case in which it escaped elsewhere.
    """
    cells = [cell for cell in results.cells if cell.suite in ("quota", "sharing")]
    if not cells:
        return []
    ran = {(cell.case, cell.driver) for cell in cells if worst_state([cell]) != State.UNSUPPORTED}
    answers = list(_answers(cells))
    needed: dict[str, set[str]] = defaultdict(lambda: {"quota.sum"})
    for family, cell, _, answer in answers:
        if answer.word == ESCAPED:
            needed[family].add(cell.case)
    found: dict[str, dict[str, tuple[Answer, Example]]] = defaultdict(dict)
    for family, cell, check, answer in answers:
        missing = sorted(case for case in needed[family] if (case, cell.driver) not in ran)
        if answer.state == State.PASS and missing:
            note = f"one large request is refused, but {', '.join(missing)} did not run here"
            answer = Answer(UNTESTED, note, State.UNSUPPORTED)
        old = found[family].get(cell.driver)
        if old is None or answer.state > old[0].state:
            found[family][cell.driver] = answer, Example(*cell.key, check.id)
    takers = {
        entry.family for entry in catalogue().entries.values()
        if entry.library == "driver" and entry.capability == "allocate" and entry.meaning.size
    }  # fmt: skip
    rows = [_row(family, found[family]) for family in sorted(takers | found.keys())]
    return sorted(rows, key=lambda row: -row.worst.state)


def _row(family: str, by_driver: dict[str, tuple[Answer, Example]]) -> Row:
    answers: dict[Answer, dict[str, Example]] = {}
    for driver in sorted(by_driver, key=lambda name: (-by_driver[name][0].state, natural(name))):
        answer, example = by_driver[driver]
        answers.setdefault(answer, {})[driver] = example
    programs = {use.program for use in recorded_uses() if use.counts and family_of(use.entry) == family}
    return Row(
        family,
        answers or {Answer(UNTESTED, "", State.UNSUPPORTED): {}},
        callers_of({family}),
        sorted(programs),
    )


@cache
def _calls() -> set[tuple[str, str]]:
    return {
        (family_of(r.function), family_of(r.entry))
        for r in recorded_reaches()
        if library_of(r.function) == "runtime"
    }


def callers_of(families: set[str]) -> list[str]:
    """The runtime's functions that call these of the driver's."""
    return sorted({function for function, family in _calls() if family in families})
