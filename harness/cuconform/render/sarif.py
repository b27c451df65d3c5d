"""The report as SARIF 2.1.0, which puts each finding on the hook's line in a pull request."""

import json
import os
from pathlib import Path
from urllib.parse import quote

from cuconform.gate.wording import title_of
from cuconform.judge.harm import HARMS
from cuconform.render.command import finding_command
from cuconform.render.finding import example_of, what_happened, whom
from cuconform.render.subject import Subject, conclusion_of
from cuconform.render.text import one_line
from cuconform.results.model import Finding, Results, Where

Json = dict[str, object]


def _message(*texts: str) -> Json:
    """Brackets would make a link, and braces a placeholder."""
    text = "\n".join(map(one_line, texts))
    return {"text": text.translate({ord(c): f"\\{c}" for c in "\\[]"} | {ord(c): c * 2 for c in "{}"})}


def _location(where: Where, root: Path) -> Json:
    path = Path(os.path.normpath(root / where.file))
    is_inside = path.is_relative_to(root)
    relative = quote(os.fsencode(path.relative_to(root) if is_inside else path))
    artifact = {"uri": relative, "uriBaseId": "%SRCROOT%"} if is_inside else {"uri": path.as_uri()}
    physical = {"artifactLocation": artifact, "region": {"startLine": where.line or 1}}
    return {"physicalLocation": physical, "message": _message(where.function)}


def _places(finding: Finding, results: Results, root: Path) -> list[Where]:
    """Lines in the repository come first. With none, it is the manifest or the library, since one place is needed."""
    lines = [where for where in finding.where if where.file and where.line]
    lines.sort(key=lambda where: not Path(os.path.normpath(root / where.file)).is_relative_to(root))
    return lines or [Where(results.run.hook, "".join(results.run.hook_arguments[1:2]) or results.run.hook)]


def _result(finding: Finding, subject: Subject, root: Path) -> Json:
    first, *others = (_location(where, root) for where in _places(finding, subject.results, root))
    seen = what_happened(*example_of(finding, subject.results)) if finding.examples else ""
    result: Json = {
        "ruleId": finding.id,
        "level": finding.severity,
        "message": _message(
            finding.summary,
            seen,
            whom(finding) and f"Affects {whom(finding)}.",
            f"Fix: {finding.fix}",
            finding_command(finding),
        ),
        "locations": [first],
        "relatedLocations": [{"id": number, **other} for number, other in enumerate(others, 1)],
        "partialFingerprints": {"cuconformFinding/v1": finding.id},
    }
    if subject.gate:
        result["baselineState"] = "updated" if subject.gate.known_as(finding) in subject.gate.known else "new"
    return result


def _rule(finding: Finding) -> Json:
    return {
        "id": finding.id,
        "shortDescription": _message(title_of(finding)),
        "fullDescription": _message(finding.why),
        "help": _message(finding.fix),
        "properties": {"tags": [HARMS[finding.harm]]},
    }


def render_sarif(subject: Subject) -> str:
    """Paths are relative to the working folder, which in CI is the repository's root.
    Known findings are left out, since GitHub shows a suppressed result like any other."""
    results, root, conclusion = subject.results, Path.cwd(), conclusion_of(subject.results)
    caveat, verdict = conclusion.caveat, f"{results.run.hook} {conclusion.verdict}"
    notes = [{"level": "error", "message": _message(caveat)}] * bool(caveat)
    notes += [{"level": "note", "message": _message(verdict)}] * bool(conclusion.scope)
    findings = [finding for finding in subject.findings if not subject.is_known(finding)]
    tool = {"name": "cuconform", "version": results.run.version, "rules": [*map(_rule, findings)]}
    run = {
        "tool": {"driver": tool},
        "invocations": [{"executionSuccessful": not caveat, "toolExecutionNotifications": notes}],
        "results": [_result(finding, subject, root) for finding in findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"
