"""Step 4: from the deviations that stand to one verdict for each check. `findings` then groups the checks."""

from collections.abc import Iterable

from cuconform.judge import describe, doubt
from cuconform.judge.align import NEVER, Exchange, align
from cuconform.judge.allow import Allowed, Terms, manifest_line
from cuconform.judge.compare import compare
from cuconform.judge.compare.process import Process
from cuconform.judge.deviation import Deviation
from cuconform.results.model import RANK, Check, Detail, Judgement, Verdict
from cuconform.trace.format import Call
from cuconform.trace.steps import EXIT, Ending, Outcome, Step, Trace

PASSED: Judgement = (Verdict.PASS, None)


def judgement_of(deviation: Deviation) -> Judgement:
    cause = deviation.cause
    detail = Detail(
        cause.name, deviation.severity, deviation.expected, deviation.actual, deviation.entries,
        manifest_line(deviation.excuses), site=deviation.site, advice=deviation.advice,
    )  # fmt: skip
    return cause.verdict, detail


def _explaining(deviations: list[Deviation]) -> Deviation:
    return min(deviations, key=lambda deviation: (deviation.severity != "error", deviation.cause.stage))


def _passed(allowed: Allowed) -> Judgement:
    if allowed.is_unclaimed:
        return Verdict.UNCLAIMED, None
    return (Verdict.PASS, Detail(actual=allowed.note)) if allowed.note else PASSED


class Judge:
    """The four steps for one hooked process. Its calls must be judged in their order."""

    def __init__(
        self, control: Trace, hooked: Outcome, terms: Terms, trusts_answers: bool = False, fills: bool = False
    ) -> None:
        exchanges = align(control, hooked.trace)
        self.exchanges: dict[Call, Exchange] = {exchange.call: exchange for exchange in exchanges}
        self.process = Process(hooked, exchanges, terms.hook)
        self.terms, self.usage = terms, terms.usage(fills)
        self.doubts = doubt.Doubts(hooked, exchanges, trusts_answers)

    @classmethod
    def of_lookups(cls, terms: Terms, hooked: Outcome | None = None) -> "Judge":
        """Lookups are held to the profile, so they need no control run."""
        empty = Trace({}, [], [], EXIT)
        return cls(empty, hooked or Outcome(empty, Ending("exit", 0), ""), terms)

    def call(self, exchange: Exchange) -> Judgement:
        call = exchange.call
        allowed = self.terms.allow(compare(exchange, self.process), call, self.usage)
        self.usage.count(call)
        if not allowed.left:
            return (not allowed.note and doubt.unproven(exchange)) or _passed(allowed)
        deviation = _explaining(allowed.left)
        return self.doubts.weigh(deviation, judgement_of(deviation), exchange, exchange.end)

    def other(self, deviations: Iterable[Deviation], until: int = NEVER) -> Judgement:
        """For deviations that belong to no call: a lookup's, a step's, or a death between calls."""
        allowed = self.terms.allow(deviations)
        if not allowed.left:
            return _passed(allowed)
        deviation = _explaining(allowed.left)
        return self.doubts.weigh(deviation, judgement_of(deviation), None, until)


def worst(checks: Iterable[Check]) -> list[Check]:
    """One check for each key: the worst, and of equals an error before a warning, else the first."""
    kept: dict[tuple[str, str, str], Check] = {}
    for check in checks:
        old = kept.setdefault(key := check.key, check)
        if (
            old is not check
            and (check.detail or check.verdict != old.verdict)
            and _weight(check) > _weight(old)
        ):
            kept[key] = check
    return list(kept.values())


def _weight(check: Check) -> tuple[bool, int, bool]:
    detail = check.detail or Detail()
    return detail.severity == "error", RANK[check.verdict], bool(detail.gap)


def with_calls(judgement: Judgement, control: Step | None, hooked: Step, place: int) -> Judgement:
    """An error or a gap, with both runs' calls around that place."""
    verdict, detail = judgement
    if detail is None or not (detail.severity == "error" or (detail.severity and detail.gap)):
        return judgement
    around = (describe.calls_around(step, place) for step in (control, hooked))
    return verdict, detail._replace(control=next(around), hooked=next(around))
