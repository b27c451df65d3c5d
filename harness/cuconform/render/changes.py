"""The gate's outcome in the terminal."""

from pathlib import Path

from rich.console import Console
from rich.text import Text

from cuconform.gate.changes import Change, Gate, Kind
from cuconform.gate.wording import counted, listed, place_in_words
from cuconform.render.command import finding_command
from cuconform.render.scope import with_scope
from cuconform.render.text import one_line
from cuconform.results.model import Results


def _say(text: str, label: str = "", style: str = "") -> None:
    line = Text.assemble((label, style), one_line(text))
    Console(highlight=False).print(line, soft_wrap=True)


def change_in_words(change: Change) -> str:
    return ": ".join(filter(None, (change.kind.label, change.finding, change.message)))


def _print_change(change: Change, results: Results) -> None:
    style = (
        "green"
        if change.kind in (Kind.FIXED, Kind.IMPROVED)
        else "bold red"
        if change.kind.fails
        else "yellow"
    )
    _say(": ".join(filter(None, (change.finding, change.message))), f"{change.kind.label}: ", style)
    if not change.kind.fails:
        return
    for example in change.examples:
        _say(f"  in test {example.cell}" + f", check '{example.check}'" * bool(example.check))
    finding = next((finding for finding in results.findings if finding.id == change.finding), None)
    if finding and change.kind in (Kind.REGRESSION, Kind.NEW_ERROR, Kind.UNCOVERED):
        for where in finding.where[:1]:
            _say(f"  where: {place_in_words(where, short=True)}")
        _say(f"  fix: {finding.fix}")
        _say(f"  rerun: {finding_command(finding)}")


def gate_in_words(gate: Gate, results: Results) -> tuple[str, str]:
    """The outcome, and the rest of its line."""
    known = sum(gate.known_as(finding) in gate.known for finding in results.findings)
    grounds = (
        f"{listed(change.kind.label for change in gate.failures)};"
        if gate.failures
        else f"{counted(results.verdicts.total(), 'check')},"
    )
    against = with_scope(f" against {gate.baseline}", results)
    return (
        f"gate {'failed' if gate.failures else 'passed'}",
        f"{against}: {grounds} {counted(known, 'known finding')} seen again",
    )


def print_gate(gate: Gate, results: Results) -> None:
    for change in gate.changes:
        _print_change(change, results)
    outcome, rest = gate_in_words(gate, results)
    _say(rest, outcome, "bold red" if gate.failures else "bold green")


def print_update(before: Gate | None, after: Gate, results: Results, baseline: Path) -> None:
    """Say what the new baseline accepts and drops, since from now on the gate will not."""
    for change in before.failures if before else ():
        if change.kind not in (Kind.STALE, Kind.FIXED) and change not in after.failures:
            _say(
                change_in_words(change),
                "accepted ",
                "yellow",
            )
    for name, known in before.known.items() if before else ():
        if before and name not in (*after.known, *before.names.values(), *before.heirs):
            notes = "; ".join(filter(None, (known.reason, known.link)))
            _say(f"{name}{f' ({notes})' if notes else ''}", "removed ", "green")
    for change in after.failures:
        _say(
            change_in_words(change),
            "still fails ",
            "bold red",
        )
    if any(change.kind in (Kind.LOST, Kind.STALE) for change in after.failures):
        _say("what this run did not cover is kept as it was; --update --prune drops it")
    unexplained = sum(not known.reason for known in after.known.values())
    advice = f", {unexplained} with no reason yet" if unexplained else ""
    cells, findings = counted(len(results.cells), "cell"), counted(len(after.known), "known finding")
    _say(f"wrote {baseline}: {cells}, {findings}{advice}")
