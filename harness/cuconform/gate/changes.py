"""How a run differs from its baseline. Every reason for which the gate fails is in this file."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from enum import Enum
from itertools import islice
from typing import NamedTuple

from cuconform.api.names import family_of
from cuconform.gate.baseline import UNDECIDED, WARNING, Baseline, Known, exceptions, merged
from cuconform.gate.coverage import (
    VALUE,
    Faults,
    Place,
    Spot,
    cells_of,
    families_of,
    faults_in,
    is_searched,
    place_of,
    spot_of,
)
from cuconform.gate.failures import Sighting, grouped, why_empty, why_unfinished
from cuconform.gate.naming import known_as
from cuconform.gate.reach import Reach
from cuconform.gate.renamed import RETIRED_CASES
from cuconform.gate.wording import counted, listed, place_in_words
from cuconform.inputs.yamlfile import suggest
from cuconform.results.model import RANK, REFERENCE, Example, Finding, Results, Verdict, amount_in
from cuconform.results.stamps import changed_files

_EXAMPLES = 3
_LEEWAY = 8  # in MiB, or in percent of the GPU's time


class Kind(Enum):
    """A label, and whether it fails the gate; in the order in which changes are shown."""

    OTHER_HOOK = ("another hook", True)
    OUT_OF_DATE = ("out of date", True)
    UNFINISHED = ("unfinished", True)
    EMPTY = ("empty", True)
    UNDECIDED = ("undecided", True)
    REGRESSION = ("regression", True)
    SPREAD = ("spread", True)
    WORSE = ("worse", True)
    WEAKER = ("weaker manifest", True)
    LOST = ("lost coverage", True)
    BUDGET = ("budget", True)
    UNCOVERED = ("uncovered", True)
    NEW_ERROR = ("new error", True)
    EXPIRED = ("expired", True)
    STALE = ("stale", True)
    FIXED = ("fixed", True)
    IMPROVED = ("improved", False)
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
    """`known` holds the baseline's entries by id, and `names` the id there of each finding that goes by another.
    `heirs` has, for older entries, the finding that each is now part of."""

    changes: list[Change]
    known: dict[str, Known]
    names: dict[str, str] = field(default_factory=dict)
    baseline: str = ""  # its file
    heirs: dict[str, str] = field(default_factory=dict)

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
        *comparison.terms(),
        *comparison.coverage(),
        *comparison.budgets(),
    ]
    if any(change.kind == Kind.REGRESSION for change in changes):
        # A finding also shrinks when its checks turn into a worse one's, and that is no fix to accept.
        present = comparison.groups.keys()
        changes = [
            c for c in changes if c.kind not in (Kind.FIXED, Kind.IMPROVED) or c.finding not in present
        ]
    return Gate(
        sorted(changes, key=lambda change: list(Kind).index(change.kind)),
        comparison.known,
        comparison.names,
        heirs=comparison.heirs,
    )


def _examples(seen: list[Sighting]) -> tuple[Example, ...]:
    return tuple(sighting.example for sighting in seen[:_EXAMPLES])


def why_another_hook(results: Results, baseline: Baseline) -> str:
    """Builds of one hook may have different names, but the reference hook is nobody's."""
    names = (results.run.hook, baseline.hook)
    is_other = baseline.hook and names.count(REFERENCE) == 1
    return f"the run is of {names[0]}, and the baseline of {names[1]}" if is_other else ""


def _kinds(faults: frozenset[str]) -> frozenset[str]:
    return frozenset(fault for fault in faults if not fault.startswith(VALUE))


def _values(faults: Iterable[str]) -> list[str]:
    return sorted(fault.removeprefix(VALUE) for fault in faults if fault.startswith(VALUE))


def _is_worse(value: str, known: list[str]) -> bool:
    """An amount may vary a little. Any other value must stay as it was."""
    if (amount := amount_in(value)) is None:
        return value not in known
    return all(amount > (amount_in(old) or 0) * 5 / 4 + _LEEWAY for old in known)


def _beyond(new: Faults, old: Faults) -> str:
    """In words, what these checks have that those lack."""
    sides = {"cases": 0, "drivers": 2, "steps": 3, "entries": 4, "routes": 5}
    extra = {
        side: {spot[at] for spot in new} - {spot[at] for spot in old} - {""} for side, at in sides.items()
    }
    extra["faults"] = set().union(*map(_kinds, new.values())) - {WARNING}.union(*old.values())
    return "; ".join(f"{side} {listed(sorted(names))}" for side, names in extra.items() if names)


def _unexplained(faults: Faults, others: Faults) -> Faults:
    """A warning, or a check left undecided, is no worse than whatever the same check had."""
    left = {
        spot: _kinds(names) - others[spot] - {WARNING, UNDECIDED} if spot in others else names
        for spot, names in faults.items()
        if names != others.get(spot)
    }
    return {spot: names for spot, names in left.items() if names}


class _Comparison:
    def __init__(self, results: Results, baseline: Baseline) -> None:
        self.results, self.baseline = results, baseline
        self.known = {known.id: known for known in baseline.known}
        self.covered, self.families = cells_of(baseline.covered), frozenset(baseline.families)
        self.reach = Reach(results)
        self.cells = self.reach.cells
        self.new_cells = {cell.key for place, cell in self.cells.items() if place not in self.covered}
        # Another release may have added checks to old cells, so only a check that passed can have regressed.
        self.is_same_release = baseline.release in ("", results.run.version)
        self.names = {f.id: known_as(f.id, self.known, not self.is_same_release) for f in results.findings}
        self.heirs = merged(baseline, results)
        self.groups = grouped(results, self.names.__getitem__)
        self.intercepted = families_of(results)
        self.now = exceptions(results, lambda name: self.names.get(name, name))
        self.before = {name: faults_in(known.seen) for name, known in self.known.items()}
        self.excepted = set(faults_in(baseline.undecided)).union(*self.before.values())

    def _had_passed(self, spot: Spot) -> bool:
        """What the search plays now, it may not have played before."""
        if is_searched(spot.case):
            return False
        if self.baseline.passes is not None:
            return spot in self.baseline.passes
        was_made = (
            family_of(spot.entry) in self.families if spot.entry else self.is_same_release or not spot.step
        )
        return was_made and spot.place in self.covered and spot not in self.excepted

    def _passed_before(self, seen: list[Sighting]) -> list[Sighting]:
        return [sighting for sighting in seen if self._had_passed(spot_of(*sighting))]

    def _in_old_cells(self, seen: list[Sighting]) -> list[Sighting]:
        return [sighting for sighting in seen if place_of(sighting.cell) in self.covered]

    def _examples_at(self, spots: Iterable[Spot]) -> tuple[Example, ...]:
        firsts = islice(spots, _EXAMPLES)
        return tuple(Example(*self.cells[s.place].key, " ".join(filter(None, s[3:]))) for s in firsts)

    def wholeness(self) -> Iterator[Change]:
        if reason := why_another_hook(self.results, self.baseline):
            yield Change(Kind.OTHER_HOOK, reason)
        if changed := changed_files(self.results.run):
            yield Change(Kind.OUT_OF_DATE, f"{listed(changed)} changed after the run; run it again")
        if reason := why_unfinished(self.results):
            yield Change(Kind.UNFINISHED, f"{reason}; `cuconform run --resume` finishes it")
        elif reason := why_empty(self.results):
            yield Change(Kind.EMPTY, reason)
        elif self.results.status == 2:
            yield Change(Kind.UNDECIDED, self.results.undecided)

    def findings(self, today: date) -> Iterator[Change]:
        for finding, seen in self.groups.values():
            known = self.known.get(finding.id)
            is_flaky = finding.flaky or bool(known and known.flaky)
            if known is None:
                yield self._unknown(finding, seen)
                continue
            if known.severity == "warning" and finding.severity == "error":
                errors = [s for s in seen if s.check.detail and s.check.detail.severity == "error"]
                is_worse = self.is_same_release and self._in_old_cells(errors)
                kind = Kind.REGRESSION if is_worse else Kind.NEW_ERROR
                yield Change(kind, f"{finding.summary} (known as a warning)", finding.id, _examples(errors))
                continue
            yield from self._still_there(known, seen, is_flaky)
        for known in self.baseline.known:
            if heir := self.heirs.get(known.id):
                yield Change(Kind.NEW, f"it is now part of {heir}; --update moves its reason there", known.id)
            if known.id not in self.groups and not (known.flaky or heir):
                yield from self._gone(known)
            elif known.expires and known.expires < today:
                yield Change(Kind.EXPIRED, f"its waiver ended on {known.expires}", known.id)

    def _uncovering(self, finding: Finding, seen: list[Sighting]) -> list[str]:
        """The known errors that have gone from just where this one now is, and could have hidden it."""
        hiding: dict[tuple[object, ...], str] = {}
        for name, before in self.before.items():
            kind = next((verdict for verdict in Verdict if name.startswith(f"{verdict}.")), Verdict.PASS)
            if self.known[name].severity != "warning" and (
                kind == Verdict.BYPASSED or RANK[kind] >= RANK[finding.kind]
            ):
                stops = kind in (Verdict.CRASHED, Verdict.TIMED_OUT)
                for spot in before.keys() - self.now[name].keys():
                    hiding |= dict.fromkeys(
                        (spot[:5], *[spot[:4]] * (stops and not spot.case.startswith("sweep."))), name
                    )
        spots = [
            spot
            for spot in (spot_of(*each) for each in self._in_old_cells(seen))
            if not is_searched(spot.case)
        ]
        names = [hiding.get(spot[:5]) or hiding.get(spot[:4], "") for spot in spots]
        return sorted(set(names)) if all(names) else []

    def _worse(self, known: Known, now: Faults) -> Iterator[Change]:
        before = self.before[known.id]
        pairs = (
            (spot, _values(now[spot]), _values(before[spot]))
            for spot in now
            if before.get(spot, now[spot]) != now[spot]
        )
        worse = {
            spot: (value, old[0])
            for spot, new, old in pairs
            for value in new
            if old and _is_worse(value, old)
        }
        if worse:
            value, old = next(iter(worse.values()))
            message = f"it is now {value}, and was {old} ({counted(len(worse), 'check')})"
            kind = Kind.WORSE if self.is_same_release else Kind.NEW
            yield Change(kind, message, known.id, self._examples_at(worse))

    def _new_place(self, seen: list[Sighting], spots: Container[Spot]) -> str:
        places = (
            s.check.detail.where[0]
            for s in seen
            if s.check.detail and s.check.detail.where and spot_of(*s) in spots
        )
        return next((f"; in {place_in_words(where, short=True)}" for where in places), "")

    def terms(self) -> Iterator[Change]:
        if (old := self.baseline.terms) is None:
            return
        run = self.results.run
        yield from (
            Change(Kind.WEAKER, f"it now has `{line}`") for line in run.excuses if line not in old.excuses
        )
        yield from (
            Change(Kind.WEAKER, f"it no longer has `{line}`")
            for line in old.promises
            if line not in run.promises
        )
        stricter = [
            *(set(run.promises) - set(old.promises)),
            *(f"no {line}" for line in set(old.excuses) - set(run.excuses)),
        ]
        if stricter:
            yield Change(Kind.NEW, f"the manifest now has {listed(sorted(stricter))}; --update keeps it so")

    def _unknown(self, finding: Finding, seen: list[Sighting]) -> Change:
        is_error, old = finding.severity == "error", self._in_old_cells(seen)
        if is_error and (fixed_ids := self._uncovering(finding, seen)):
            message = f"{finding.summary} (it was hidden behind {listed(fixed_ids)}, so it may be older than this change)"
            return Change(Kind.UNCOVERED, message, finding.id, _examples(seen))
        if regressed := self._passed_before(seen):
            message = f"{finding.summary} ({counted(len(regressed), 'check')} passed before)"
            return Change(Kind.REGRESSION, message, finding.id, _examples(regressed))
        if is_error and self.is_same_release and (fixed := [s for s in old if not is_searched(s.cell.case)]):
            return Change(Kind.REGRESSION, finding.summary, finding.id, _examples(fixed))
        note = "" if old else " (only in cells that the baseline does not have)"
        if old and all(is_searched(sighting.cell.case) for sighting in seen):
            note = " (newly reached by the search, so the fault may be older than this change)"
        return Change(
            Kind.NEW_ERROR if is_error else Kind.NEW_WARNING,
            finding.summary + note,
            finding.id,
            _examples(seen),
        )

    def _spread(self, known: Known, seen: list[Sighting], now: Faults, is_flaky: bool) -> Iterator[Change]:
        """A flaky fault may show anywhere on any night, but not as another fault."""
        before = self.before[known.id]
        more = _unexplained(now, before) if before else {s: f for s, f in now.items() if self._had_passed(s)}
        if is_flaky:
            more = {spot: faults for spot, faults in more.items() if spot in before}
        worse = [spot for spot in more if self.is_same_release or spot in before or self._had_passed(spot)]
        wider = _beyond(more, before) if before else ""
        if worse:
            message = f"now has {counted(len(worse), 'check')} with a fault that is not known"
            message += self._new_place(seen, set(worse)) + f": {wider}" * bool(wider)
            yield Change(Kind.SPREAD, message, known.id, self._examples_at(worse))
        elif more:
            yield Change(Kind.NEW, f"now reaches {wider or counted(len(more), 'more check')}", known.id)

    def _still_there(self, known: Known, seen: list[Sighting], is_flaky: bool) -> Iterator[Change]:
        now = {spot: faults for spot, faults in self.now[known.id].items() if spot[:3] in self.covered}
        yield from (spread := [*self._spread(known, seen, now, is_flaky), *self._worse(known, now)])
        gone = {s: f for s, f in _unexplained(self.before[known.id], now).items() if not is_searched(s.case)}
        if gone and not (spread or is_flaky) and self._was_tested(known):
            less = _beyond(gone, now)
            message = f"in part: {counted(len(gone), 'check')}" + f"; no longer {less}" * bool(less)
            yield Change(
                Kind.FIXED if self.is_same_release else Kind.IMPROVED,
                f"{message}; --update narrows its entry",
                known.id,
            )
        if fresh := [s for s in seen if s.cell.key in self.new_cells]:
            message = f"also shows in new cells: {listed(s.cell.id for s in fresh)}"
            yield Change(Kind.NEW, message, known.id, _examples(fresh))

    def _gone(self, known: Known) -> Iterator[Change]:
        if self._was_tested(known):
            yield Change(
                Kind.FIXED,
                f"{known.summary or 'the run does not have it'}; --update removes its entry",
                known.id,
            )
        else:
            yield Change(
                Kind.STALE, "not found, but some of the checks that had it were not judged", known.id
            )

    def _was_tested(self, known: Known) -> bool:
        """Whether every check that could have shown this finding was run and judged."""
        if any(self.reach.is_unswept(s) or self.reach.is_unjudged(s.place) for s in self.before[known.id]):
            return False
        places = {spot.place for spot in self.before[known.id]} or (
            p for p in self.covered if p.case in known.cases
        )
        cells = [self.cells.get(place) for place in places]
        return all(cells) and not (
            cells and why_empty(Results(self.results.run, list(filter(None, cells)), []))
        )

    def coverage(self) -> Iterator[Change]:
        yield from self._lost_cells()
        yield from self._lost_passes()
        cases = {place.case for place in self.covered}
        fresh = [place for place in self.cells if place not in self.covered]
        if names := sorted({place.case for place in fresh} - cases):
            yield Change(Kind.NEW, f"{counted(len(names), 'new case')}: {listed(names)}")
        if names := [str(place) for place in fresh if place.case in cases]:
            yield Change(Kind.NEW, f"{counted(len(names), 'new cell')}: {listed(names)}")
        blamed = set(
            map(family_of, {spot.entry for name, faults in self.now.items() if name for spot in faults})
        )
        if names := sorted(set(self.intercepted) - self.families - blamed):
            yield Change(Kind.NEW, f"the hook now passes on {listed(names)}; --update adds them")

    def _lost_cells(self) -> Iterator[Change]:
        lost: dict[str, list[Place]] = defaultdict(list)
        off_gpu = {place[:2]: cell.evidence for place, cell in self.cells.items() if cell.evidence != "gpu"}
        for place, evidence in self.covered.items():
            cell = self.cells.get(place)
            instead = cell.evidence if cell else off_gpu.get(place[:2], "gpu")
            if evidence == "gpu" and instead != "gpu":
                lost[
                    f"ran on a GPU, and now only {'by replay' if instead == 'replay' else 'on the stand-in'}"
                ].append(place)
            elif cell is None and place.case in RETIRED_CASES:
                continue
            elif cell is None and not self.is_same_release and place.case not in self.results.run.cases:
                lost[f"did not run; release {self.results.run.version} does not ship the case"].append(place)
            elif cell is None:
                lost["did not run"].append(place)
        for what, places in lost.items():
            yield Change(Kind.LOST, f"{counted(len(places), 'cell')} {what}: {listed(map(str, places))}")

    def _lost_passes(self) -> Iterator[Change]:
        """A pass that became part of a finding is reported with that finding. Mending one may bring new checks of its
        entry points and steps, which were never passes."""
        mended = {(s.entry or (s.case, s.step)) for faults in self.before.values() for s in faults}
        lost = [
            s for s in self.now[""] if self._had_passed(s) and (s.entry or (s.case, s.step)) not in mended
        ]
        if lost:
            message = f"{counted(len(lost), 'check')} passed before, and can no longer be made or decided"
            yield Change(Kind.LOST, message, "", self._examples_at(lost))
        if self.covered.keys() <= self.cells.keys() and (dropped := sorted(self._dropped_families())):
            yield Change(Kind.LOST, f"the hook no longer intercepts, or was not tested on, {listed(dropped)}")

    def _dropped_families(self) -> set[str]:
        if self.baseline.passes is None:
            same = replace(self.results, cells=[self.cells[place] for place in self.covered])
            return set(self.families.difference(families_of(same) if self.new_cells else self.intercepted))
        # Format 1 counted passes of names that the driver lacks, and in cells that never reached the hook.
        checks = ((spot_of(cell, check), check) for cell in self.results.cells for check in cell.checks)
        return {
            family_of(spot.entry)
            for spot, check in checks
            if check.verdict == Verdict.UNCLAIMED and not check.detail and self._had_passed(spot)
        }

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
