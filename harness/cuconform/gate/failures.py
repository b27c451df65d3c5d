"""Which checks stand behind each finding, and whether a run is whole enough to be held to a baseline."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from cuconform.results.model import UNDECIDED, CellResult, Check, Example, Finding, Results


class Sighting(NamedTuple):
    cell: CellResult
    check: Check

    @property
    def example(self) -> Example:
        return Example(*self.cell.key, self.check.id)


def sightings(results: Results) -> dict[str, list[Sighting]]:
    """By finding id."""
    found = defaultdict(list)
    for cell in results.cells:
        for check in cell.checks:
            if check.detail and (name := check.finding):
                found[name].append(Sighting(cell, check))
    return found


def sightings_of(results: Results, finding: str) -> list[Sighting]:
    return [
        Sighting(cell, check)
        for cell in results.cells
        for check in cell.checks
        if check.detail and check.finding == finding
    ]


def grouped(results: Results, name_of: Callable[[str], str]) -> dict[str, tuple[Finding, list[Sighting]]]:
    """The findings under other ids, with their checks. Of several that get one id, the worst stands for all."""
    groups: dict[str, tuple[Finding, list[Sighting]]] = {}
    seen = sightings(results)
    for finding in results.findings:
        name = name_of(finding.id)
        first, earlier = groups.get(name, (finding, []))
        groups[name] = replace(first, id=name, flaky=first.flaky or finding.flaky), earlier + seen[finding.id]
    return groups


def why_unfinished(results: Results) -> str:
    if missing := results.missing:
        return f"the run is unfinished: {len(missing)} of {len(results.run.planned)} cells have no result"
    return "the run is unfinished: it stopped before it wrote results.json" if results.interrupted else ""


def why_empty(results: Results) -> str:
    is_empty = all(check.verdict in UNDECIDED for cell in results.cells for check in cell.checks)
    return "the run is empty: no check was decided" if is_empty else ""
