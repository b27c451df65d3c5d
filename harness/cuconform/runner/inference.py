"""Which cells need not run, since the same program on another profile gets the same answers from the hook and the driver."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from cuconform.api.names import library_of
from cuconform.build.driver import Driver
from cuconform.inputs.manifest import VARIANT
from cuconform.judge import causes
from cuconform.results.model import ALIKE, CellResult, Verdict
from cuconform.runner.plan import Cell
from cuconform.runner.programs import OWN_VERSION, needs_newer_driver
from cuconform.runner.session import blank_result

Key = tuple[str, str]  # of a cell's result
# These depend on which lookups the driver refuses, and a program looks up many functions that it never calls.
_OF_FAILED_LOOKUPS = {
    cause.name for cause in (causes.OFFERS_ABSENT, causes.OUT_OF_RANGE, causes.RESOLVER_STATUS)
}


def _key(cell: Cell) -> Key:
    return cell.id, cell.driver.name


def _is_candidate(cell: Cell, main: str) -> bool:
    is_other = not cell.driver.is_live and cell.driver.name != main and VARIANT not in cell.driver.name
    return is_other and cell.case.kind != "sweep" and cell.case.is_shipped


class Inference:
    """The `first` cells are the main profile's and the sweeps. They show which of the `later` ones must run."""

    def __init__(self, cells: Sequence[Cell], main: Driver | None) -> None:
        self.later = [cell for cell in cells if main and _is_candidate(cell, main.name)]
        self.first = [cell for cell in cells if not (main and _is_candidate(cell, main.name))]
        self.main = main

    def rounds(
        self, done: Callable[[], Sequence[CellResult]], add: Callable[[CellResult], None]
    ) -> Iterator[list[Cell]]:
        """Each list is to be run before the next is asked for. `add` gets the results that are inferred."""
        yield self.first
        if not (self.later and self.main):
            return
        answers = _Answers(done(), self.main.name)
        sources, copies, own = dict[Hashable, Key](), list[tuple[Cell, Key]](), list[Cell]()
        for cell in self.later:
            twin = answers.twin_of(cell)
            if twin is None or needs_newer_driver(cell) or not answers.conduct(cell.driver.name):
                own.append(cell)
                continue
            sources[answers.signature(twin, self.main)] = twin.key
            source = sources.setdefault(answers.signature(twin, cell.driver), _key(cell))
            own += [cell] * (source == _key(cell))
            copies += [(cell, source)] * (source != _key(cell))
        yield own
        wanted = {source for _, source in copies}
        usable = {result.key: result for result in done() if result.key in wanted and _can_be_copied(result)}
        for cell, source in copies:
            if source in usable:
                add(_inferred(cell, usable[source]))
        yield [cell for cell, source in copies if source not in usable]


def _has_run(result: CellResult) -> bool:
    return any(check.verdict != Verdict.UNSUPPORTED for check in result.checks)


def _can_be_copied(result: CellResult) -> bool:
    return _has_run(result) and not any(
        c.detail and c.detail.cause in _OF_FAILED_LOOKUPS for c in result.checks
    )


def _inferred(cell: Cell, source: CellResult) -> CellResult:
    facts = [fact for fact in source.facts if fact.kind not in ("blocks", "reached")]
    return replace(
        blank_result(cell),
        checks=list(source.checks),
        facts=facts,
        output=source.output,
        inferred_from=source.driver,
    )


class _Answers:
    """What the first cells have shown of each profile."""

    def __init__(self, results: Sequence[CellResult], main: str) -> None:
        self.twins = {(r.case, r.toolkit, r.variant): r for r in results if r.driver == main and _has_run(r)}
        self.sweeps: dict[str, list[CellResult]] = defaultdict(list)
        for result in (
            result for result in results if result.suite == "sweep" and result.case != "sweep.unusual"
        ):
            self.sweeps[result.driver].append(result)
        self._of_entries, self._failures = cache(self._of_entries_now), cache(self._failures_now)
        self.main, self._drivers = main, dict[str, Driver]()

    def twin_of(self, cell: Cell) -> CellResult | None:
        blank = (cell.variant.toolkit, cell.variant.label) if cell.variant else ("", cell.route)
        return self.twins.get((cell.case.id, *blank))

    def conduct(self, driver: str) -> str:
        """How the hook has differed there from the main profile. Empty unless all its sweeps have run."""
        sweeps = self.sweeps[driver]
        said = next((fact.text for sweep in sweeps for fact in sweep.facts if fact.kind == "driver"), "")
        return ALIKE if driver == self.main else said * any(sweep.case == "sweep.lookups" for sweep in sweeps)

    def _failures_now(self, driver: str) -> dict[str, set[tuple[str, str]]]:
        """By entry point, the findings of its sweeps."""
        found = defaultdict(set)
        for check in (check for sweep in self.sweeps[driver] for check in sweep.checks if check.finding):
            found[check.subject].add((check.route, check.finding))
        return found

    def _of_entries_now(self, driver: str, names: str) -> Hashable:
        exports, failures = self._drivers[driver].exports, self._failures(driver)
        return tuple(
            (name in exports(library_of(name)), frozenset(failures.get(name, ())))
            for name in names.split()
            if library_of(name) != "runtime"
        )

    def signature(self, twin: CellResult, driver: Driver) -> Hashable:
        """All by which this profile could change what the twin's program or the hook is told."""
        self._drivers[driver.name] = driver
        used = next((fact.text for fact in twin.facts if fact.kind == "reached"), "")
        # A newer driver may have what the twin had to leave out.
        has_gaps = any(check.verdict == Verdict.UNSUPPORTED for check in twin.checks)
        answers = self._of_entries(driver.name, used)
        return (
            twin.key,
            driver.profile.resolvers,
            self.conduct(driver.name),
            answers,
            (OWN_VERSION in used or (has_gaps and driver.name > twin.driver)) and driver.name,
        )
