"""What a hook may do when something that it needs fails or is missing: refuse, go on, or stop with a message."""

import re
from typing import NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.judge import causes
from cuconform.judge.allow import Terms
from cuconform.judge.attribute import PASSED, Judge, judgement_of
from cuconform.judge.causes import Cause
from cuconform.judge.compare import deaths
from cuconform.judge.control import failed_check
from cuconform.judge.deviation import Deviation
from cuconform.judge.invariants import answers
from cuconform.judge.invariants.base import Listed, Seen
from cuconform.judge.invariants.holdings import Event
from cuconform.judge.invariants.room import Measure, measure_in
from cuconform.judge.memory import requested_bytes
from cuconform.layouts.script import Need
from cuconform.layouts.trace import MarkKind
from cuconform.results.model import Addresses, Judgement
from cuconform.scratch import PREFIX
from cuconform.trace.format import Call, Mark
from cuconform.trace.steps import Manner, Outcome
from cuconform.trace.values import number_at

PAST_LIMIT = "held past the limit"  # a probe's fact, in bytes
_STOPS = (Manner.EXIT, Manner.ABORT)
_ABORTED = ("signal", 6)
_VARYING = re.compile(rf"{PREFIX}\w+|\w*\d\w*")
_OF_SHELL = re.compile(r"sh: .*not found$")
_GIVE_UP = (
    "It printed something, and was still waiting. If it gives up later, raise `timeout` in the manifest."
)
_SAY_WHY = "Print what failed before you exit, or return an error."


class Amiss(NamedTuple):
    """`entry` is the hook's own call that fails. Unless it `keeps_limit`, the hook may run unconfigured.
    With a `warning`, the trouble is one that a running program should outlive, so even an orderly stop gets that."""

    words: str
    entry: str
    keeps_limit: bool
    warning: Cause | None = None


class Harm(NamedTuple):
    """What a program that got to its end has seen. Bytes were `granted` in all, past the limit, or `lost` to it."""

    wrong_answer: str = ""
    granted: int = 0
    lost: int = 0


def _marks(outcome: Outcome, kind: MarkKind) -> list[Mark]:
    return [mark for step in outcome.trace.steps.values() for mark in step.marks(kind)]


def _past_limit(outcome: Outcome) -> int:
    return next((m.value for m in _marks(outcome, MarkKind.FACT) if m.text == PAST_LIMIT), 0)


def is_untroubled(usual: Outcome) -> bool:
    """Whether the program gets through with nothing amiss. If not, other cases say why."""
    return not (usual.died or _marks(usual, MarkKind.EXPECT))


def _lines(outcome: Outcome) -> set[str]:
    """Without what differs from run to run: numbers, addresses and the scratch folder. When a shell says that it
    cannot find a program, the hook has not noticed anything."""
    lines = (line for line in outcome.output.splitlines() if not _OF_SHELL.match(line))
    return {_VARYING.sub("", line).strip() for line in lines} - {""}


def _has_spoken(usual: Outcome, troubled: Outcome) -> bool:
    return bool(_lines(troubled) - _lines(usual))


def _death(usual: Outcome, troubled: Outcome, terms: Terms, expected: str, amiss: Amiss) -> Deviation | None:
    """To exit with a failing status and no message is only a warning: it is neither a crash nor taken for success.
    So is to say what is missing and wait for it, since the wait may have an end."""
    ending = troubled.ending
    is_orderly = ending.kind == "exit" or ending == _ABORTED
    crashes = [site for site in troubled.sites if site.manner not in _STOPS]
    has_stopped = is_orderly and not crashes
    has_said_why = has_stopped and _has_spoken(usual, troubled)
    if has_said_why and not amiss.warning:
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
    if has_said_why and amiss.warning:
        expected = f"with {amiss.words}, the program goes on"
        return death._replace(cause=amiss.warning, expected=expected, advice="", severity="warning")
    cause = causes.UNPREPARED_HANG if death.cause is causes.HANG else causes.UNPREPARED_CRASH
    if has_stopped and ending.kind == "exit" and ending.code:
        return death._replace(cause=cause, expected=expected, advice=_SAY_WHY, severity="warning")
    is_waiting = ending.hung and not death.site.startswith(Manner.LOCK) and death.cause is causes.HANG
    if not amiss.entry and is_waiting and _has_spoken(usual, troubled):
        return death._replace(cause=cause, expected=expected, advice=_GIVE_UP, severity="warning")
    return death._replace(cause=cause, expected=expected, advice="")


def harm_in_probe(usual: Outcome, troubled: Outcome) -> Harm:
    wrong = "".join(": ".join(failed_check(mark)) for mark in _marks(troubled, MarkKind.EXPECT)[:1])
    return Harm(wrong, _past_limit(troubled) * (not _past_limit(usual)))


def _rooms(outcome: Outcome, listed: Listed, limit: int) -> list[tuple[Measure, int]]:
    """Each measure, with how far it and the program's own allocations go past the limit."""
    held, rooms = dict[tuple[int, int | None], int](), []
    for event in (event for step in outcome.trace.steps.values() for event in step.events):
        if isinstance(event, Mark) and (measure := measure_in(event, listed)):
            rooms.append((measure, measure.granted + sum(held.values()) - limit))
        elif isinstance(event, Call) and event.need != Need.MEASURE:
            entry = catalogue().entry(event.entry)
            if entry.capability in ("allocate", "free") and (entry.capability == "free" or not event.result):
                held[event.pid, number_at(event, "dptr")] = requested_bytes(event)
    return rooms


def harm_in_list(usual: Outcome, seen: Seen, is_over: bool) -> Harm:
    """Once the trouble `is_over`, the count must be as it was. Of the last two measures, it can have spoilt only one."""
    assert seen.listed
    breach = next((each for each in answers.check(seen) if each.due and each.due.path), None)
    wrong = f"{breach.deviation.expected}: {breach.deviation.actual}" if breach else ""
    limit = seen.terms.limit_on(0) if seen.terms.has_memory_limit else 0
    before, now = (_rooms(outcome, seen.listed, limit) for outcome in (usual, seen.hooked))
    if not (before and now) or max(past for _, past in before) > limit // 8:
        return Harm(wrong)
    past, last = max(past for _, past in now), [measure for measure, _ in now[-2:]]
    lost = before[-1][0].granted + before[-1][0].used - max(each.granted + each.used for each in last)
    is_lost = (
        is_over and len(now) == len(before) and all(each.granted for each in last) and lost > limit // 10
    )
    return Harm(wrong, (limit + past) * (past > limit // 8), lost * is_lost)


def judge_trouble(usual: Outcome, troubled: Outcome, terms: Terms, amiss: Amiss, harm: Harm) -> Judgement:
    expected, deviation = f"with {amiss.words}, an error or a message", None
    if troubled.died:
        deviation = _death(usual, troubled, terms, expected, amiss)
    elif harm.wrong_answer:
        unsent = Judge.of_lookups(terms, troubled).code_of(lambda exchange: not exchange.sent)
        deviation = Deviation(
            causes.FALSE_SUCCESS, expected, harm.wrong_answer, (), addresses=Addresses(unsent)
        )
    elif amiss.keeps_limit and harm.granted and not _has_spoken(usual, troubled):
        actual = f"{harm.granted >> 20} MiB were granted, and nothing was printed"
        deviation = Deviation(causes.LIMIT_DROPPED, expected, actual, ("cuMemAlloc_v2",))
    elif harm.lost:
        expected = f"after {amiss.words}, the hook grants as much as before"
        actual = f"it grants {harm.lost >> 20} MiB less"
        deviation = Deviation(causes.OUT_OF_MEMORY, expected, actual, ("cuMemAlloc_v2",), site=Event.FAILURE)
    if deviation and amiss.warning is causes.READS_HALF_WRITTEN:  # we cannot know how its writer works
        deviation = deviation._replace(cause=amiss.warning, severity="warning", site="", advice="")
    named = filter(None, [amiss.entry])
    return judgement_of(deviation._replace(entries=(*deviation.entries, *named))) if deviation else PASSED
