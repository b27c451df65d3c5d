"""The summary at the end of a run: findings first, then what the verdict rests on."""

import sys
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from cuconform.gate.wording import counted, listed, title_of
from cuconform.render.command import finding_command
from cuconform.render.extent import counts_in_words, extent_of, missing_toolkits
from cuconform.render.finding import brief, by_place, example_of, in_full, what_happened
from cuconform.render.promises import MEMORY, programs_in_brief, promises_of
from cuconform.render.quota import ESCAPED, quota_of
from cuconform.render.scope import with_scope
from cuconform.render.subject import State, cells_that_ran
from cuconform.render.text import one_line
from cuconform.results.model import Finding, Results

_SCREEN = 40  # lines
_LEADING = 6  # findings that have a second line, however many there are
_EVIDENCE = {"gpu": "live on a GPU", "standin": "on the stand-in", "replay": "by replay of GPU recordings"}


def _plain(text: str, style: str = "") -> Text:
    return Text(one_line(text), style)


def print_rows(heads: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Plain columns that are never cut short, so that they can be searched and pasted."""
    lines = [[one_line(str(cell)) for cell in row] for row in (heads, *rows)]
    widths = [max(len(line[column]) for line in lines) for column in range(len(heads))]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


class _Layout:
    """Each finding in full, in brief or as one line, so that the first ones get most of the room."""

    def __init__(self, results: Results, width: int) -> None:
        self.results, self.width = results, width

    def _cut(self, text: Text) -> Text:
        text.truncate(self.width, overflow="ellipsis")
        return text

    def _head(self, finding: Finding) -> Text:
        label = f"{finding.severity}: {finding.id}{' (flaky)' if finding.flaky else ''}: "
        return _plain(label, "bold red" if finding.severity == "error" else "yellow")

    def line(self, finding: Finding) -> list[Text]:
        """A title is never cut short."""
        head, title = self._head(finding), _plain(title_of(finding))
        if len(head) + len(title) <= self.width:
            return [head + title]
        head.rstrip()
        return [head, _plain("  ") + title]

    def brief(self, finding: Finding) -> list[Text]:
        is_error = finding.severity == "error"
        more = brief(finding) if is_error else what_happened(*example_of(finding, self.results))
        return [*self.line(finding), *[self._cut(_plain(f"  {more}"))] * bool(more)]

    def full(self, finding: Finding) -> list[Text]:
        lines = [self._head(finding) + _plain(finding.summary, "bold" * (finding.severity == "error"))]
        for line in in_full(finding, self.results):
            wrapped = textwrap.wrap(one_line(line), self.width, initial_indent="  ", subsequent_indent="    ")
            lines += map(Text, wrapped)
        return lines + [_plain(f"  rerun: {finding_command(finding)}", "cyan")] * (
            finding.severity == "error"
        )

    def lines(self, room: int) -> list[Text]:
        groups = by_place(self.results.findings)
        heads: list[list[Text]] = []
        beside = [
            [self._cut(_plain(f"  perhaps the same bug: {', '.join(f.id for f in g[1:])}"))] * bool(g[1:])
            for g in groups
        ]
        for group, others in zip(groups, beside, strict=True):
            block = self.line(group[0])
            if heads and sum(map(len, (*heads, *beside[: len(heads)], block, others))) > room - _LEADING:
                break
            heads.append(block)
        rest = [finding for group in groups[len(heads) :] for finding in group]
        tail = [_plain(f"and {len(rest)} more ({_tally(rest)}), which `cuconform explain` lists")] * bool(
            rest
        )
        used = len(tail) + sum(map(len, beside[: len(heads)]))
        for form in (self.brief, self.full):
            for index, group in enumerate(groups[: len(heads)]):
                block = form(group[0])
                if sum(map(len, heads)) + used + len(block) - len(heads[index]) > room:
                    break
                heads[index] = block
        return [
            line for blocks in zip(heads, beside, strict=False) for block in blocks for line in block
        ] + tail


def _tally(findings: Sequence[Finding]) -> str:
    severities = Counter(finding.severity for finding in findings)
    return ", ".join(counted(severities[s], s) for s in ("error", "warning"))


def _promises(results: Results) -> Iterator[Text]:
    promises, styles = list(promises_of(results)), {State.ERROR: "red", State.PASS: "green"}
    for each in (each for each in promises if not each.is_program):
        yield _plain(f"{each.name + ':':<21}") + _plain(each.words, styles.get(each.state, ""))
        escaped = (
            [row.function for row in quota_of(results) if row.worst.word == ESCAPED]
            if each.name == MEMORY
            else []
        )
        yield from [_plain(f"  escaped by {listed(escaped, 12)}")] * bool(escaped)
    if programs := programs_in_brief(promises):
        yield _plain(f"{'Real programs:':<21}{programs}")


def _verdict(results: Results, status: int) -> str:
    run = results.run
    if run.finding and not status:
        is_there = any(finding.id == run.finding for finding in results.findings)
        return f"{run.finding} {'is still a warning' if is_there else 'does not occur'} in {run.hook}"
    if status == 2:
        return f"{run.hook} could not be judged: {results.undecided}"
    return f"{run.hook} {'does not conform' if status else 'conforms'}"


def verdict_in_words(results: Results) -> str:
    return with_scope(f"{_verdict(results, results.status)} ({_tally(results.findings)})", results)


def print_summary(results: Results, folder: Path) -> None:
    console = Console(highlight=False, soft_wrap=True, width=None if sys.stdout.isatty() else 110)
    grounds = list(_grounds(results, folder))
    room = max(_SCREEN - sum(-(-len(line) // console.width) for line in grounds), 2 * _LEADING + 1)
    for line in (*_Layout(results, console.width).lines(room), *grounds):
        console.print(line)


def _cells_in_words(results: Results) -> Iterator[str]:
    ran = cells_that_ran(results)
    evidence: Counter[str] = Counter(cell.evidence for cell in ran)
    kinds = [f"{evidence[kind]:,} {words}" for kind, words in _EVIDENCE.items() if evidence[kind]]
    if idle := len(results.cells) - len(ran):
        kinds.append(f"{idle:,} not applicable")
    without = "" if evidence["gpu"] else "; no GPU was used"
    yield f"{counted(len(results.cells), 'cell')} (one for each test and driver): {', '.join(kinds)}{without}"
    if copied := sum(bool(cell.inferred_from) for cell in ran):
        yield f"The results of {counted(copied, 'cell')} were copied from another driver. Use --exhaustive to run them too."


def _grounds(results: Results, folder: Path) -> Iterator[Text]:
    if results.findings:
        yield _plain(
            "`cuconform explain ID` shows a finding in full. A part of the id is enough, if it is unique."
        )
    yield from () if results.run.finding else _promises(results)
    yield from map(_plain, missing_toolkits(results))
    yield _plain(counts_in_words(results))
    yield from map(_plain, _cells_in_words(results))
    style = "bold red" if results.status else "bold green"
    yield _plain(verdict_in_words(results), style) + _plain(f". {extent_of(results)}")
    yield _plain(f"results: {folder}")
