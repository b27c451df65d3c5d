"""How a run differs from its baseline. Every reason for which the gate fails is in this file."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from enum import Enum
from typing import NamedTuple

from cuconform.gate.baseline import Baseline, Known, Scope, scope_of
from cuconform.gate.coverage import Place, cells_of, place_of
from cuconform.gate.failures import Sighting, grouped, why_empty, why_unfinished
from cuconform.gate.naming import known_as
from cuconform.gate.wording import counted, listed
from cuconform.inputs.yamlfile import suggest
from cuconform.results.model import NOT_REACHED, CellResult, Check, Example, Finding, Results, Verdict

_EXAMPLES = 3


class Kind(Enum):
    """A label, and whether it fails the gate; in the order in which changes are shown."""

    UNFINISHED = ("unfinished", True)
    EMPTY = ("empty", True)
    UNDECIDED = ("undecided", True)
    REGRESSION = ("regression", True)
    SPREAD = ("spread", True)
    FLAKY = ("flaky", True)
    LOST = ("lost coverage", True)
    BUDGET = ("budget", True)
    NEW_ERROR = ("new error", True)
    EXPIRED = ("expired", True)
    STALE = ("stale", True)
    FIXED = ("fixed", False)
    NEW_WARNING = ("new warning", False)
    NEW = ("new", False)

    def __init__(self, label: str, fails: bool) -> None:
        self.label, self.fails = label, fails


class Change(NamedTuple):
    """`finding` is the id of the finding concerned, whether or not the run still has it."""

    kind: Kind
    message: str
    finding: str = ""
    examples: tuple[Example, ...] = ()


@dataclass(frozen=True)
class Gate:
    """`known` holds the baseline's entries by id, and `names` the id there of each finding that goes by another."""

    changes: list[Change]
    known: dict[str, Known]
    names: dict[str, str] = field(default_factory=dict)

    def known_as(self, finding: Finding) -> str:
        return self.names.get(finding.id, finding.id)

    @property
    def failures(self) -> list[Change]:
        return [change for change in self.changes if change.kind.fails]


def hold(results: Results, baseline: Baseline, today: date) -> Gate:
    comparison = _Comparison(results, baseline)
    changes = [
        *comparison.wholeness(),
        *comparison.findings(today),
        *comparison.coverage(),
        *comparison.budgets(),
    ]
    if any(change.kind == Kind.REGRESSION for change in changes):
        # A finding also shrinks when its checks turn into a worse one's, and that is no fix to accept.
        present = comparison.groups.keys()
        changes = [c for c in changes if c.kind not in (Kind.FIXED, Kind.STALE) or c.finding not in present]
    return Gate(
        sorted(changes, key=lambda change: list(Kind).index(change.kind)), comparison.known, comparison.names
    )


def _examples(seen: list[Sighting]) -> tuple[Example, ...]:
    return tuple(sighting.example for sighting in seen[:_EXAMPLES])


def _beyond(scope: Scope, other: Scope, sides: Scope | None = None) -> str:
    """In words, what one scope has and the other lacks; with `sides`, only where that says anything."""
    extra = ([name for name in ours if name not in theirs] for ours, theirs in zip(scope, other, strict=True))
    parts = zip(Scope._fields, extra, sides or scope, strict=True)
    return "; ".join(f"{side} {listed(names)}" for side, names, is_stated in parts if names and is_stated)


class _Comparison:
    def __init__(self, results: Results, baseline: Baseline) -> None:
        self.results, self.baseline = results, baseline
        self.known = {known.id: known for known in baseline.known}
        self.covered = cells_of(baseline.covered)
        self.cells = {place_of(cell): cell for cell in results.cells}
        # Another release may have added checks to old cells, so only a check that passed can have regressed.
        self.is_same_release = baseline.release in ("", results.run.version)
        self.names = {f.id: known_as(f.id, self.known, not self.is_same_release) for f in results.findings}
        self.groups = grouped(results, self.names.__getitem__)

    def _passed_before(self, seen: list[Sighting]) -> list[Sighting]:
        return [s for s in self._in_old_cells(seen) if s.check.key in self.covered[place_of(s.cell)].passed]

    def _in_old_cells(self, seen: list[Sighting]) -> list[Sighting]:
        return [sighting for sighting in seen if place_of(sighting.cell) in self.covered]

    def wholeness(self) -> Iterator[Change]:
        if reason := why_unfinished(self.results):
            yield Change(Kind.UNFINISHED, f"{reason}; `cuconform run --resume` finishes it")
        elif reason := why_empty(self.results):
            yield Change(Kind.EMPTY, reason)
        elif self.results.status == 2:
            yield Change(Kind.UNDECIDED, self.results.undecided)

    def findings(self, today: date) -> Iterator[Change]:
        for finding, seen in self.groups.values():
            known = self.known.get(finding.id)
            if finding.flaky:
                flaky = [s for s in seen if s.check.detail and s.check.detail.attempts]
                message = f"{counted(len(flaky), 'check')} changed verdict from one try to the next"
                yield Change(Kind.FLAKY, message, finding.id, _examples(flaky))
            if known is None:
                yield self._unknown(finding, seen)
                continue
            if known.severity == "warning" and finding.severity == "error":
                errors = [s for s in seen if s.check.detail and s.check.detail.severity == "error"]
                is_worse = self.is_same_release and self._in_old_cells(errors)
                kind = Kind.REGRESSION if is_worse else Kind.NEW_ERROR
                yield Change(kind, f"{finding.summary} (known as a warning)", finding.id, _examples(errors))
            yield from self._still_there(known, seen)
            if known.expires and known.expires < today:
                yield Change(Kind.EXPIRED, f"its waiver ended on {known.expires}", known.id)
        for known in self.baseline.known:
            if known.id not in self.groups:
                yield from self._gone(known)

    def _unknown(self, finding: Finding, seen: list[Sighting]) -> Change:
        is_error, old = finding.severity == "error", self._in_old_cells(seen)
        if regressed := self._passed_before(seen):
            message = f"{finding.summary} ({counted(len(regressed), 'check')} passed before)"
            return Change(Kind.REGRESSION, message, finding.id, _examples(regressed))
        if is_error and old and self.is_same_release:
            return Change(Kind.REGRESSION, finding.summary, finding.id, _examples(old))
        note = "" if old else " (only in cells that the baseline does not have)"
        return Change(
            Kind.NEW_ERROR if is_error else Kind.NEW_WARNING,
            finding.summary + note,
            finding.id,
            _examples(seen),
        )

    def _still_there(self, known: Known, seen: list[Sighting]) -> Iterator[Change]:
        old, regressed = self._in_old_cells(seen), self._passed_before(seen)
        scope = scope_of(old)
        wider = _beyond(scope, known.scope, known.scope if known.checks is None else None)
        if not wider and known.checks is not None and len(old) > known.checks:
            wider = f"{counted(len(old), 'check')}, from {known.checks:,}"
        if regressed:
            message = f"now fails {counted(len(regressed), 'check')} that passed"
            message += f"; it reaches {wider}" if wider else ""
            yield Change(Kind.SPREAD, message, known.id, _examples(regressed))
        elif wider:
            yield Change(Kind.SPREAD if self.is_same_release else Kind.NEW, f"now reaches {wider}", known.id)
        elif len(old) < (known.checks or 0) and self._was_tested(known):
            gone = _beyond(known.scope, scope)
            message = f"in part: down from {known.checks:,} to {counted(len(old), 'check')}"
            yield Change(Kind.FIXED, message + (f"; no longer {gone}" if gone else ""), known.id)
            if self.is_same_release:
                yield Change(
                    Kind.STALE, "its entry allows more than the run has; --update narrows it", known.id
                )
        if fresh := [s for s in seen if place_of(s.cell) not in self.covered]:
            message = f"also shows in new cells: {listed(s.cell.id for s in fresh)}"
            yield Change(Kind.NEW, message, known.id, _examples(fresh))

    def _gone(self, known: Known) -> Iterator[Change]:
        if self._was_tested(known):
            yield Change(Kind.FIXED, known.summary or "the run does not have it", known.id)
            yield Change(Kind.STALE, "the baseline still lists it; --update removes it", known.id)
        else:
            yield Change(Kind.STALE, "not found, but some of the cells that had it were not judged", known.id)

    def _was_tested(self, known: Known) -> bool:
        """Whether every cell that could have shown this finding was run and judged."""
        for place, covered in self.covered.items():
            if place.case in known.scope.cases and place.driver in known.scope.drivers:
                cell = self.cells.get(place)
                if cell is None or (covered.passed and why_empty(Results(self.results.run, [cell], []))):
                    return False
        return True

    def coverage(self) -> Iterator[Change]:
        yield from self._lost_cells()
        yield from self._lost_passes()
        cases = {place.case for place in self.covered}
        fresh = [place for place in self.cells if place not in self.covered]
        if names := sorted({place.case for place in fresh} - cases):
            yield Change(Kind.NEW, f"{counted(len(names), 'new case')}: {listed(names)}")
        if names := [str(place) for place in fresh if place.case in cases]:
            yield Change(Kind.NEW, f"{counted(len(names), 'new cell')}: {listed(names)}")
        gained = sum(
            check.verdict == Verdict.PASS and check.key not in self.covered[place].passed
            for place, cell in self.cells.items()
            if place in self.covered
            for check in cell.checks
        )
        if gained:
            yield Change(
                Kind.NEW,
                f"{counted(gained, 'check')} newly passed; --update adds them",
            )

    def _lost_cells(self) -> Iterator[Change]:
        lost: dict[str, list[Place]] = defaultdict(list)
        off_gpu = {place[:2]: cell.evidence for place, cell in self.cells.items() if cell.evidence != "gpu"}
        for place, covered in self.covered.items():
            cell = self.cells.get(place)
            instead = cell.evidence if cell else off_gpu.get(place[:2], "gpu")
            if covered.evidence == "gpu" and instead != "gpu":
                lost[
                    f"ran on a GPU, and now only {'by replay' if instead == 'replay' else 'on the stand-in'}"
                ].append(place)
            elif cell is None and not self.is_same_release and place.case not in self.results.run.cases:
                lost[f"did not run; release {self.results.run.version} does not ship the case"].append(place)
            elif cell is None:
                lost["did not run"].append(place)
        for what, places in lost.items():
            yield Change(Kind.LOST, f"{counted(len(places), 'cell')} {what}: {listed(map(str, places))}")

    def _lost_passes(self) -> Iterator[Change]:
        """A pass that became part of a finding is reported with that finding."""
        lost: dict[str, list[tuple[CellResult, str]]] = defaultdict(list)
        present = {finding.id for finding in self.results.findings}
        for place, cell in self.cells.items():
            if place not in self.covered:
                continue
            now = {check.key: check for check in cell.checks if check.verdict != Verdict.PASS}
            passing = {check.key for check in cell.checks if check.verdict == Verdict.PASS}
            for key in sorted(self.covered[place].passed - passing):
                check = now.get(key)
                if check is None or not (check.finding in present or self._was_idle(check)):
                    lost[check.verdict if check else "absent"].append((cell, " ".join(filter(None, key))))
        for verdict, checks in lost.items():
            message = f"{counted(len(checks), 'check')} passed before, now {verdict}"
            yield Change(
                Kind.LOST, message, "", tuple(Example(*cell.key, name) for cell, name in checks[:_EXAMPLES])
            )

    def _was_idle(self, check: Check) -> bool:
        """Older releases counted passes in cells that never reached the hook."""
        return not self.is_same_release and check.detail is not None and check.detail.cause == NOT_REACHED

    def budgets(self) -> Iterator[Change]:
        names = list(dict.fromkeys(measure.name for measure in self.results.bench))
        for name, budget in self.baseline.budgets.items():
            if name not in names:
                advice = suggest(name, names) if names else "`cuconform bench --into DIR` measures it"
                yield Change(Kind.BUDGET, f"{name!r} has a budget and was not measured; {advice}")
            for measure in self.results.bench:
                if measure.name == name and measure.low > budget:
                    spread = f"{measure.low:.2f} to {measure.high:.2f}, {measure.evidence}"
                    ratio = f"{measure.ratio:.2f} times the control's time ({spread})"
                    yield Change(Kind.BUDGET, f"{name} takes {ratio}, over its budget of {budget:g}")
