"""What a fault does to those who use the hook, and so which finding comes first."""

from typing import get_args

from cuconform.judge import causes
from cuconform.judge.causes import CASE, Cause
from cuconform.results.model import UNDECIDED, CellResult, Finding, Harm, Verdict

HARMS: dict[Harm, str] = {
    "escape": "a limit is exceeded",
    "crash": "a crash or a hang",
    "data": "wrong data, or a missed call",
    "code": "a call is refused, or gives the wrong code",
    "formality": "few programs would notice",
}
_BY_CAUSE: dict[Harm, tuple[Cause, ...]] = {
    "escape": (
        causes.QUOTA_ESCAPE, causes.OVER_LIMIT, causes.COMPUTE_ESCAPE, causes.LIMIT_DROPPED, causes.REFUSAL_LEAKS,
        causes.ROUNDING_UNCOUNTED,
    ),
    "crash": (
        causes.EXPORT_MISSING, causes.STARVED, causes.LOCK_NOT_HELD, causes.SIGNAL_HANDLER_CHANGED,
        causes.INVALID_HANDLE,
    ),
    "code": (
        causes.ERROR_HIDDEN, causes.RESULT_CHANGED, causes.REFUSED, causes.FREE_REFUSED, causes.OUT_OF_MEMORY,
        causes.REFUSAL_CODE, causes.STATE_DIFFERS, causes.HIDES_PRESENT, causes.DEFERRED,
    ),
    "formality": (
        causes.RESOLVER_STATUS, causes.OFFERS_ABSENT, causes.OUT_OF_RANGE, causes.EXPORT_VISIBLE, causes.TWIN_VERSION,
        causes.LEGACY_MISSED, causes.RTLD_NEXT, causes.SIBLING,
    ),
}  # fmt: skip


def harm_of(cause: Cause, cell: CellResult) -> Harm:
    if cause.verdict in (Verdict.CRASHED, Verdict.TIMED_OUT):
        return "crash"
    if cause.verdict in UNDECIDED:
        return "formality"
    if cause.name.startswith(CASE):
        return cell.harm
    return next((harm for harm, members in _BY_CAUSE.items() if cause in members), "data")


def urgency(finding: Finding) -> tuple[object, ...]:
    """A sort key. A finding moves up one step of harm if a real program takes its path, and another if one fails there.
    Among warnings, those that keep a run from being judged lead."""
    step = get_args(Harm).index(finding.harm)
    met = (bool(finding.affects) + bool(finding.seen_to_fail)) * (finding.harm != "formality")
    return (
        finding.severity != "error",
        finding.kind not in UNDECIDED,
        step - met,
        -len(finding.seen_to_fail),
        step,
        -len(finding.affects),
        -finding.checks,
        finding.id,
    )
