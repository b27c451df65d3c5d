"""The summary at the end of a run: findings first, then what the verdict rests on."""

import sys
import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from cuconform.api.names import family_of
from cuconform.gate.wording import counted, listed
from cuconform.render.command import finding_command
from cuconform.render.extent import extent_of, untested_limits
from cuconform.render.subject import cells_that_ran
from cuconform.render.text import printable
from cuconform.results.model import RANK, Finding, Results, Verdict

_MOST_FAMILIES = 24
_EVIDENCE = {"gpu": "live on a GPU", "standin": "on the stand-in", "replay": "by replay of GPU recordings"}


def _plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def print_rows(heads: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Plain columns that are never cut short, so that they can be searched and pasted."""
    lines = [[printable(str(cell)) for cell in row] for row in (heads, *rows)]
    widths = [max(len(line[column]) for line in lines) for column in range(len(heads))]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


def _print_finding(console: Console, finding: Finding, results: Results) -> None:
    is_error = finding.severity == "error"
    label = f"{finding.severity}: {finding.kind}{' (flaky)' if finding.flaky else ''}: "
    console.print(
        _plain(label, "bold red" if is_error else "yellow") + _plain(finding.summary, "bold" * is_error),
        soft_wrap=True,
    )
    lines = []
    if len(finding.entries) > 3:
        lines.append(f"families: {listed(map(family_of, finding.entries), _MOST_FAMILIES)}")
    if is_error or finding.kind == Verdict.INCONCLUSIVE:
        example = finding.examples[0]
        cell = next(cell for cell in results.cells if cell.key == example[:2])
        detail = next((check.detail for check in cell.checks if check.id == example.check), None)
        if detail and detail.expected:
            lines.append(f"expected: {detail.expected}; but {detail.actual}")
        lines.append(f"why: {finding.why}")
    for line in (*lines, f"fix: {finding.fix}"):
        wrapped = textwrap.fill(printable(line), console.width, initial_indent="  ", subsequent_indent="    ")
        console.print(Text(wrapped), soft_wrap=True)
    if is_error:
        console.print(_plain(f"  {finding_command(finding)}", "cyan"), soft_wrap=True)
    console.print()


def _print_quota(console: Console, results: Results) -> None:
    outcomes: dict[str, dict[str, None]] = {}
    for cell in results.cells:
        for fact in cell.facts:
            if fact.kind == "quota":
                outcome = f"refused with {fact.value}" if fact.value else "granted"
                outcomes.setdefault(outcome, {})[fact.subject] = None
    for outcome, paths in sorted(outcomes.items()):
        console.print(_plain(f"over the limit, {outcome}: {', '.join(paths)}"))


def print_summary(results: Results, folder: Path) -> None:
    console = Console(highlight=False, soft_wrap=True, width=None if sys.stdout.isatty() else 110)
    for finding in results.findings:
        _print_finding(console, finding, results)
    _print_quota(console, results)
    if untested := untested_limits(results):
        console.print(_plain(untested))
    counts = results.verdicts
    verdicts = ", ".join(f"{counts[v]:,} {v}" for v in sorted(counts, key=lambda v: (v != "pass", -RANK[v])))
    console.print(_plain(f"{counts.total():,} checks: {verdicts}"))
    ran = {cell.key: cell.evidence for cell in cells_that_ran(results)}
    evidence: Counter[str] = Counter(ran.values())
    cells = ", ".join(f"{evidence[kind]} {words}" for kind, words in _EVIDENCE.items() if evidence[kind])
    without = "" if evidence["gpu"] else "; no GPU was used"
    console.print(_plain(f"{evidence.total()} of {len(results.cells)} cells ran: {cells or 'none'}{without}"))
    severities = Counter(finding.severity for finding in results.findings)
    tally = ", ".join(counted(severities[s], s) for s in ("error", "warning"))
    verdict = ("conforms", "does not conform", f"could not be judged: {results.undecided}")[results.status]
    console.print(
        _plain(f"{results.run.hook} {verdict} ({tally})", "bold red" if results.status else "bold green")
        + _plain(f": {extent_of(results)}")
    )
    console.print(_plain(f"results: {folder}"), soft_wrap=True)
