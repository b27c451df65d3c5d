"""What a hook may do when something that it needs fails or is missing: refuse, go on, or stop with a message."""

import re

from cuconform.judge import causes
from cuconform.judge.allow import Terms
from cuconform.judge.attribute import PASSED, Judge, judgement_of
from cuconform.judge.compare import deaths
from cuconform.judge.control import failed_check
from cuconform.judge.deviation import Deviation
from cuconform.layouts.trace import MarkKind
from cuconform.results.model import Addresses, Judgement
from cuconform.scratch import PREFIX
from cuconform.trace.format import Mark
from cuconform.trace.steps import Manner, Outcome

PAST_LIMIT = "held past the limit"  # a probe's fact, in bytes
_STOPS = (Manner.EXIT, Manner.ABORT)
_ABORTED = ("signal", 6)
_VARYING = re.compile(rf"{PREFIX}\w+|\w*\d\w*")
_GIVE_UP = (
    "It printed something, and was still waiting. If it gives up later, raise `timeout` in the manifest."
)
_SAY_WHY = "Print what failed before you exit, or return an error."


def _marks(outcome: Outcome, kind: MarkKind) -> list[Mark]:
    return [mark for step in outcome.trace.steps.values() for mark in step.marks(kind)]


def _past_limit(outcome: Outcome) -> int:
    return next((m.value for m in _marks(outcome, MarkKind.FACT) if m.text == PAST_LIMIT), 0)


def is_untroubled(usual: Outcome) -> bool:
    """Whether the program gets through with nothing amiss. If not, other cases say why."""
    return not (usual.died or _marks(usual, MarkKind.EXPECT))


def _lines(outcome: Outcome) -> set[str]:
    """Without what differs from run to run: numbers, addresses and the scratch folder."""
    return {_VARYING.sub("", line).strip() for line in outcome.output.splitlines()} - {""}


def _has_spoken(usual: Outcome, troubled: Outcome) -> bool:
    return bool(_lines(troubled) - _lines(usual))


def _death(
    usual: Outcome, troubled: Outcome, terms: Terms, expected: str, may_wait: bool
) -> Deviation | None:
    """To exit with a failing status and no message is only a warning: it is neither a crash nor taken for success.
    So is to say what is missing and wait for it, since the wait may have an end."""
    ending = troubled.ending
    is_orderly = ending.kind == "exit" or ending == _ABORTED
    crashes = [site for site in troubled.sites if site.manner not in _STOPS]
    has_stopped = is_orderly and not crashes
    if has_stopped and _has_spoken(usual, troubled):
        return None
    process = Judge.of_lookups(terms, troubled).process
    in_calls = (death for exchange in process.exchanges for death in deaths.in_call(exchange, process))
    # The program's own stop may be blameless, so it must not be named for a child's crash.
    of_children = (
        deaths.in_child(process, site, expected)
        for site in crashes
        if is_orderly and site.pid != process.pid and not site.in_daemon
    )
    death = next(of_children, None) or next(in_calls, None) or deaths.outside_calls(process, expected)
    cause = causes.UNPREPARED_HANG if death.cause is causes.HANG else causes.UNPREPARED_CRASH
    if has_stopped and ending.kind == "exit" and ending.code:
        return death._replace(cause=cause, expected=expected, advice=_SAY_WHY, severity="warning")
    is_waiting = ending.hung and not death.site.startswith(Manner.LOCK) and death.cause is causes.HANG
    if may_wait and is_waiting and _has_spoken(usual, troubled):
        return death._replace(cause=cause, expected=expected, advice=_GIVE_UP, severity="warning")
    return death._replace(cause=cause, expected=expected, advice="")


def judge_trouble(
    usual: Outcome, troubled: Outcome, terms: Terms, trouble: str, failed: str = ""
) -> Judgement:
    """`failed` is the hook's own call that fails. With none, the hook may run unconfigured."""
    expected, named, deviation = f"with {trouble}, an error or a message", tuple(filter(None, [failed])), None
    if troubled.died:
        deviation = _death(usual, troubled, terms, expected, may_wait=not failed)
    elif wrong := _marks(troubled, MarkKind.EXPECT):
        unsent = Judge.of_lookups(terms, troubled).code_of(lambda exchange: not exchange.sent)
        actual = ": ".join(failed_check(wrong[0]))
        deviation = Deviation(causes.FALSE_SUCCESS, expected, actual, (), addresses=Addresses(unsent))
    elif failed and _past_limit(troubled) and not (_past_limit(usual) or _has_spoken(usual, troubled)):
        actual = f"{_past_limit(troubled) >> 20} MiB were granted, and nothing was printed"
        deviation = Deviation(causes.LIMIT_DROPPED, expected, actual, ("cuMemAlloc_v2",))
    return judgement_of(deviation._replace(entries=(*deviation.entries, *named))) if deviation else PASSED
