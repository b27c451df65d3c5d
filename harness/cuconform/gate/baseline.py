"""What a baseline holds, and how a run becomes one."""

from collections import defaultdict
from collections.abc import Callable, Container
from dataclasses import dataclass, field, replace
from datetime import date
from functools import reduce
from os.path import basename
from typing import NamedTuple

from cuconform.api.names import family_of
from cuconform.gate.coverage import (
    VALUE,
    Block,
    Box,
    Faults,
    Names,
    Place,
    Spot,
    blocks_of,
    boxes_of,
    cells_in,
    cells_of,
    families_of,
    faults_in,
    is_searched,
    spots_in,
)
from cuconform.gate.failures import grouped
from cuconform.gate.naming import known_as, lasting_id
from cuconform.gate.reach import Reach
from cuconform.gate.renamed import former_ids
from cuconform.gate.wording import counted, listed, title_of
from cuconform.judge.titles import INTENDED
from cuconform.results.model import CellResult, Check, Evidence, Finding, Results, Verdict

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
    where: str = ""
    extent: str = ""


class Terms(NamedTuple):
    """As in a run."""

    promises: Names = ()
    excuses: Names = ()


@dataclass(frozen=True)
class Baseline:
    """`release` is that of cuconform. `budgets` holds the highest ratio allowed for a measure of `bench`.
    Format 1 has its `passes` in place of `undecided`, and formats 1 and 2 have no `terms`."""

    release: str = ""
    hook: str = ""
    known: list[Known] = field(default_factory=list)
    budgets: dict[str, float] = field(default_factory=dict)
    covered: list[Block] = field(default_factory=list)
    families: Names = ()
    undecided: tuple[Box, ...] = ()
    passes: frozenset[Spot] | None = None
    terms: Terms | None = None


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
    found: dict[str, Faults] = defaultdict(dict)
    unmade = (Verdict.UNSUPPORTED, Verdict.INCONCLUSIVE)
    for cell in results.cells:
        spot_for, has_values = spots_in(cell), not is_searched(cell.case)
        for check in cell.checks:
            if check.detail and check.detail.severity:
                value = (VALUE + check.detail.value,) if has_values and check.detail.value else ()
                name = name_of(check.finding)
                faults = (*check.faults, *value) if check.detail.severity == "error" else (WARNING,)
            elif check.verdict in unmade:
                error = _behind(cell, check)
                name, faults = error and name_of(error), (UNDECIDED if error else "",)
            else:
                continue
            spot = spot_for(check)
            found[name][spot] = found[name].get(spot, frozenset()).union(faults)
    return found


@dataclass(frozen=True)
class Untested:
    """The part of a baseline that a run says nothing about. `faults` is as `exceptions` gives it."""

    cells: dict[Place, Evidence]
    faults: dict[str, Faults]
    families: Names

    def __bool__(self) -> bool:
        return bool(self.cells or self.families or any(self.faults.values()))


def untested_by(results: Results, baseline: Baseline) -> Untested:
    reach = Reach(results)
    faults = {known.id: faults_in(known.seen) for known in baseline.known}
    failing = {spot.place for each in faults.values() for spot in each}
    cells = {
        place: evidence
        for place, evidence in cells_of(baseline.covered).items()
        if (place in failing and reach.is_unjudged(place))
        or (reach.cells[place].lacks_toolkit if place in reach.cells else not reach.would_have(place))
    }
    faults = {
        name: {spot: names for spot, names in each.items() if spot.place in cells or reach.is_unswept(spot)}
        for name, each in (faults | {"": faults_in(baseline.undecided)}).items()
    }
    tested = {*reach.families, *(() if cells else families_of(results))}
    families = set(baseline.families) - tested if cells or reach.families else ()
    return Untested(cells, faults, tuple(families))


def _extent(finding: Finding, seen: tuple[Box, ...]) -> str:
    """For a reviewer, who does not read the checks."""
    drivers, cases = {driver for box in seen for driver in box.drivers}, {box.case for box in seen}
    parts = (
        finding.worst and f"worst: {finding.worst}",
        listed(sorted(set(map(family_of, finding.entries))), 3),
        f"{counted(len(cases), 'case')} on {counted(len(drivers), 'driver')}",
    )
    return "; ".join(filter(None, parts))


def _has_moved(was: Known, found: dict[str, Faults]) -> bool:
    """Whether its checks have all been set apart as intended, so that its reason is not one for what now has its id."""
    apart = found.get(f"{was.id}.{INTENDED}")
    return bool(apart and was.seen) and found[was.id].keys().isdisjoint(faults_in(was.seen))


def merged(old: Baseline, results: Results) -> dict[str, str]:
    """An older release's entries that no finding goes by, each with the finding that it is now part of.
    That one must show in a case where the entry did, or the entry is fixed."""
    if old.release in ("", results.run.version):
        return {}
    groups = grouped(results, lasting_id)
    cases = {known.id: {*known.cases, *(box.case for box in known.seen)} for known in old.known}
    left = cases.keys() - {known_as(name, cases, is_older=True) for name in groups}
    heirs = (
        (rank, name, former)
        for name, (_, seen) in groups.items()
        for rank, former in enumerate(former_ids(name))
        if former in left and (not cases[former] or any(each.cell.case in cases[former] for each in seen))
    )
    return {former: name for _, name, former in sorted(heirs, reverse=True)}


def _joined(first: Known, other: Known) -> Known:
    """With all that people wrote of both. An entry has one link, so another goes into its reason."""
    link = first.link or other.link
    more = (text for text in (other.reason, other.link * (other.link != link)) if text not in first.reason)
    return replace(
        first, reason="; ".join(filter(None, (first.reason, *more))), link=link, flaky=first.flaky or other.flaky,
        expires=min(filter(None, (first.expires, other.expires)), default=None),
    )  # fmt: skip


def updated(old: Baseline, results: Results, kept: Untested | None = None) -> Baseline:
    """The baseline that this run passes, with what people wrote in the old one, and with what is `kept` of that.
    A flaky finding stays though the run lacks it."""
    kept, earlier = kept or Untested({}, {}, ()), {known.id: known for known in old.known}
    is_older, found = old.release not in ("", results.run.version), exceptions(results, lasting_id)

    def seen(name: str) -> tuple[Box, ...]:
        new = {spot: faults for spot, faults in found[name].items() if spot.place not in kept.cells}
        return boxes_of(kept.faults.get(name, {}) | new)

    # One with no `seen` may be in any cell, so only a run of them all can narrow or remove it.
    anywhere = {name for name, each in earlier.items() if kept and not each.seen}
    heirs = merged(old, results)
    known = {n: each for n, each in earlier.items() if (each.flaky and n not in heirs) or n in anywhere}
    known |= {name: replace(earlier[name], seen=seen(name)) for name in earlier if kept.faults.get(name)}
    for name, (finding, _) in grouped(results, lasting_id).items():
        was = earlier.get(known_as(name, earlier, is_older), Known(""))
        was = Known("") if was.id == name and _has_moved(was, found) else was
        was = reduce(_joined, (earlier[former] for former in sorted(heirs) if heirs[former] == name), was)
        has_kept_error = any(faults - {WARNING, UNDECIDED} for faults in kept.faults.get(name, {}).values())
        if name not in anywhere:
            known[name] = replace(
                was, id=name, summary=title_of(finding), severity="error" if has_kept_error else finding.severity,
                flaky=was.flaky or finding.flaky, seen=(boxes := seen(name)), cases=(), extent=_extent(finding, boxes),
                where="".join(f"{w.function} {basename(w.file)}".strip() for w in finding.where[:1]),
            )  # fmt: skip
    return Baseline(
        old.release if kept else results.run.version,  # what is kept was judged by that release
        results.run.hook, sorted(known.values(), key=lambda each: (each.severity, each.id)), old.budgets,
        blocks_of(cells_in(results) | kept.cells), families_of(results, kept.families), seen(""),
        terms=Terms(tuple(results.run.promises), tuple(results.run.excuses)),
    )  # fmt: skip


def with_only(old: Baseline, new: Baseline, names: Container[str]) -> Baseline:
    """The old one, with these findings as the new one has or lacks them."""
    known = [each for each in old.known if each.id not in names] + [
        each for each in new.known if each.id in names
    ]
    return replace(
        old, known=sorted(known, key=lambda each: (each.severity, each.id)), terms=old.terms or new.terms
    )
