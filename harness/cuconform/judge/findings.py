"""Grouping failed checks by cause."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from cuconform.api.catalogue import catalogue
from cuconform.api.names import VITAL, family_of
from cuconform.judge.calls import RELATIVE
from cuconform.results.model import RANK, CellResult, Check, Detail, Example, Finding, Results, Run

_EXAMPLES = 12
_SYMPTOMS = (RELATIVE - {"free-refused"}) | {"out-of-memory"}
_LOADER_FUNCTIONS = ("dlsym", "dlopen", "dlerror")


class _Failure(NamedTuple):
    cell: CellResult
    check: Check
    detail: Detail


@cache
def _causes() -> dict[str, dict[str, str]]:
    text = Path(__file__).with_name("causes.yaml").read_text()
    causes: dict[str, dict[str, str]] = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return causes


def explain_cause(cause: str) -> tuple[str, str, str]:
    """The title, why it matters, and the fix. An unknown cause is a KeyError."""
    words = _causes()[cause]
    return words["title"], words["why"], words["fix"]


def conclude(run: Run, cells: list[CellResult]) -> Results:
    """A run's results from its cells, with errors first and the widest first among them."""
    groups: dict[str, list[_Failure]] = defaultdict(list)
    for cell in cells:
        for check in cell.checks:
            if check.detail and check.detail.severity:
                groups[check.finding].append(_Failure(cell, check, check.detail))
    findings = [_finding(run, failures) for failures in groups.values()]
    findings.sort(
        key=lambda f: (f.severity != "error", -f.checks if f.severity == "error" else -RANK[f.kind], f.id)
    )
    return Results(run, cells, findings)


def _telling(failure: _Failure) -> tuple[object, ...]:
    """The best example is an error, in a real program, that needs no GPU, on an everyday entry point."""
    cell, check, detail = failure
    entry = catalogue().entry(detail.entries[0] if detail.entries else "")
    is_everyday = entry.capability in VITAL - {"resolve"} and not catalogue().is_narrow(entry)
    return (
        detail.severity != "error",
        not cell.toolkit,
        cell.evidence == "gpu",
        not is_everyday,
        not check.subject,
        not detail.hooked,
        cell.id,
        check.id,
    )


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _reproduce(run: Run, failure: _Failure) -> str:
    cell, check, _ = failure
    family = family_of(check.subject)
    narrowed = ["--entry", family] if cell.suite == "sweep" and family in catalogue().families else []
    command = "audit" if cell.case == "audit" else "run"
    return shlex.join(["cuconform", command, *run.hook_arguments, *cell.selection, *narrowed])


def _explained(cause: str, failures: Sequence[_Failure]) -> tuple[str, str, str]:
    """The title, why it matters, and the fix. The first failure is the example."""
    cell, _, detail = failures[0]
    if ":" in cause:  # it names a case
        title = f"A requirement is not met: {cell.requirement.rstrip('.')}"
        why = "Programs rely on this, and no single call explains why it does not hold under the hook."
        return title, why, cell.fix or _causes()["crash"]["fix"]
    title, why, fix = explain_cause(cause)
    if cause in _SYMPTOMS and cell.fix and all(f.cell.fix == cell.fix for f in failures):
        # A symptom that shows in one kind of case only is best explained by that case.
        why, fix = f"{why} It shows only against this requirement: {cell.requirement}", cell.fix
    lines = sorted({f.detail.allow for f in failures} - {""}, key=lambda line: (line != detail.allow, line))
    if lines:
        line = lines[0] if lines[0].startswith("memory_limit") else f"allow: [{', '.join(lines[:4])}]"
        fix += f" If this is intended, add to the manifest: {line}"
    return title, why, fix


def _finding(run: Run, failures: Sequence[_Failure]) -> Finding:
    """One cause is one thing to mend, so it is one finding: an error if any of its checks is."""
    ordered = sorted(failures, key=_telling)
    _, check, detail = first = ordered[0]
    title, why, fix = _explained(detail.cause, ordered)
    entries = list(dict.fromkeys(entry for failure in ordered for entry in failure.detail.entries))
    erring = {entry for f in failures if f.detail.severity == "error" for entry in f.detail.entries}
    entries = entries[:1] + sorted(entries[1:], key=lambda entry: (entry not in erring, entry))
    drivers = sorted({f.cell.driver for f in failures})
    toolkits = sorted({f.cell.toolkit for f in failures} - {""})
    points = [entry for entry in entries if entry not in _LOADER_FUNCTIONS] or entries
    scope = [
        ", ".join(points) if len(points) <= 3 else f"{points[0]} and {_counted(len(points) - 1, 'other')}"
    ]
    scope.append(f"driver{'s' if len(drivers) > 1 else ''} {', '.join(drivers)}")
    scope += [f"runtime{'s' if len(toolkits) > 1 else ''} {', '.join(toolkits)}"] if toolkits else []

    examples: dict[tuple[str, ...], Example] = {}  # one for each entry point, and any flaky check first
    for failure in sorted(ordered, key=lambda f: not f.detail.attempts):
        examples.setdefault(failure.detail.entries[:1], Example(*failure.cell.key, failure.check.id))
    return Finding(
        id=check.finding,
        kind=check.verdict,
        severity=detail.severity,
        entries=entries,
        summary=f"{title}: {'; '.join(filter(None, scope))}",
        why=why,
        fix=fix,
        reproduce=_reproduce(run, first),
        checks=len(failures),
        drivers=drivers,
        toolkits=toolkits,
        routes=sorted({f.check.route for f in failures} - {""}),
        evidence=sorted({f.cell.evidence for f in failures}),
        flaky=any(f.detail.attempts for f in failures),
        examples=list(examples.values())[:_EXAMPLES],
    )
