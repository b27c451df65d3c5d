"""The report as a short Markdown summary, for a CI job or a pull request."""

import re
from collections.abc import Iterable, Iterator

from cuconform.gate.changes import Gate
from cuconform.gate.wording import counted, place_in_words, title_of
from cuconform.render import tables
from cuconform.render.chart import duration
from cuconform.render.command import finding_command
from cuconform.render.promises import programs_in_brief, promises_of
from cuconform.render.scope import with_scope
from cuconform.render.subject import EVIDENCE_NAMES, Subject, conclusion_of, grounds_of
from cuconform.render.text import printable
from cuconform.results.model import Results

_MOST_FINDINGS, _MOST_CHANGES = 8, 12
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
    for change in gate.changes[:_MOST_CHANGES]:
        words = ": ".join(filter(None, (change.finding, change.message)))
        first = f" (such as {' '.join(change.examples[0][::2])})" if change.examples else ""
        lines.append(f"- **{change.kind.label}**: {_text(words + first)}")
    lines += [f"- and {len(gate.changes) - len(lines)} more"] * (len(gate.changes) > len(lines))
    yield "\n".join(lines) or "Nothing has changed since the baseline."


def _comparison(comparison: tables.Comparison) -> Iterator[str]:
    yield "### Runs compared"
    rows = [
        ["Verdict", *(run.conclusion.verdict for run in comparison.runs)],
        ["Evidence", *(run.evidence for run in comparison.runs)],
    ]
    for finding, each in comparison.findings:
        rows.append(
            [
                finding.id,
                *(found if isinstance(found, str) else counted(found.checks, "check") for found in each),
            ]
        )
    yield _table(["", *(f"{run.results.run.hook} ({run.folder})" for run in comparison.runs)], rows)


def _promises(results: Results) -> str:
    promises = list(promises_of(results))
    rows = [
        [each.name, f"{each.state.sign} {each.words}".replace("`", "")]
        for each in promises
        if not each.is_program
    ]
    programs = programs_in_brief(promises)
    return _table(["promise", "result"], rows + [["Real programs", programs]] * bool(programs))


def _findings(subject: Subject) -> Iterator[str]:
    findings, lines = subject.findings, []
    for finding in findings[:_MOST_FINDINGS]:
        notes = ", ".join(filter(None, (subject.standing(finding), "flaky" * finding.flaky)))
        where = "".join(f", in {place_in_words(each, short=True)}" for each in finding.where[:1])
        label = f"{finding.severity} ({notes})" if notes else finding.severity
        lines.append(f"- **{label}: {_text(title_of(finding))}** ({_text(finding.id + where)})")
    if rest := len(findings) - _MOST_FINDINGS if len(findings) > _MOST_FINDINGS else 0:
        lines.append(f"- and {rest} more, which the HTML report has")
    if findings:
        yield "\n".join(lines)
        yield f"To fix the first: {_text(findings[0].fix)}"
        yield _code(finding_command(findings[0]))


def _cost(results: Results) -> str:
    costs = (
        [
            m.name, EVIDENCE_NAMES[m.evidence], duration(m.control), duration(m.hooked),
            f"{m.ratio:.2f} ({m.low:.2f} to {m.high:.2f})",
        ]
        for m in results.bench
    )  # fmt: skip
    return _table(["measure", "evidence", "control", "hooked", "ratio"], costs)


def render_markdown(subject: Subject) -> str:
    heading, *grounds = _head(subject.results)
    blocks = [
        heading,
        _promises(subject.results),
        *(_gate(subject.gate, subject.results) if subject.gate else ()),
        *(_comparison(tables.compare(subject.runs)) if len(subject.runs) > 1 else ()),
        *_findings(subject),
        *[_cost(subject.results)] * bool(subject.results.bench),
        " ".join(grounds),
    ]
    return "\n\n".join(blocks) + "\n"
