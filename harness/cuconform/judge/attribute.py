"""Step 4: from the deviations that stand to one verdict for each check. `findings` then groups the checks."""

import re
from collections.abc import Callable, Iterable

from cuconform.judge import causes, describe, doubt
from cuconform.judge.align import align
from cuconform.judge.allow import Allowed, Terms, manifest_line
from cuconform.judge.causes import Stage
from cuconform.judge.compare import compare
from cuconform.judge.compare.process import Process
from cuconform.judge.deviation import Deviation
from cuconform.judge.exchange import NEVER, Exchange
from cuconform.layouts.script import Need
from cuconform.layouts.trace import Side
from cuconform.results.model import RANK, Addresses, Check, Detail, Judgement, Verdict
from cuconform.trace.format import OF_DRIVER, Call, Frame, Lookup
from cuconform.trace.steps import EXIT, Ending, Outcome, Step, Trace
from cuconform.trace.values import outputs_of

PASSED: Judgement = (Verdict.PASS, None)
UNCLAIMED: Judgement = (Verdict.UNCLAIMED, None)
_LEFT_ALONE = Allowed([], is_unclaimed=True)


def judgement_of(deviation: Deviation) -> Judgement:
    cause = deviation.cause
    detail = Detail(
        cause.name, deviation.severity, deviation.expected, deviation.actual, deviation.entries,
        manifest_line(deviation.excuses), site=deviation.site, advice=deviation.advice, reached=deviation.reached,
        addresses=deviation.addresses, value=deviation.value,
    )  # fmt: skip
    return cause.verdict, detail


def _explaining(deviations: list[Deviation]) -> Deviation:
    return min(deviations, key=lambda deviation: (deviation.severity != "error", deviation.cause.stage))


def _faults(deviations: list[Deviation]) -> tuple[str, ...]:
    """Most follow from the one that explains them, but a gate must notice when there is one more."""
    errors = (deviation for deviation in deviations if deviation.severity == "error")
    faults = {" ".join(filter(None, (each.cause.name, re.sub(r"\[\d+\]", "", each.part)))) for each in errors}
    return tuple(sorted(faults)) if len(faults) > 1 or any(" " in fault for fault in faults) else ()


def frames_of(exchange: Exchange, of_own_call: bool = False) -> tuple[Frame, ...]:
    """One stack, down to the wrapper: where the hook passed the call on, or made a call of its own that failed."""
    own = [below for below in exchange.own if below.result] if of_own_call else []
    stacks = ([frame for frame in below.stack if frame.side == Side.HOOK] for below in (*own, *exchange.sent))
    lookup = exchange.call.lookup
    wrapper = [lookup.wrapper] if lookup and lookup.wrapper else []
    return tuple(dict.fromkeys(next(filter(None, stacks), []) + wrapper))


def _passed(allowed: Allowed) -> Judgement:
    if allowed.is_unclaimed:
        return UNCLAIMED
    return (Verdict.PASS, Detail(actual=allowed.note)) if allowed.note else PASSED


class Judge:
    """The four steps for one hooked process. Its calls must be judged in their order."""

    def __init__(
        self, control: Trace, hooked: Outcome, terms: Terms, trusts_answers: bool = False, fills: bool = False
    ) -> None:
        exchanges = align(control, hooked.trace)
        self.exchanges: dict[Call, Exchange] = {exchange.call: exchange for exchange in exchanges}
        self.process = Process(hooked, exchanges, terms.hook)
        self.terms, self.usage = terms, terms.usage(list(self.exchanges), fills)
        self.doubts = doubt.Doubts(self.process, trusts_answers)
        self._changed_to: set[int | None] = set()  # the values of arguments that were changed on purpose
        self._changed_outputs: set[Call] = set()

    @classmethod
    def of_lookups(cls, terms: Terms, hooked: Outcome | None = None) -> "Judge":
        """Lookups are held to the profile, so they need no control run."""
        empty = Trace({}, [], [], EXIT)
        return cls(empty, hooked or Outcome(empty, Ending("exit", 0), ""), terms)

    def is_left_alone(self, lookup: Lookup | None) -> bool:
        """Most of a program's functions are none of the hook's business, and no rule need look at them."""
        return bool(
            lookup and lookup.owner == OF_DRIVER and lookup.given == lookup.entry in self.terms.left_alone
        )

    def call(self, exchange: Exchange) -> Judgement:
        call = exchange.call
        if not call.hooked and self.is_left_alone(call.lookup):
            allowed: Allowed | None = _LEFT_ALONE
        else:
            deviations = compare(exchange, self.process)
            allowed = self.terms.allow(deviations, call, self.usage) if deviations else None
        self.usage.count(
            call, is_passed_by=not call.hooked and exchange.entry.family in self.terms.hook.families
        )
        if allowed is None:
            return doubt.unproven(exchange) or PASSED
        for each in allowed.excused:
            self._changed_to.add(each.received)
            if each.cause is causes.OUTPUT_CHANGED and not exchange.entry.meaning.limited:
                self._changed_outputs.add(call)
        if not allowed.left:
            return (not allowed.note and doubt.unproven(exchange)) or _passed(allowed)
        deviation = _explaining(allowed.left)
        known = deviation.addresses or Addresses()
        frames = frames_of(exchange, of_own_call=deviation.cause.stage == Stage.HARM)
        if deviation.cause is causes.OUT_OF_MEMORY:  # a count that is too high was most often not lowered
            frames = (
                self.code_of(lambda other: other.entry.capability == "free" and other.call.at < call.at)
                or frames
            )
        if not known.threads:
            deviation = deviation._replace(addresses=Addresses(known.frames or frames))
        return self._weighed(deviation, allowed, exchange, exchange.end)

    def _weighed(
        self, deviation: Deviation, allowed: Allowed, exchange: Exchange | None, until: int
    ) -> Judgement:
        verdict, detail = judgement_of(deviation)
        needed = [manifest_line(each.excuses) for each in allowed.left if each.severity == "error"]
        lines = ", ".join(dict.fromkeys((manifest_line(deviation.excuses), *needed))) * all(needed)
        detail = detail and detail._replace(faults=_faults(allowed.left), allow=lines)
        return self.doubts.weigh(deviation, (verdict, detail), exchange, until)

    def shows_an_intended_change(self, call: Call) -> bool:
        """Whether this query gives a value that the manifest lets the hook put there."""
        values = (value.number for value in outputs_of(call).values())
        return call in self._changed_outputs or not self._changed_to.isdisjoint(values)

    def code_of(self, is_wanted: Callable[[Exchange], bool]) -> tuple[Frame, ...]:
        """What the hook ran in the last such call."""
        wanted = (each for each in reversed(self.process.exchanges) if each.call.hooked and is_wanted(each))
        return next(map(frames_of, wanted), ())

    def other(self, deviations: Iterable[Deviation], until: int = NEVER) -> Judgement:
        """For deviations that belong to no call: a lookup's, a step's, or a death between calls."""
        allowed = self.terms.allow(deviations)
        if not allowed.left:
            return _passed(allowed)
        deviation = _explaining(allowed.left)
        return self._weighed(deviation, allowed, None, until)

    def lookup(self, lookup: Lookup, deviations: Iterable[Deviation]) -> Judgement:
        """An error has the driver's answers beside those that were given."""
        verdict, detail = self.other(deviations)
        if detail is None or detail.severity != "error":
            return verdict, detail
        control, hooked = zip(*describe.lookups_to(lookup, self.terms.hook.profile), strict=True)
        return verdict, detail._replace(control=control, hooked=hooked)


def worst(checks: Iterable[Check]) -> list[Check]:
    """One check for each key: the worst, or of equals the first, with the faults of all its errors."""
    kept: dict[tuple[str, str, str], Check] = {}
    for check in checks:
        old = kept.setdefault(key := check[:3], check)
        if old is check or not (check.detail or check.verdict != old.verdict):
            continue
        if _weight(check) > _weight(old):
            kept[key] = check
        if check.detail and old.faults != check.faults and _weight(old)[0] and _weight(check)[0]:
            faults = tuple(sorted({*old.faults, *check.faults}))
            kept[key] = kept[key]._replace(detail=(kept[key].detail or Detail())._replace(faults=faults))
    return list(kept.values())


def _weight(check: Check) -> tuple[bool, int, bool]:
    detail = check.detail or Detail()
    return detail.severity == "error", RANK[check.verdict], bool(detail.gap)


def with_calls(judgement: Judgement, control: Step | None, hooked: Step, place: int) -> Judgement:
    """An error or a gap, with both runs' calls around that place."""
    verdict, detail = judgement
    if detail is None or not (detail.severity == "error" or (detail.severity and detail.gap)):
        return judgement
    own = sum(call.need != Need.MEASURE for call in hooked.calls[: max(place, 0)])
    judged = hooked.calls[place : place + 1]
    (without, _), (lines, number) = (describe.calls_around(step, own, *judged) for step in (control, hooked))
    known = detail.addresses or Addresses()
    addresses = known._replace(at=known.at or next((call.at for call in judged), 0))
    return verdict, detail._replace(control=without, hooked=lines, judged_line=number, addresses=addresses)
