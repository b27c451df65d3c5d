"""What a verdict covers: how much was decided, and what was not tested and why."""

from collections import Counter

from cuconform.gate.wording import counted, listed
from cuconform.results.model import FAILURES, NOT_REACHED, Check, Results, Verdict

_MOST_REASONS = 3
_BY_CAUSE = {
    NOT_REACHED: "nothing in their cells reached the hook",
    "follows": "they follow another failure",
    "skipped": "something that they need failed",
    "unmodelled": "they follow a call that the stand-in does not model",
    "guess": "the hook died on guessed arguments",
    "broken": "their control run went wrong",
}


def _why_untested(check: Check) -> str:
    detail = check.detail
    if detail is None or detail.accepted or check.verdict in (Verdict.PASS, *FAILURES):
        return ""
    if check.verdict == Verdict.UNCLAIMED and detail.cause != NOT_REACHED:
        return ""
    return _BY_CAUSE.get(detail.cause, detail.actual)


def untested_limits(results: Results) -> str:
    """Nothing for a run of a few other suites, which nobody takes for the whole."""
    suites = {cell.suite for cell in results.cells}
    if "calls" not in suites or results.run.finding:
        return ""
    kinds = {
        suite: kind for suite, kind in (("quota", "memory"), ("compute", "compute")) if suite not in suites
    }
    needs = ", and ".join(f"the suite `{suite}` with `{kind}_limit`" for suite, kind in kinds.items())
    return (
        f"no {' or '.join(kinds.values())} limit was tested; that takes {needs} in a manifest"
        if kinds
        else ""
    )


def extent_of(results: Results) -> str:
    checks = [check for cell in results.cells for check in cell.checks]
    decided = sum(check.verdict in (Verdict.PASS, *FAILURES) for check in checks)
    parts = [f"{counted(decided, 'check')} decided"]
    details = [check.detail for check in checks if check.detail]
    if once := sum(detail.seen_once for detail in details):
        parts.append(f"{counted(once, 'failure')} not confirmed by a second run")
    accepted = Counter(detail.accepted for detail in details if detail.accepted)
    for reason, count in accepted.most_common():
        names = dict.fromkeys(name for d in details if d.accepted == reason for name in d.entries[:1])
        parts.append(
            f"accepted as undecided: {counted(count, 'check')} of {listed(names, 3) or 'the process'} ({reason})"
        )
    reasons = Counter(filter(None, map(_why_untested, checks)))
    shown = [f"{count:,} ({reason})" for reason, count in reasons.most_common(_MOST_REASONS)]
    if others := reasons.total() - sum(count for _, count in reasons.most_common(_MOST_REASONS)):
        shown.append(f"{others:,} for other reasons")
    return "; ".join((*parts, *([f"not tested: {', '.join(shown)}"] if shown else [])))
