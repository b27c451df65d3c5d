"""What a verdict covers: how much was decided, and what was not tested and why."""

from collections import Counter
from collections.abc import Iterator

from cuconform.gate.wording import counted, listed
from cuconform.render.scope import scope_of
from cuconform.results.coverage import totals_of
from cuconform.results.model import FAILURES, NO_TOOLKIT, NOT_REACHED, RANK, Check, Detail, Results, Verdict

_MOST_REASONS = 3
_ALIKE = {
    "needs a newer driver": "their CUDA version needs a newer driver",
    "lacks": "the driver lacks a function that they call",
    "which gave 2 (": "they need an allocation that is larger than the limit",
    "could not go on": "the program stopped at a refusal that the manifest allows",
}
_BY_CAUSE = {
    NOT_REACHED: "their test calls nothing that the hook intercepts",
    NO_TOOLKIT: "their toolkit could not be fetched",
    "limit-not-stated": "the manifest has no `memory_limit`",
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
    alike = (words for part, words in _ALIKE.items() if part in detail.actual)
    return _BY_CAUSE.get(detail.cause) or next(alike, detail.actual)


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


def missing_toolkits(results: Results) -> list[str]:
    """A line for each reason."""
    toolkits: dict[str, set[str]] = {}
    for cell in results.cells:
        if cell.lacks_toolkit and (detail := cell.checks[0].detail):
            toolkits.setdefault(detail.actual, set()).add(cell.toolkit)
    return [
        f"CUDA {', '.join(sorted(names))} did not run on the GPU: {why}" for why, names in toolkits.items()
    ]


def _accepted(details: list[Detail]) -> Iterator[str]:
    for reason, count in Counter(detail.accepted for detail in details if detail.accepted).most_common():
        names = dict.fromkeys(name for d in details if d.accepted == reason for name in d.entries[:1])
        yield f"accepted as undecided: {counted(count, 'check')} of {listed(names, 3) or 'the process'} ({reason})"


def _untested(results: Results) -> list[tuple[int, str]]:
    """The commonest reasons, and then as many more as it takes to leave fewer unexplained than any of them."""
    reasons = Counter(filter(None, (_why_untested(check) for check in results.checks if check.detail)))
    shown, left = list[tuple[int, str]](), reasons.total()
    for reason, count in reasons.most_common():
        if len(shown) >= _MOST_REASONS and left < shown[0][0]:
            break
        shown.append((count, f"({reason})"))
        left -= count
    return shown + [(left, "for other reasons")] * bool(left)


def _unconfirmed(details: list[Detail]) -> list[str]:
    once = sum(detail.seen_once for detail in details)
    return [f"{counted(once, 'failure')} not confirmed by a second run"] * bool(once)


def _texts(results: Results, kind: str) -> set[str]:
    return {fact.text for cell in results.cells for fact in cell.facts if fact.kind == kind}


def _real_clock(results: Results) -> list[str]:
    reasons = _texts(results, "real-clock")
    return [f"on the real clock ({listed(sorted(reasons), 2)})"] * bool(reasons)


def _allowances(results: Results) -> list[str]:
    used = _texts(results, "allowance")
    return [f"{counted(len(used), 'allowance')} used"] * bool(used)


def share_in_words(results: Results) -> str:
    """Empty for a run that has no count."""
    totals = totals_of(results)
    return f"{100 * totals['run'] // totals['blocks']}% of the hook's code ran" if totals["blocks"] else ""


def counts_in_words(results: Results) -> str:
    """Each verdict's count. Skipped checks are counted apart, as the verdict line gives their reasons."""
    told = [check for check in results.checks if check.detail]
    erring = {check.verdict for check in told if check.detail and check.detail.severity == "error"}
    skipped = Counter(check.verdict for check in told if _why_untested(check))
    counts = results.verdicts - skipped
    parts = [
        f"{counts[verdict]:,} {verdict}" + " (only warnings)" * (verdict in FAILURES - erring)
        for verdict in sorted(counts, key=lambda verdict: (verdict != Verdict.PASS, -RANK[verdict]))
    ]
    parts += [f"{skipped.total():,} skipped"] * bool(skipped)
    return f"{results.verdicts.total():,} checks: {', '.join(parts)}"


def extent_of(results: Results) -> str:
    counts, details = results.verdicts, results.details
    decided = sum(counts[verdict] for verdict in (Verdict.PASS, *FAILURES))
    untested = ", ".join(f"{count:,} {reason}" for count, reason in _untested(results))
    parts = [
        f"{counted(decided, 'check')} judged",
        *filter(None, [share_in_words(results)]),
        *_allowances(results),
        *_real_clock(results),
        *_unconfirmed(details),
        *_accepted(details),
    ]
    return "; ".join(parts + [f"skipped checks: {untested}"] * bool(untested))


def untested_of(results: Results) -> list[str]:
    """All that the verdict does not cover, a line each."""
    details = results.details
    chosen = {cell.case for cell in results.cells}
    left_out = {case.partition(".")[0] for case in results.run.cases} - {
        case.partition(".")[0] for case in chosen
    }
    limits, scope = untested_limits(results), scope_of(results)
    return [
        *["anything on a GPU"] * all(cell.evidence != "gpu" for cell in results.cells),
        *[f"the rest of the matrix: the verdict holds only {scope}"] * bool(scope),
        *missing_toolkits(results),
        *[limits] * bool(limits),
        *[f"suites that did not run: {', '.join(sorted(left_out))}"] * bool(left_out),
        *(f"{counted(count, 'check')} {reason}" for count, reason in _untested(results)),
        *_accepted(details),
        *_unconfirmed(details),
    ]
