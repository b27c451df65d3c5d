"""The report as JUnit XML: a test for each cell, by suite, and one for the gate."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from cuconform.gate.wording import counted, listed
from cuconform.render.changes import change_in_words
from cuconform.render.command import cell_command
from cuconform.render.pagedata import shortened
from cuconform.render.scope import with_scope
from cuconform.render.subject import State, Subject, conclusion_of, state_of
from cuconform.render.text import printable
from cuconform.results.model import CellResult, Check, Results, Verdict

_MOST_CHECKS = 20
_MOST_OUTPUT = 2000
_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def _xml(text: str) -> str:
    return re.sub("[\ufffe\uffff]", lambda match: ascii(match[0])[1:-1], printable(text))


def _add(parent: Element, tag: str, body: str = "", **attributes: str) -> Element:
    element = SubElement(parent, tag, {key: _xml(value) for key, value in attributes.items()})
    element.text = _xml(body) or None
    return element


def _add_outcome(test: Element, tag: str, message: str, lines: Iterable[str] = (), **attributes: str) -> None:
    """Some viewers show the message alone, and GitLab the body alone."""
    _add(test, tag, "\n".join((message, *lines)), **attributes, message=message)


def _lines(checks: list[Check]) -> Iterator[str]:
    for check in checks[:_MOST_CHECKS]:
        detail = check.detail
        expected = f"expected {detail.expected}; but " if detail and detail.expected else ""
        yield f"{check.verdict}: {check.id}: {expected}{detail.actual if detail else ''}"
    if len(checks) > _MOST_CHECKS:
        yield f"and {len(checks) - _MOST_CHECKS:,} more"


def _add_cell(suite: Element, cell: CellResult, subject: Subject, known: set[str]) -> None:
    test = _add(
        suite, "testcase", classname=cell.case, name=f"{cell.id} ({cell.evidence}, driver {cell.driver})"
    )
    test.set("time", f"{cell.seconds:.3f}")
    errors = [check for check in cell.checks if state_of(check) == State.ERROR]
    fresh = [check for check in errors if check.finding not in known]
    broken = [check for check in cell.checks if check.verdict == Verdict.BROKEN]
    if faults := fresh or broken:
        lines = [cell.requirement, *_lines(faults), cell_command(subject.results.run, cell)]
        message = f"{counted(len(faults), 'check')}: {listed(check.finding for check in faults)}"
        _add_outcome(test, "failure" if fresh else "error", message, lines, type=faults[0].verdict)
        if cell.output:
            _add(test, "system-out", shortened(cell.output, _MOST_OUTPUT))
    elif errors:
        _add_outcome(test, "skipped", f"known in the baseline: {listed(check.finding for check in errors)}")
    elif all(check.verdict in (Verdict.UNSUPPORTED, Verdict.INCONCLUSIVE) for check in cell.checks):
        _add_outcome(test, "skipped", next(_lines(cell.checks), "no checks"))
    elif warnings := [check for check in cell.checks if state_of(check) == State.WARNING]:
        _add(test, "system-out", f"warnings: {listed(check.finding for check in warnings)}")


def _add_run(root: Element, results: Results) -> None:
    """A narrowed run is named in a test of its own, since viewers do not show the root."""
    conclusion = conclusion_of(results)
    if not (conclusion.caveat or conclusion.scope):
        return
    suite = _add(root, "testsuite", name="run")
    if conclusion.caveat:
        test = _add(suite, "testcase", classname="run", name="the run can be judged")
        _add_outcome(test, "error", conclusion.caveat, results.missing, type="undecided")
    if conclusion.scope:
        test = _add(suite, "testcase", classname="run", name=f"the verdict holds only {conclusion.scope}")
        _add_outcome(test, "skipped", f"{results.run.hook} {conclusion.verdict}")


def render_junit(subject: Subject) -> str:
    results = subject.results
    root = Element("testsuites", name=_xml(with_scope(f"cuconform: {results.run.hook}", results)))
    known = {finding.id for finding in results.findings if subject.is_known(finding)}
    suites: dict[str, list[CellResult]] = defaultdict(list)
    for cell in results.cells:
        suites[cell.suite].append(cell)
    for name, cells in sorted(suites.items()):
        suite = _add(root, "testsuite", name=name)
        for cell in cells:
            _add_cell(suite, cell, subject, known)
    _add_run(root, results)
    if subject.gate:
        test = _add(
            _add(root, "testsuite", name="gate"), "testcase", classname="gate", name="the baseline holds"
        )
        if failures := subject.gate.failures:
            message = listed(change.kind.label for change in failures)
            _add_outcome(test, "failure", message, map(change_in_words, failures), type="gate")
    for element in (root, *root):
        element.set("tests", str(len(element.findall(".//testcase"))))
        element.set("time", f"{sum(float(test.get('time', 0)) for test in element.iter('testcase')):.3f}")
        element.attrib |= {key: str(len(element.findall(f".//{tag}"))) for key, tag in _COUNTS.items()}
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'
