"""Grouping failed checks by cause."""

import re
import shlex
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from cuconform.api.catalogue import catalogue
from cuconform.api.meaning import VITAL
from cuconform.api.names import family_of
from cuconform.inputs.manifest import VARIANT
from cuconform.judge.affected import Failure, affected
from cuconform.judge.causes import CAUSES, LIMIT_NOT_STATED, OFFERING, Cause, cause_of_case
from cuconform.judge.harm import harm_of, urgency
from cuconform.judge.titles import INTENDED, title_for
from cuconform.results.model import CellResult, Check, Example, Finding, Results, Run, amount_in
from cuconform.trace.reach import mode_of, recorded_reaches

_EXAMPLES = 12
_MOST_OFFERED = 40
_MOST_WRAPPERS = 4  # more that die in one manner are taken to share their code
_LOADER_FUNCTIONS = ("dlsym", "dlopen", "dlerror")


def cause_of(check: Check, cell: CellResult | None = None) -> Cause:
    """The cause that a check was saved with. An unknown one is a KeyError."""
    name = check.detail.cause if check.detail else ""
    if case := name.partition(":")[2]:
        if cell is None:
            return cause_of_case(case, check.verdict)
        title = cell.title or f"Failed: {cell.requirement.rstrip('.')}"
        return cause_of_case(case, check.verdict, title, cell.fix, cell.harm)
    return CAUSES[name]


def _join_wrappers(cells: list[CellResult]) -> None:
    """A fault in a macro, or in a function that was inlined, has a site in every wrapper. It is still one fault."""
    places: dict[tuple[str, str], set[str]] = defaultdict(set)
    dying = [(c, n, k, k.detail) for c in cells for n, k in enumerate(c.checks) if k.detail and k.detail.site]
    for _, _, _, detail in dying:
        manner, _, place = detail.site.partition("-in-")
        places[detail.cause, manner] |= {place} & catalogue().families.keys()
    for cell, index, check, detail in dying:
        manner, _, place = detail.site.partition("-in-")
        if place in (alike := places[detail.cause, manner]) and len(alike) > _MOST_WRAPPERS:
            cell.checks[index] = check._replace(detail=detail._replace(site=f"{manner}-in-wrappers"))


def _withdraw_offers(cells: list[CellResult]) -> None:
    """An `allow` line is offered for a family only if every change that was seen there left the effect intact."""
    changed = [
        (cell, index, check, check.detail)
        for cell in cells
        for index, check in enumerate(cell.checks)
        if check.detail and check.detail.cause in OFFERING and check.detail.entries
    ]
    damaged = {family_of(detail.entries[0]) for *_, detail in changed if not detail.allow}
    for cell, index, check, detail in changed:
        if detail.allow and family_of(detail.entries[0]) in damaged:
            cell.checks[index] = check._replace(detail=detail._replace(allow=""))


def _set_intended_apart(cells: list[CellResult]) -> None:
    """To accept a change that is meant must not accept a fault beside it."""
    changed = [
        (cell, index, check, check.detail)
        for cell in cells
        for index, check in enumerate(cell.checks)
        if check.detail and check.detail.cause in OFFERING and check.detail.severity and not check.detail.site
    ]
    faulty = {check.finding for _, _, check, detail in changed if not detail.allow}
    for cell, index, check, detail in changed:
        if detail.allow and check.finding in faulty:
            cell.checks[index] = check._replace(detail=detail._replace(site=INTENDED))


def conclude(run: Run, cells: list[CellResult]) -> Results:
    """A run's results from its cells, with the most harmful finding first."""
    _join_wrappers(cells)
    _withdraw_offers(cells)
    _set_intended_apart(cells)
    groups: dict[str, list[Failure]] = defaultdict(list)
    for cell in cells:
        for check in cell.checks:
            if check.detail and check.detail.severity:
                groups[check.finding].append(Failure(cell, check, check.detail))
    findings = [_finding(run, failures) for failures in groups.values()]
    return Results(run, cells, sorted(findings, key=urgency))


def _telling(failure: Failure) -> tuple[object, ...]:
    """The best example is an error, in a real program, that needs no GPU, on an everyday entry point."""
    cell, check, detail = failure
    entry = catalogue().entry(detail.entries[0] if detail.entries else "")
    is_everyday = entry.capability in VITAL - {"resolve"} and not catalogue().is_narrow(entry)
    return (
        detail.severity != "error",
        bool(cell.inferred_from),
        not (detail.where or detail.timeline),
        not detail.where,
        cell.suite in ("fuzz", "search"),
        not detail.timeline and (cell.suite in ("fuzz", "search") or cause_of(check, cell).depends_on_state),
        not cell.toolkit,
        cell.evidence == "gpu",
        not is_everyday,
        not check.subject,
        not detail.hooked,
        len(detail.timeline),
        cell.id,
        check.id,
    )


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _reproduce(run: Run, failures: Sequence[Failure]) -> str:
    """With no earlier run to go by, it runs the default cells. So it names any others."""
    cell, check, _ = failures[0]
    if cell.case == "audit":
        return shlex.join(["cuconform", "audit", *run.hook_arguments, *cell.selection])
    chosen = {
        pair for f in failures for pair in pairwise(f.cell.selection) if pair[0] in ("--driver", "--suite")
    }
    unusual = {option for option, value in chosen if "/" in value or value == "gpu"}
    named = [word for pair in sorted(chosen) if pair[0] in unusual for word in pair]
    managed = ["--managed"] * any("--managed" in f.cell.selection for f in failures)
    return shlex.join(["cuconform", "run", *run.hook_arguments, *named, *managed, "--finding", check.finding])


def _functions(failures: Sequence[Failure]) -> list[str]:
    """Those of the runtime that make the failing calls."""
    calls = {(c.case, k.step, c.toolkit, mode_of(c.variant), k.subject) for c, k, _ in failures if c.toolkit}
    reaches = recorded_reaches() if calls else ()
    return sorted(
        {family_of(r.function) for r in reaches if r.entry and (r.case, r.step, *r[:2], r.entry) in calls}
        - {""}
    )


def _of(count: int) -> str:
    return f" (for the first {_MOST_OFFERED} of {count})" * (count > _MOST_OFFERED)


def _offer(failures: Sequence[Failure]) -> str:
    """The manifest's line that would settle a finding, if there is one."""
    first = failures[0].detail
    if first.gap and first.cause != LIMIT_NOT_STATED.name:
        names = dict.fromkeys(
            family_of(name) for f in failures for name in f.detail.entries[:1] if not f.detail.accepted
        )
        items = ", ".join(f"{{family: {name}, reason: WHY}}" for name in list(names)[:_MOST_OFFERED])
        return (
            f" To go on without that{_of(len(names))}, add to the manifest: accept: [{items}]"
            if items
            else ""
        )
    lines = dict.fromkeys(line for f in failures for line in re.findall(r"{.*?}", f.detail.allow))
    offer = f"allow: [{', '.join(list(lines)[:_MOST_OFFERED])}]"
    return f" If this is intended{_of(len(lines))}, add to the manifest: {offer}" if lines else ""


def _fix(cause: Cause, failures: Sequence[Failure]) -> str:
    """What was seen in the example, and the general fix too where some failures showed nothing more."""
    first = failures[0].detail
    is_general_too = (
        first.advice and not first.site and not all(failure.detail.advice for failure in failures)
    )
    return " ".join(
        filter(None, (first.advice, cause.fix * bool(is_general_too or not first.advice)))
    ) + _offer(failures)


def _variants(drivers: list[str]) -> list[str]:
    """Empty for a finding that shows only with the manifest's main settings."""
    names = sorted({driver.partition(VARIANT)[2] for driver in drivers})
    return [name or "main" for name in names] * any(names)


def _scope(entries: list[str], drivers: list[str], toolkits: list[str]) -> str:
    points = [entry for entry in entries if entry not in _LOADER_FUNCTIONS] or entries
    named = ", ".join(points) if len(points) <= 3 else f"{points[0]} and {_counted(len(points) - 1, 'other')}"
    plain = list(dict.fromkeys(driver.partition(VARIANT)[0] for driver in drivers))
    columns = (
        f"{noun}{'s' * (len(names) > 1)} {', '.join(names)}"
        for noun, names in (("driver", plain), ("runtime", toolkits), ("variant", _variants(drivers)))
        if names
    )
    return "; ".join(filter(None, (named, *columns)))


def _finding(run: Run, failures: Sequence[Failure]) -> Finding:
    """One cause at one site is one thing to fix, so it is one finding: an error if any of its checks is."""
    ordered = sorted(failures, key=_telling)
    cell, check, detail = ordered[0]
    cause = cause_of(check, cell)
    entries = list(dict.fromkeys(entry for failure in ordered for entry in failure.detail.entries))
    erring = {entry for f in failures if f.detail.severity == "error" for entry in f.detail.entries}
    entries = entries[:1] + sorted(entries[1:], key=lambda entry: (entry not in erring, entry))
    drivers = sorted({f.cell.driver for f in failures})
    toolkits = sorted({f.cell.toolkit for f in failures} - {""})

    examples: dict[tuple[str, ...], Example] = {}  # one for each entry point, and any flaky check first
    for failure in sorted(ordered, key=lambda f: not f.detail.attempts):
        examples.setdefault(failure.detail.entries[:1], Example(*failure.cell.key, failure.check.id))
    affects, seen_to_fail = affected(failures)
    title = title_for(cause, detail.site, entries, detail.value)
    return Finding(
        id=check.finding,
        kind=check.verdict,
        severity=detail.severity,
        entries=entries,
        summary=f"{title}: {_scope([] if entries and entries[0] in title else entries, drivers, toolkits)}",
        why=cause.why,
        fix=_fix(cause, ordered),
        reproduce=_reproduce(run, ordered),
        checks=len(failures),
        drivers=drivers,
        toolkits=toolkits,
        routes=sorted({f.check.route for f in failures} - {""}),
        evidence=sorted({f.cell.evidence for f in failures}),
        flaky=any(f.detail.attempts for f in failures),
        examples=list(examples.values())[:_EXAMPLES],
        harm=harm_of(cause, cell),
        affects=affects,
        seen_to_fail=seen_to_fail,
        functions=_functions(failures),
        where=list(next((f.detail.where for f in ordered if f.detail.where), ())),
        variants=_variants(drivers),
        worst=max((f.detail.value for f in ordered), key=lambda value: (amount_in(value) or 0, bool(value))),
    )
