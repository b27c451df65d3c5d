"""The report as a short Markdown summary, for a CI job or a pull request."""

import re
from collections.abc import Iterable, Iterator

from cuconform.gate.changes import Gate
from cuconform.gate.wording import counted, listed, title_of
from cuconform.render import tables
from cuconform.render.chart import duration
from cuconform.render.command import finding_command
from cuconform.render.finding import brief
from cuconform.render.scope import with_scope
from cuconform.render.subject import EVIDENCE_NAMES, Subject, conclusion_of, grounds_of, worst_state
from cuconform.render.text import printable
from cuconform.results.model import Results

_MOST_CHARACTERS = 2000  # of any one text; GitHub drops a job summary that is over 1 MiB
# An underscore inside a word is no emphasis. The last three would make links.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#!@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.")


def _text(text: str) -> str:
    line = " ".join(printable(text[:_MOST_CHARACTERS]).split())
    return _MARKUP.sub(r"\\\g<0>", line)


def _table(head: list[str], rows: Iterable[list[str]]) -> str:
    lines = [f"| {' | '.join(map(_text, row))} |" for row in (head, *rows)]
    return "\n".join([lines[0], "|" + " --- |" * len(head), *lines[1:]])


def _code(line: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", line))])
    return f"{fence}sh\n{line}\n{fence}"


def _head(results: Results) -> Iterator[str]:
    conclusion, counts = conclusion_of(results), results.verdicts
    yield f"## {conclusion.state.sign} {_text(results.run.hook)} {_text(conclusion.verdict)}"
    if conclusion.caveat:
        yield f"**Note: {_text(conclusion.caveat)}.**"
    verdicts = ", ".join(f"{number:,} {verdict}" for verdict, number in counts.most_common())
    yield f"Findings: {conclusion.tally}. {counted(counts.total(), 'check')}{f': {verdicts}' if verdicts else ''}."
    yield f"{_text(conclusion.extent)}."
    grounds = grounds_of(results)
    evidence = [f"{ground.name}, {counted(ground.cells, 'cell')}" for ground in grounds if ground.cells]
    yield f"Evidence: {'; '.join(evidence) or 'none'}.{'' if grounds[0].cells else ' No GPU was used.'}"


def _gate(gate: Gate, results: Results) -> Iterator[str]:
    yield f"### The gate {_text(with_scope('fails' if gate.failures else 'passes', results))}"
    yield f"The baseline is {_text(gate.baseline)}."
    lines = []
    for change in gate.changes:
        words = ": ".join(filter(None, (change.finding, change.message)))
        first = f" (such as {' '.join(change.examples[0][::2])})" if change.examples else ""
        lines.append(f"- **{change.kind.label}**: {_text(words + first)}")
    yield "\n".join(lines) or "Nothing has changed since the baseline."


def _comparison(comparison: tables.Comparison) -> Iterator[str]:
    yield "### Runs compared"
    rows = [
        ["Verdict", *(run.conclusion.verdict for run in comparison.runs)],
        ["Evidence", *(run.evidence for run in comparison.runs)],
    ]
    for finding, each in comparison.findings:
        rows.append(
            [finding.id, *(counted(found.checks, "check") if found else "not found" for found in each)]
        )
    yield _table(["", *(f"{run.results.run.hook} ({run.folder})" for run in comparison.runs)], rows)


def _findings(subject: Subject) -> Iterator[str]:
    for severity in ("error", "warning"):
        findings = [finding for finding in subject.findings if finding.severity == severity]
        if findings:
            yield f"### {severity.capitalize()}s"
        for finding in findings:
            notes = ", ".join(filter(None, (subject.standing(finding), "flaky" * finding.flaky)))
            title = title_of(finding)
            label = f"{finding.kind} ({notes})" if notes else finding.kind
            yield f"**{label}: {_text(title)}**{_text(finding.summary[len(title) :])}"
            yield f"{_text(finding.id)}: {_text(brief(finding))}."
            yield f"Fix: {_text(finding.fix)}"
            if severity == "error":
                yield _code(finding_command(finding))


def _tables(results: Results) -> Iterator[str]:
    if columns := tables.columns_of(results.cells):
        rows = []
        for suite in sorted({cell.suite for cell in results.cells}):
            each = (
                [c for c in results.cells if (c.suite, c.driver) == (suite, col.driver)] for col in columns
            )
            states = (worst_state(cells) if cells else None for cells in each)
            rows.append([suite, *("" if state is None else f"{state.sign} {state.word}" for state in states)])
        yield "### Suites by driver"
        yield _table(["", *(f"{c.driver} ({'GPU' if c.is_gpu else 'stand-in'})" for c in columns)], rows)
    if quota := tables.quota_of(results):
        yield "### Allocations over the limit"
        answers = (
            [path, listed(a.words for found in row.values() for a in found)] for path, row in quota.items()
        )
        yield _table(["path", "answer"], answers)
    if results.bench:
        yield "### Cost"
        costs = (
            [
                m.name,
                EVIDENCE_NAMES[m.evidence],
                duration(m.control),
                duration(m.hooked),
                f"{m.ratio:.2f} ({m.low:.2f} to {m.high:.2f})",
            ]
            for m in results.bench
        )
        yield _table(["measure", "evidence", "control", "hooked", "ratio"], costs)


def render_markdown(subject: Subject) -> str:
    blocks = [
        *_head(subject.results),
        *(_gate(subject.gate, subject.results) if subject.gate else ()),
        *(_comparison(tables.compare(subject.runs)) if len(subject.runs) > 1 else ()),
        *_findings(subject),
        *_tables(subject.results),
    ]
    return "\n\n".join(blocks) + "\n"
