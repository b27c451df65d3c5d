"""Doubt: when a failure may not be the hook's fault. It never becomes a pass, and it is handled only here.

A failure is in doubt if it could depend on an earlier failure, on a call that the stand-in does not model, or on an
argument that was a guess. One that stays so is a gap, and a run with a gap cannot say that the hook conforms.
"""

from collections.abc import Iterable, Sequence

from cuconform.api.layout import gives_only_pointers
from cuconform.judge import causes, describe
from cuconform.judge.causes import Cause, Stage
from cuconform.judge.compare.process import Process
from cuconform.judge.deviation import Deviation
from cuconform.judge.exchange import Exchange
from cuconform.layouts.trace import Side
from cuconform.results.model import FAILURES, NOT_REACHED, Check, Detail, Judgement, Verdict
from cuconform.trace.format import RETURNED, UNMODELLED, Call
from cuconform.trace.steps import Ending, Manner, Outcome
from cuconform.trace.values import Sort, inputs_of, outputs_of

FOLLOWS = "follows"  # the cause of a failure that an earlier one could have caused; it makes no finding
PROCESS = "the process"  # a gap that is in no one call


def _gap(
    cause: Cause, expected: str, actual: str, where: str, *entries: str, suspected: str = ""
) -> Judgement:
    detail = Detail(
        cause.name, "warning", expected, actual, entries, gap=where or PROCESS, suspected=suspected
    )
    return Verdict.INCONCLUSIVE, detail


def _unanswered(hooked: Outcome, exchanges: Sequence[Exchange]) -> list[Call]:
    """Where the control run met the same lack, the program's own call is all that it touches."""
    lacking = [b for step in hooked.trace.steps.values() for b in step.below if b.flags & UNMODELLED]
    touched = (e for e in exchanges if any(below.unmodelled for below in e.sent)) if lacking else ()
    alike = (e for e in touched if e.control and any(below.unmodelled for below in e.control.children))
    shared = {below for exchange in alike for below in exchange.sent}
    return [below for below in lacking if below not in shared]


def _got_made_up_memory(exchange: Exchange) -> bool:
    """Whether a script gave the hook something to look into, such as an export table, where a driver has the real one."""
    below = exchange.below
    if below is None or below.result or not below.scripted:
        return False
    return any(value.sort in (Sort.POINTER, Sort.BYTES) for value in outputs_of(below).values())


class Doubts:
    """What has happened in one process, told in the order of the program's calls."""

    def __init__(self, process: Process, trusts_answers: bool = False) -> None:
        self.process, hooked, exchanges = process, process.outcome, process.exchanges
        self.unmodelled = [
            below for below in _unanswered(hooked, exchanges) if below.result or not trusts_answers
        ]
        self.has_other_driver = any(item.side == Side.OTHER_DRIVER for item in hooked.trace.loaded)
        self.has_deaths = bool(hooked.sites)
        self.earlier, self.since = "", 0  # the first fault, and its place in the trace

    def weigh(
        self, deviation: Deviation, judgement: Judgement, exchange: Exchange | None, until: int
    ) -> Judgement:
        """`judgement` is what the deviation comes to if nothing is in doubt. `until` is its place in the trace."""
        doubtful = (
            self._doubt(deviation, judgement, exchange, until) if deviation.cause.depends_on_state else None
        )
        if deviation.cause is causes.UNSEEN:
            doubtful = _gap(causes.UNSEEN, "", deviation.actual, deviation.entries[0], *deviation.entries)
        if deviation.cause is causes.LIMIT_NOT_STATED:
            doubtful = _gap(*deviation[:3], deviation.entries[0], *deviation.entries)
            is_refusal = exchange and exchange.call.result and not exchange.is_made_up
            self.earlier = self.earlier or f"{deviation.entries[0]} was refused" * bool(is_refusal)
        is_first = not self.earlier or until <= self.since
        if is_first and doubtful is None and deviation.severity == "error" and _disturbs(deviation, exchange):
            self.earlier = f"the fault in {next(iter(deviation.entries), 'an earlier step')}"
            self.since = exchange.call.at if exchange else 0
        return doubtful or judgement

    def _doubt(
        self, deviation: Deviation, judgement: Judgement, exchange: Exchange | None, until: int
    ) -> Judgement | None:
        cause, expected, actual = deviation[:3]
        where = exchange.entry.name if exchange else ""
        if exchange and (guess := _guess(deviation, exchange)):
            return guess
        if self.earlier and self.since < until:
            detail = Detail(FOLLOWS, "", expected, f"{actual}, after {self.earlier}", gap=where or PROCESS)
            return Verdict.INCONCLUSIVE, detail
        if self.has_other_driver and cause is causes.SWALLOWED:
            return _gap(
                causes.UNSEEN,
                "",
                "the hook has loaded a driver that the witness is not in front of",
                where,
                where,
            )
        lacking = self._lacking(deviation, exchange, until)
        if lacking and not (exchange and self._is_despite_own_runtime(deviation, exchange, lacking)):
            reason = f"{actual}, after a call to {lacking.entry}, which the stand-in does not model"
            # A step fails in one way wherever its other process dies, so that proves nothing on a second try.
            is_telling = exchange or deviation.site or not self.has_deaths
            can_be_tried = is_telling and lacking.unmodelled and self._can_be_answered(until)
            suspected = Check("", "", "", *judgement).finding if can_be_tried else ""
            return _gap(causes.UNMODELLED, expected, reason, where, lacking.entry, suspected=suspected)
        return None

    def _is_despite_own_runtime(self, deviation: Deviation, exchange: Exchange, lacking: Call) -> bool:
        """A runtime that is linked into the hook cannot start on the stand-in, and tells the hook so. That does not
        explain a death on the program's null pointer, nor a failure of an entry point that has worked since then."""
        if not (self.process.hook.has_own_runtime and gives_only_pointers(lacking.entry)):
            return False
        call, manner = exchange.call, deviation.site.partition("-in-")[0]
        if manner == Manner.NULL and any(p[0] == "&" and not v.number for p, v in inputs_of(call).items()):
            return True
        earlier = (other.call for other in self.process.exchanges[: self.process.places[exchange]])
        return manner not in (Manner.EXIT, Manner.ABORT) and any(
            c.entry == call.entry and c.returned and not c.result and c.end > lacking.at for c in earlier
        )

    def _can_be_answered(self, until: int) -> bool:
        return all(gives_only_pointers(below.entry) for below in self.unmodelled if below.at < until)

    def _lacking(self, deviation: Deviation, exchange: Exchange | None, until: int) -> Call | None:
        """The latest unanswered call that the hook could have acted on. The driver's own answer needs one in this call."""
        if exchange and _got_made_up_memory(exchange):
            return exchange.below
        since = exchange.call.at if exchange and deviation.cause is causes.STATE_DIFFERS else 0
        return next((below for below in reversed(self.unmodelled) if since < below.at < until), None)


def _disturbs(deviation: Deviation, exchange: Exchange | None) -> bool:
    """Whether the program or the driver may now be in another state than in the control run."""
    harmless = (causes.RESOLVER_STATUS, causes.DEFERRED, causes.SIGNAL_HANDLER_CHANGED, causes.SIGNAL_MASK_CHANGED,
                causes.FOLDER_CHANGED, causes.LOCK_NOT_HELD, causes.PRINTS)  # fmt: skip
    if deviation.cause.verdict not in FAILURES - {Verdict.BYPASSED} or deviation.cause in harmless:
        return False
    is_misled = deviation.cause.verdict == Verdict.WRONG_ENTRY
    if exchange is None:
        return not is_misled  # a wrong address does nothing until it is called
    is_unchanged = deviation.cause is causes.ARGUMENT_CHANGED or (is_misled and not exchange.call.result)
    return not (exchange.entry.effect.only_reads and is_unchanged)


def _guess(deviation: Deviation, exchange: Exchange) -> Judgement | None:
    """A hook may refuse what the sweep could not make valid, in its own way. It may die only of a guess."""
    name, control, guessed = exchange.entry.name, exchange.control, ", ".join(exchange.guessed)
    if deviation.cause.stage == Stage.DEATH:
        reason = f"{deviation.actual}, but the sweep could only guess {guessed}"
        return _gap(causes.GUESS, deviation.expected, reason, name, name) if guessed else None
    if guessed and deviation.cause is not causes.REROUTED:
        return untested("the hook did not pass on arguments that were a guess", name)
    if exchange.is_made_up and control and control.result and not exchange.sent:
        return untested("the hook answered invalid arguments in its own way", name)
    return None


def untested(reason: str, entry: str) -> Judgement:
    """Nothing went wrong, and nothing was shown to be right."""
    return Verdict.INCONCLUSIVE, Detail(actual=reason, entries=(entry,))


def unproven(exchange: Exchange) -> Judgement | None:
    """For a call with no deviation: why it is still no pass."""
    if not exchange.call.flags & RETURNED:
        return untested("another thread ended the process during this call", exchange.entry.name)
    if exchange.sent or not exchange.call.hooked or exchange.has_true_answer:
        return None
    if exchange.control and exchange.control.result:
        return Verdict.UNSUPPORTED, Detail(
            actual="the hook did not pass the call on, so no error could be injected"
        )
    if exchange.entry.effect.only_reads and exchange.call.outputs and not exchange.call.result:
        return untested(
            "the hook answered by itself, and the stand-in has no true answer", exchange.entry.name
        )
    return None


def skipped(step: str, subject: str, reason: str, due_to: Iterable[Check]) -> Check:
    """A check that could not be made. `due_to` are the checks of the step that kept it from being made."""
    details = [
        check.detail
        for check in due_to
        if check.detail and (check.detail.gap or check.detail.severity == "error")
    ]
    entries = (
        name for detail in details for name in (detail.gap, *detail.entries) if name not in ("", PROCESS)
    )
    is_explained = bool(details)  # then that failure's own finding says enough
    detail = Detail(
        causes.SKIPPED.name, "" if is_explained else "warning", "", f"not run: {reason}",
        tuple(dict.fromkeys((*filter(None, [subject]), *entries))), gap=subject or PROCESS,
    )  # fmt: skip
    return Check(step, subject, "", Verdict.INCONCLUSIVE, detail)


def needs_object(step: str, subject: str, failed: Exchange, judgement: Judgement) -> Check:
    """A made-up call for which an object could not be made."""
    reason = (
        f"they need {failed.entry.name}, which gave {describe.code(failed.call.result, failed.entry.name)}"
    )
    if judgement[0] in (Verdict.PASS, Verdict.UNCLAIMED, Verdict.UNSUPPORTED):
        return Check(step, subject, "", Verdict.UNSUPPORTED, Detail(actual=reason))
    if judgement[1] and judgement[0] == Verdict.INCONCLUSIVE and not judgement[1].gap:
        return Check(step, subject, "", *untested(reason, subject))
    return skipped(step, subject, reason, [Check(step, "", "", *judgement)])


def machine_busy(expected: str, actual: str, entry: str) -> Judgement:
    return _gap(causes.MACHINE_BUSY, expected, actual, entry, entry)


def program_failed(ending: Ending) -> Judgement:
    return _gap(causes.PROGRAM_FAILED, "the program succeeds", f"it {ending}", "")


def unconfirmed(check: Check) -> Check:
    """A hang that was seen only with a shortened time limit."""
    detail = check.detail or Detail()
    reason = "it made no progress for a short while, and was not given the whole time limit"
    return Check(
        *check.key, *_gap(causes.UNCONFIRMED, detail.expected, reason, check.subject, *detail.entries)
    )


def is_in_doubt(check: Check) -> bool:
    """Whether running the step by itself could decide it."""
    return check.detail is not None and check.detail.cause in (FOLLOWS, causes.UNMODELLED.name)


def awaits_other_answers(checks: Iterable[Check]) -> bool:
    return any(check.detail and check.detail.suspected for check in checks)


def with_other_answers(checks: Sequence[Check], others: Sequence[Check]) -> list[Check]:
    """`others` are from a run in which the unanswered calls succeeded, with pointers that cannot be followed.

    A failure that is the same under both answers depends on neither."""
    decided = {(other.key, other.finding): other for other in others if other.verdict in FAILURES}
    return [
        decided.get((check.key, check.detail.suspected if check.detail else ""), check) for check in checks
    ]


def without_idle_passes(checks: Iterable[Check]) -> list[Check]:
    """For a cell that never reached the hook: what passed there says nothing of it."""
    detail = Detail(NOT_REACHED, actual="nothing in this cell reached the hook")
    return [
        Check(*check.key, Verdict.UNCLAIMED, detail) if check.verdict == Verdict.PASS else check
        for check in checks
    ]
