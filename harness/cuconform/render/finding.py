"""One finding in words, for the terminal: in brief, or with all that is known of it."""

import sys
from collections.abc import Iterator, Sequence

from cuconform.api.catalogue import catalogue
from cuconform.api.names import family_of
from cuconform.build.sanitizers import report_in
from cuconform.gate.failures import sightings, sightings_of
from cuconform.gate.wording import counted, listed, place_in_words, title_of
from cuconform.judge.causes import ARGUMENT_CHANGED
from cuconform.judge.harm import HARMS
from cuconform.render.command import finding_command, shell_line
from cuconform.render.glossary import ROUTES, SWEEP_STEPS
from cuconform.results.model import CellResult, Check, Detail, Finding, Results

_MOST_FAMILIES, _MOST_ENTRIES = 24, 30
TIMELINE, AGAIN = "Timeline", "To rerun, reproduce or debug it"  # their lines are not to be wrapped
_LAST_LINES, _REPORT_LINES = 8, 40
_WIDER = 3  # times as many programs as a finding's own, in which a related one may show


def whom(finding: Finding, most: int = _MOST_FAMILIES) -> str:
    """Empty where nothing is known, which does not mean that nobody is affected."""
    others = [name for name in finding.affects if name not in finding.seen_to_fail]
    parts = (
        finding.seen_to_fail and f"{listed(finding.seen_to_fail, most)} (it showed in their runs)",
        others and f"{listed(others, most)} (they call these functions)",
        finding.functions and f"callers of {listed(finding.functions, most)}",
    )
    return "; ".join(part for part in parts if part)


def example_of(finding: Finding, results: Results) -> tuple[CellResult, Check]:
    cell_id, driver, check = finding.examples[0]
    seen = sightings_of(results, finding.id)
    found = (s for s in seen if (s.cell.key, s.check.id) == ((cell_id, driver), check))
    cell = next(cell for cell in results.cells if cell.key == (cell_id, driver))
    return next(found, (cell, Check(check, "", "", finding.kind)))


def what_happened(cell: CellResult, check: Check) -> str:
    detail = check.detail or Detail()
    seen = f"expected: {detail.expected}; actual: {detail.actual}" if detail.expected else detail.actual
    return f"{seen} (test {cell.id}" + f", check '{check.id}'" * bool(check.id) + ")"


def _terms_of(cell: CellResult, check: Check) -> Iterator[str]:
    """What the names of its step and its route stand for."""
    if cell.suite == "sweep" and check.step in SWEEP_STEPS:
        yield f"the call `{check.step}`: {SWEEP_STEPS[check.step]}"
    if check.route in ROUTES:
        yield f"the route `{check.route}`, by which the program found the function: {ROUTES[check.route]}"
    if (detail := check.detail) and detail.cause == ARGUMENT_CHANGED.name and detail.where and detail.entries:
        called, wrapper = detail.entries[0], detail.where[-1].function
        if wrapper != called and wrapper in catalogue().entries and family_of(wrapper) == family_of(called):
            yield f"the call of {called} reached {wrapper}, the hook's wrapper for another version: fix that first"


def brief(finding: Finding) -> str:
    where = f"in {place_in_words(finding.where[0], short=True)}" if finding.where else ""
    variants = f"with the settings {listed(finding.variants)}" * bool(finding.variants)
    return "; ".join(filter(None, (where, variants, whom(finding) and f"affects {whom(finding, 3)}")))


def by_place(findings: Sequence[Finding]) -> list[list[Finding]]:
    """Those of one severity that are at one place in the hook go together, since one change may fix them all.
    A wrong count or share shows at a wrapper that many faults pass, so those go together only if they
    need renumbered GPUs."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        site = "".join(finding.id.split(".", 2)[2:])
        if site.startswith("renumbered"):
            key: object = (finding.severity, "renumbered")
        elif finding.where and not (site and (finding.harm == "escape" or finding.routes == ["room"])):
            key = (finding.severity, finding.where[0], finding.harm == "crash")
        else:
            key = finding.id
        groups.setdefault(key, []).append(finding)
    return list(groups.values())


def _related(finding: Finding, results: Results, cell: CellResult, step: str) -> Iterator[str]:
    """A finding that shows in most programs is in this one by chance."""
    seen = sightings(results)
    programs = {
        name: len({(each.cell.key, each.check.step) for each in seen[name]})
        for name in {finding.id, *(check.finding for check in cell.checks if check.step == step)}
    }
    beside = {name for name, count in programs.items() if count <= _WIDER * programs[finding.id]}
    group = next(
        group for group in by_place(results.findings) if any(each.id == finding.id for each in group)
    )
    for each in results.findings:
        if each.id == finding.id:
            continue
        if each.severity == "error" and each.id in beside:
            yield f"{each.id}: {title_of(each)} (it fails in the same program)"
        elif each in group or (each.fix == finding.fix and each.routes == finding.routes == ["room"]):
            yield f"{each.id}: {title_of(each)}"


def in_full(finding: Finding, results: Results) -> Iterator[str]:
    if len(finding.entries) > 3:
        families = listed(map(family_of, finding.entries), _MOST_FAMILIES)
        yield f"families of these {len(finding.entries)} entry points: {families}"
    yield what_happened(*example_of(finding, results))
    if finding.where:
        yield f"where: {', called by '.join(place_in_words(where, short=True) for where in finding.where[:3])}"
    if finding.severity == "error":
        yield from [f"affects: {whom(finding, 6)}"] * bool(whom(finding))
        yield f"effect: {finding.why}"
    yield f"fix: {finding.fix}"


def last_output(cell: CellResult, detail: Detail) -> list[str]:
    """A sanitizer's report says most at its start."""
    if report := report_in(cell.output if detail.stacks else ""):
        return report.splitlines()[:_REPORT_LINES]
    return (detail.output or cell.output * (bool(detail.stacks) and not detail.timeline)).splitlines()[
        -_LAST_LINES:
    ]


def everything(finding: Finding, results: Results, folder: str) -> Iterator[tuple[str, Sequence[str]]]:
    """Headings, each with its lines."""
    cell, check = example_of(finding, results)
    detail = check.detail or Detail()
    yield f"Severity: {finding.severity} ({HARMS[finding.harm]})", [finding.why]
    yield (
        f"What happened, in one of {counted(finding.checks, 'check')}",
        [what_happened(cell, check), *_terms_of(cell, check)],
    )
    yield "Situation", detail.situation
    yield TIMELINE, detail.timeline
    yield "Where in the hook", [place_in_words(where) for where in finding.where]
    for stack in detail.stacks:
        yield f"Stack of {stack.thread}", [place_in_words(frame) for frame in stack.frames]
    yield (
        "The hook's last output, from all of that test's processes and measurements",
        last_output(cell, detail),
    )
    yield (
        "Related findings, which may have another cause",
        list(_related(finding, results, cell, check.step)),
    )
    yield "Affects", [whom(finding, sys.maxsize)] * bool(whom(finding))
    yield "Entry points", [listed(finding.entries, _MOST_ENTRIES)] * bool(finding.entries)
    routes = [name for name in finding.routes if name in ROUTES]
    sides = (("drivers", finding.drivers), ("runtimes", finding.toolkits), ("routes", routes))
    yield "Seen with", [f"{side}: {', '.join(names)}" for side, names in sides if names]
    yield "Fix", [finding.fix]
    others = [["reproduce", folder, finding.id, "-o", "reproducer"], ["debug", folder, finding.id]]
    yield AGAIN, [finding_command(finding), *(shell_line(["cuconform", *words]) for words in others)]
