"""What a baseline holds, and how a run becomes one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

from cuconform.gate.coverage import Block, Names, blocks_of
from cuconform.gate.failures import Sighting, grouped
from cuconform.gate.naming import known_as, lasting_id
from cuconform.gate.wording import title_of
from cuconform.results.model import Results


class Scope(NamedTuple):
    """Where a finding shows."""

    cases: Names = ()
    drivers: Names = ()
    toolkits: Names = ()
    routes: Names = ()
    entries: Names = ()


@dataclass(frozen=True)
class Known:
    """`reason`, `link` and `expires` are people's. With no `checks`, the entry was typed and has no count."""

    id: str
    summary: str = ""
    reason: str = ""
    link: str = ""
    expires: date | None = None
    checks: int | None = None
    scope: Scope = field(default_factory=Scope)
    severity: str = ""


@dataclass(frozen=True)
class Baseline:
    """`release` is that of cuconform. `budgets` holds the highest ratio allowed for a measure of `bench`."""

    release: str = ""
    hook: str = ""
    known: list[Known] = field(default_factory=list)
    budgets: dict[str, float] = field(default_factory=dict)
    covered: list[Block] = field(default_factory=list)


def scope_of(seen: Sequence[Sighting]) -> Scope:
    sides = (
        {cell.case for cell, _ in seen},
        {cell.driver for cell, _ in seen},
        {cell.toolkit for cell, _ in seen},
        {check.route for _, check in seen},
        {entry for _, check in seen if check.detail for entry in check.detail.entries},
    )
    return Scope(*(tuple(sorted(names - {""})) for names in sides))


def updated(old: Baseline, results: Results) -> Baseline:
    """The baseline that this run passes, with what people wrote in the old one."""
    earlier = {known.id: known for known in old.known}
    is_older, groups = old.release not in ("", results.run.version), grouped(results, lasting_id).values()
    known = [
        replace(
            earlier.get(known_as(finding.id, earlier, is_older), Known("")),
            id=finding.id,
            summary=title_of(finding),
            severity=finding.severity,
            checks=len(seen),
            scope=scope_of(seen),
        )
        for finding, seen in sorted(groups, key=lambda group: (group[0].severity, group[0].id))
    ]
    return Baseline(results.run.version, results.run.hook, known, old.budgets, blocks_of(results))
