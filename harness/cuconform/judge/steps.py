"""The checks of a program's steps, from a control trace and a hooked one."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import takewhile

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.meaning import Effect
from cuconform.api.names import family_of, library_of
from cuconform.judge import causes
from cuconform.judge.allow import BY_LIMIT, Terms
from cuconform.judge.attribute import PASSED, UNCLAIMED, Judge, judgement_of, with_calls, worst
from cuconform.judge.compare import deaths, outputs
from cuconform.judge.compare.answers import compare_lookup, not_found
from cuconform.judge.control import control_problem, failed_check
from cuconform.judge.deviation import Deviation
from cuconform.judge.exchange import NEVER, Exchange
from cuconform.judge.invariants import answers, controls, process, refusals, room
from cuconform.judge.invariants.base import Breach, Listed, Seen
from cuconform.layouts.script import Need
from cuconform.layouts.trace import MarkKind, Owner
from cuconform.results.model import FAILURES, Addresses, Check, Detail, Judgement, Severity, Verdict
from cuconform.trace.format import LAST_LINKED, PENDING, Call, Lookup, Mark
from cuconform.trace.steps import EXIT, START, Outcome

_OVERRUN = "overrun"  # a probe's fact: the number of its last call's argument beside which memory was written
Judged = dict[str, list[Check]]  # by step
INVARIANTS = {
    "answers": answers.check,
    "room": room.check,
    "refusals": refusals.check,
    "process": process.check,
    "controls": controls.check,
}
FAULTS = FAILURES - {Verdict.BYPASSED}  # those that change what a program sees


@dataclass(frozen=True)
class Expectations:
    """What a case adds. `blames` are named by a failure that no call explains. With `routed` false, who sees a call
    is beside the point: the program's outcome is judged, and calls only explain it. With `replayed` true there is
    no program to check its own results, and of all that the player is linked to, the program `calls` only some.
    With `limited` true it expects refusals, and with `fills` it judges them too. One that `counts` tests the hook's
    count of memory. One that `branches` leaves out calls after a refusal, so the rest of that step has no control.
    `listed` has the steps that are played from a `Program`. With `names_answers`, a wrong answer there goes
    by the case's name."""

    case: str
    entries: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    blames: tuple[str, ...] = ()
    routed: bool = True
    severity: Severity = "error"
    replayed: bool = False
    limited: bool = False
    fills: bool = False
    counts: bool = False
    branches: bool = False
    calls: frozenset[str] = frozenset()
    names_answers: bool = False
    listed: Mapping[str, Listed] = field(default_factory=dict)


def judge_steps(
    control: Outcome, hooked: Outcome, terms: Terms, case: Expectations, trusts_answers: bool = False
) -> Judged:
    """The checks of each step that the hooked process began."""
    judge, judged = Judge(control.trace, hooked, terms, trusts_answers, case.fills), {}
    if not terms.hook.starts:  # every case fails in the same way, so none has anything of its own to blame
        case = replace(case, blames=())
    for name, step in hooked.trace.steps.items():
        problem = control_problem(control, name, case.entries.get(name, ()))
        if problem and (name not in (START, EXIT) or problem[0] == Verdict.BROKEN):
            judged[name] = [Check(name, "", "", *problem)]
        else:
            seen = Seen(control, hooked, step, terms, case.listed.get(name))
            judged[name] = _StepJudge(judge, seen, case).checks()
    return judged


def _without_offer(judgement: Judgement) -> Judgement:
    """The change has made the program fail, so its effect is not intact."""
    verdict, detail = judgement
    return verdict, detail and detail._replace(allow="")


def _bears_on_count(entry: Entry) -> bool:
    return entry.capability in ("allocate", "free") or bool(entry.meaning.limited)


class _StepJudge:
    def __init__(self, judge: Judge, seen: Seen, case: Expectations) -> None:
        self.judge, self.seen, self.case, step = judge, seen, case, seen.step
        self.step, self.control = step, seen.control.trace.steps[step.name]
        self.hook, outcome = judge.terms.hook, judge.process.outcome
        self.died = outcome.died and outcome.trace.last_step == step.name
        self.found: list[Check] = []
        self.place = -1  # of the latest call
        self._times: list[int] = []  # for each check that is found, where that call is in the trace
        self.has_branched = False
        self._plain: set[tuple[Lookup, Judgement]] = (
            set()
        )  # one check stands for all such calls of an address
        self._shown: set[tuple[str, Verdict]] = set()

    def checks(self) -> list[Check]:
        name = self.step.name
        for event in self.step.events:
            if isinstance(event, Call):
                self._call(event)
            elif isinstance(event, Lookup):
                self._lookup(event)
            else:
                self._mark(event)
        missing = self._missing_exports()
        for lookup in missing:
            self._add(lookup, judgement_of(not_found(lookup, True)._replace(entries=(lookup.entry,))))
        outcome = self._outcome()
        own = [Check(name, "", "", *outcome)] if outcome != PASSED or name not in (START, EXIT) else []
        own += (
            Check(name, "".join(breach.deviation.entries[:1]), invariant, *self._breach(breach))
            for invariant, check in INVARIANTS.items()
            for breach in check(self.seen)
            if not (breach.of_results and (self.died or missing))
        )
        return worst([*(self.found if self.case.routed else ()), *own])

    def _breach(self, breach: Breach) -> Judgement:
        deviation = breach.deviation
        if explanation := self._explanation(breach):
            return explanation
        if explanation := (breach.of_results and self._intended()) or (
            self._passed_by(deviation, breach.at) if breach.suspects else None
        ):
            return explanation
        if self.case.names_answers and deviation.cause is causes.ANSWER_DIFFERS:
            # A copy that reads wrong data is seldom the call that made it wrong.
            own = [name for name in deviation.entries if catalogue().entry(name).effect != Effect.WORK]
            blamed = (
                tuple(own) or self.case.blames or self.case.entries.get(self.step.name) or deviation.entries
            )
            deviation = deviation._replace(
                cause=causes.cause_of_case(self.case.case), entries=blamed, severity=self.case.severity
            )
        if deviation.cause is causes.QUOTA_ESCAPE and self.hook.routes.keys().isdisjoint(deviation.entries):
            addresses = Addresses(at=breach.at)  # no code of the hook's has had a part in it
        else:
            addresses = deviation.addresses or self._code_of(deviation.entries, breach.at)
            addresses = addresses._replace(at=breach.at, label=breach.due.label if breach.due else 0)
        deviation = deviation._replace(addresses=addresses)
        earlier = (
            n for n, call in enumerate(self.step.calls) if call.at <= breach.at and call.need != Need.MEASURE
        )
        place = max(earlier, default=0)
        return with_calls(self.judge.other([deviation], breach.at + 1), self.control, self.step, place)

    def _add(self, lookup: Lookup, judgement: Judgement) -> None:
        check = Check(self.step.name, lookup.entry or lookup.name, lookup.route_name, *judgement)
        # Only the first of each is kept, so only that needs its calls.
        if (
            check.detail
            and check.detail.severity
            and not check.detail.hooked
            and self.place >= 0
            and (check.id, check.verdict) not in self._shown
        ):
            self._shown.add((check.id, check.verdict))
            check = Check(*check.key, *with_calls(judgement, self.control, self.step, self.place))
        self.found.append(check)
        self._times.append(self.step.calls[self.place].at if self.place >= 0 else 0)

    def _call(self, call: Call) -> None:
        """A hook that works at one level is not asked about another."""
        self.place += 1
        lookup, library = call.lookup, library_of(call.entry)
        if not lookup or (library != "driver" and library not in self.hook.libraries):
            return
        judgement = self.judge.call(self.judge.exchanges[call])
        is_plain = judgement is PASSED or judgement is UNCLAIMED
        if self.has_branched or (is_plain and (lookup, judgement) in self._plain):
            return
        self._add(lookup, judgement)
        if is_plain:
            self._plain.add((lookup, judgement))
        elif self.case.branches and call.need != Need.MEASURE:
            self.has_branched = judgement[0] == Verdict.PASS and judgement[1] is not None

    def _lookup(self, lookup: Lookup) -> None:
        is_players = self.case.replayed or bool(self.case.listed)
        is_unused = is_players and lookup.route <= LAST_LINKED and lookup.name not in self.case.calls
        if is_unused or lookup.owner == PENDING:
            return
        if (deviations := compare_lookup(lookup, self.judge.process)) and not self._is_as_in_control(lookup):
            self._add(lookup, self.judge.lookup(lookup, deviations))

    @cached_property
    def _control_answers(self) -> frozenset[tuple[str, int, bool]]:
        return self.control.answers()

    def _is_as_in_control(self, lookup: Lookup) -> bool:
        """The profile speaks of the driver's own handle, but a program may ask any library."""
        answer = (lookup.name, lookup.route, lookup.owner == Owner.NOBODY)
        return lookup.via is None and answer in self._control_answers

    def _mark(self, mark: Mark) -> None:
        if (mark.kind, mark.text) == (MarkKind.FACT, _OVERRUN) and (
            lookup := self.step.calls[self.place].lookup
        ):
            self._add(lookup, self.judge.other([outputs.overrun(lookup.entry, mark.value)]))

    def _missing_exports(self) -> list[Lookup]:
        """The functions that were not called because a replacement lacks them. The player skips them, and a
        linked program dies at the first."""
        made = self.step.calls
        if "driver" not in self.hook.replaced or not all(call.returned for call in made):
            return []
        due = self.control.calls[len(made) : len(made) + 1] if self.died else self.control.calls
        lookups = {call.entry: call.lookup for call in due if call.lookup}
        called, of_driver = {call.entry for call in made}, self.hook.profile.entry_points
        return [
            lookup
            for name, lookup in lookups.items()
            if name not in called and name in of_driver and not self.hook.exports(name)
        ]

    def _outcome(self) -> Judgement:
        """The program's own view: did it survive, did its checks hold, and did it see what control saw?"""
        deviation = self._death() if self.died else self._failure()
        if deviation is None:
            skips = [(Verdict.UNSUPPORTED, Detail(actual=m.text)) for m in self.step.marks(MarkKind.SKIP)]
            return (self._met_an_error() and self._explanation()) or next(iter(skips), PASSED)
        is_apart = self.died and deaths.is_on_own_thread(self.judge.process)
        if explanation := not is_apart and self._explanation():
            return _without_offer(explanation)
        if explanation := not is_apart and not self.died and (self._intended() or self._passed_by(deviation)):
            return explanation
        if not self.died:
            deviation = deaths.of_child(self.judge.process, self.step) or deviation
        until = max((below.end for below in self.step.below), default=0) + 1
        judgement = self.judge.other([deviation]) if self.died else self.judge.other([deviation], until)
        if self.died and judgement[1] and self.step.events:
            addresses = (judgement[1].addresses or Addresses())._replace(at=self.step.events[-1].at)
            judgement = judgement[0], judgement[1]._replace(addresses=addresses)
        return with_calls(judgement, self.control, self.step, len(self.step.calls) - 1)

    def _explanation(self, breach: Breach | None = None) -> Judgement | None:
        """A call that has been found at fault, or left in doubt, explains what follows. One that failed comes first."""
        failed = {call.entry for call in self.step.calls if call.result or not call.returned}
        among = (
            check
            for check, at in zip(self.found, self._times, strict=True)
            if breach is None or (check.subject in breach.suspects and at <= breach.at)
        )
        found = sorted(among, key=lambda check: check.subject not in failed)
        details = [(check.verdict, check.detail) for check in found if check.detail]
        faults = ((verdict, d) for verdict, d in details if verdict in FAULTS and d.severity == "error")
        gaps = ((verdict, d) for verdict, d in details if d.gap)
        return next(faults, None) or next(gaps, None)

    def _intended(self) -> Judgement | None:
        """The program did not expect a code that the manifest lets the hook give."""
        notes = [
            check.detail.actual for check in self.found if check.verdict == Verdict.PASS and check.detail
        ]
        has_gone_on = self.case.limited and self.step.calls and not self.step.calls[-1].result
        if (
            has_gone_on
            or self.case.fills
            or not any(c.result and c.need != Need.MEASURE for c in self.step.calls)
        ):
            notes = [note for note in notes if note != BY_LIMIT]
        if notes:
            return Verdict.UNSUPPORTED, Detail(actual=f"the program could not go on from a call: {notes[0]}")
        queries = takewhile(
            lambda call: catalogue().entry(call.entry).effect.only_reads, reversed(self.step.calls)
        )
        if not self.seen.listed and any(map(self.judge.shows_an_intended_change, queries)):
            return Verdict.UNSUPPORTED, Detail(
                actual="the program read a value that the manifest lets the hook change"
            )
        return None

    def _passed_by(self, deviation: Deviation, until: int = NEVER) -> Judgement | None:
        """A count of memory cannot be right if a call that changes or shows it went past the hook."""
        missed = {
            call.entry: entry
            for call in self.step.calls
            if self.case.counts
            and not call.hooked
            and call.at <= until
            and (deviation.cause is not causes.WRONG_TOTAL or call.entry in deviation.entries)
            and _bears_on_count(entry := catalogue().entry(call.entry))
        }
        if deviation.cause is causes.QUOTA_ESCAPE:  # with no wrapper at all, it is just what its name says
            missed = {
                name: missed[name]
                for name in deviation.entries
                if name in missed and name in self.hook.routes
            }
        for check in self.found:
            if check.subject in missed and check.verdict == Verdict.BYPASSED and check.detail:
                actual = f"{check.detail.actual}, so {deviation.actual}"
                return check.verdict, check.detail._replace(severity=deviation.severity, actual=actual)
        unwrapped = (
            name for name in deviation.entries if name in missed and missed[name].capability == "allocate"
        )
        if name := next(unwrapped, ""):
            return self.judge.other([deviation._replace(cause=causes.QUOTA_ESCAPE, entries=(name,))])
        return None

    def _met_an_error(self) -> bool:
        """The player goes on after an error, where the recorded program would have stopped."""
        if not self.case.replayed or self.step.name == EXIT:
            return False
        pairs = zip(self.control.outline(), self.step.calls, strict=False)
        return any(new.result and not result for (_, _, result), new in pairs)

    def _blames(self) -> tuple[str, ...]:
        last = tuple(call.entry for call in self.step.calls[-1:])
        named = tuple(mark.text for mark in self.step.marks(MarkKind.BLAME)[:1])
        if named == ("",):
            return ()
        return named or self.case.blames or self.case.entries.get(self.step.name, ()) or last

    def _death(self) -> Deviation:
        process = self.judge.process
        death = deaths.outside_calls(process, f"the process gets through the step {self.step.name}")
        if action := controls.unfinished_action(self.step, self.seen.listed):
            cause = causes.ACTION_HANG if death.cause is causes.HANG else causes.ACTION_CRASH
            return death._replace(
                cause=cause, expected=f"the action {action} finishes", site=action, advice=""
            )
        if deaths.is_on_own_thread(process):
            return death
        if stuck := deaths.stuck_lookup(self.step):
            return death._replace(entries=(stuck.via.entry if stuck.via else "dlsym",))
        if self.case.blames:
            cause = causes.cause_of_case(self.case.case, death.cause.verdict)
            return death._replace(cause=cause, entries=self._blames(), site="", advice="")
        return death

    def _failure(self) -> Deviation | None:
        if self.seen.listed:
            return None
        values = zip(self.control.marks(MarkKind.VALUE), self.step.marks(MarkKind.VALUE), strict=False)
        differing = [
            (f"{old.text} is {old.value}", f"it is {new.value}")
            for old, new in values
            if old.value != new.value
        ]
        for expected, actual in (*differing, *map(failed_check, self.step.marks(MarkKind.EXPECT))):
            named = (causes.CAUSES.get(mark.text) for mark in self.step.marks(MarkKind.CAUSE))
            cause = next(filter(None, named), causes.cause_of_case(self.case.case))
            blamed = self._blames()
            return Deviation(
                cause,
                expected,
                actual,
                blamed,
                severity=self.case.severity,
                addresses=self._code_of(blamed),
                part=re.sub(r"\b\d+\b", "N", expected),
            )
        return None

    def _code_of(self, entries: tuple[str, ...], at: int = 0) -> Addresses:
        """No single call explains the failure. The best lead is a blamed call, or one that the hook did more for."""
        name = self.step.name
        leads: list[Callable[[Exchange], bool]] = [
            *(partial(_is_before, at, entry) for entry in entries if at),
            *(partial(_is_of_family, family_of(entry)) for entry in entries),
            lambda other: any(not catalogue().entry(call.entry).effect.only_reads for call in other.own),
            lambda other: other.entry.effect.counts,
            lambda other: True,
        ]
        stacks = (self.judge.code_of(partial(_is_in_step, name, lead)) for lead in leads)
        return Addresses(next(filter(None, stacks), ()))


def _is_before(at: int, entry: str, exchange: Exchange) -> bool:
    call = exchange.call
    return call.entry == entry and call.at <= at and (call.need != Need.MEASURE or call.at == at)


def _is_of_family(family: str, exchange: Exchange) -> bool:
    return exchange.entry.family == family


def _is_in_step(step: str, is_wanted: Callable[[Exchange], bool], exchange: Exchange) -> bool:
    return exchange.step == step and is_wanted(exchange)
