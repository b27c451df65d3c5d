"""Judging a program's steps, from a control trace and a hooked one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from cuconform.api.names import RESOLVERS, library_of
from cuconform.judge import describe
from cuconform.judge.calls import REFUSED_BY_QUOTA, RELATIVE, CallJudge, overrun
from cuconform.judge.routing import PASSED, Judgement, judge_ownership, not_found, wrong_answer
from cuconform.judge.rules import Rules
from cuconform.layouts.trace import MarkKind, Owner
from cuconform.results.model import FAILURES, RANK, Check, Detail, Severity, Verdict
from cuconform.trace.format import Call, Lookup, Mark
from cuconform.trace.steps import EXIT, START, Outcome, Step

FOLLOWS = "follows"  # the cause of a failure that an earlier one may have bred
UNMODELLED = "unmodelled"  # and of one after a call that the stand-in has no model of
_OVERRUN = "overrun"  # a probe's fact: the number of its last call's argument beside which memory was written
Judged = dict[str, list[Check]]  # by step
FAULTS = FAILURES - {Verdict.BYPASSED}  # those that change what a program sees


@dataclass(frozen=True)
class Terms:
    """What a case adds to the rules. `blames` are named by a failure that no call explains. With `routed`
    false, who sees a call is beside the point: the program's outcome is judged, and calls only explain it.
    With `replayed` true there is no program to check its own results. With `limited` true it expects refusals."""

    case: str
    expected: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    blames: tuple[str, ...] = ()
    routed: bool = True
    severity: Severity = "error"
    replayed: bool = False
    limited: bool = False


def worst(checks: Iterable[Check]) -> list[Check]:
    """One check for each id: the worst, and of equals an error before a warning, else the first."""
    kept: dict[tuple[str, str, str], Check] = {}
    for check in checks:
        old = kept.setdefault(check[:3], check)
        if (
            old is not check
            and (check.detail or check.verdict != old.verdict)
            and _weight(check) > _weight(old)
        ):
            kept[check[:3]] = check
    return list(kept.values())


def _weight(check: Check) -> tuple[bool, int]:
    return (bool(check.detail and check.detail.severity == "error"), RANK[check.verdict])


class Doubts:
    """What has happened in a process that a later failure could be due to."""

    def __init__(self) -> None:
        self.unmodelled = ""
        self.earlier = ""

    def note_calls(self, calls: Iterable[Call]) -> None:
        self.unmodelled = self.unmodelled or next((call.entry for call in calls if call.unmodelled), "")

    def weigh(self, judgement: Judgement) -> Judgement:
        """Who owns an address, and which entry point it leads to, is so whatever came before."""
        verdict, detail = judgement
        if verdict not in FAILURES or verdict == Verdict.BYPASSED or detail is None:
            return judgement
        if self.unmodelled and verdict != Verdict.WRONG_ENTRY:
            reason = f"{detail.actual}, after a call to {self.unmodelled}, which the stand-in does not model"
            return Verdict.INCONCLUSIVE, Detail(
                UNMODELLED, "warning", detail.expected, reason, (self.unmodelled,)
            )
        if self.earlier and detail.cause.partition(":")[0] in RELATIVE:
            return Verdict.INCONCLUSIVE, Detail(
                FOLLOWS, "", detail.expected, f"{detail.actual}, after {self.earlier}"
            )
        if detail.severity == "error" and detail.cause != "resolver-status":
            self.earlier = (
                self.earlier or f"the fault in {detail.entries[0] if detail.entries else 'an earlier step'}"
            )
        return judgement


def control_problem(control: Outcome, step: str, expected: tuple[str, ...]) -> Judgement | None:
    """Why nothing can be learnt from this step, even with no hook."""
    found = control.trace.steps.get(step)
    if found is None or (control.died and control.trace.last_step == step):
        output = control.output.strip()[-300:]
        return _broken("the control run reaches the end of this step", f"it {control.ending}. {output}")
    if skipped := found.marks(MarkKind.SKIP):
        return Verdict.UNSUPPORTED, Detail(actual=skipped[0].text)
    if failed := found.marks(MarkKind.EXPECT):
        wanted, seen = _failed(failed[0])
        return _broken(wanted, f"{seen} in the control run")
    reached = {call.entry for call in found.below}
    if missing := [name for name in expected if name not in reached]:
        return _broken(
            f"the control run reaches {', '.join(missing)}", f"it reaches {', '.join(sorted(reached))}"
        )
    return None


def _failed(mark: Mark) -> tuple[str, str]:
    """What a probe expected, and what it found."""
    expected, _, actual = mark.text.partition("\n")
    return expected, actual or "it does not hold"


def _broken(expected: str, actual: str) -> Judgement:
    return Verdict.BROKEN, Detail("broken", "warning", expected, actual)


def judge_steps(control: Outcome, hooked: Outcome, rules: Rules, terms: Terms) -> Judged:
    """The checks of each step that the hooked process began."""
    judge, doubts, judged = CallJudge(hooked, rules), Doubts(), {}
    if not rules.starts:  # every case fails in the same way, so none has anything of its own to blame
        terms = replace(terms, blames=())
    for name, step in hooked.trace.steps.items():
        died = hooked.died and hooked.trace.last_step == name
        problem = control_problem(control, name, terms.expected.get(name, ()))
        if problem and (name not in (START, EXIT) or problem[0] == Verdict.BROKEN):
            judged[name] = [Check(name, "", "", *problem)]
            continue
        twin = control.trace.steps[name]
        checks = _events(step, twin, judge, doubts)
        checks += _missing_export(step, twin, rules) if died else []
        doubts.note_calls(step.below)
        outcome = _outcome(step, twin, hooked if died else None, checks, terms)
        explained = any(check.verdict in FAULTS for check in checks)
        checks = checks if terms.routed else []
        if outcome != PASSED or name not in (START, EXIT):
            checks.append(Check(name, "", "", *(outcome if explained else doubts.weigh(outcome))))
        judged[name] = worst(checks)
    return judged


def _events(step: Step, twin: Step, judge: CallJudge, doubts: Doubts) -> list[Check]:
    rules, checks, place = judge.rules, [], -1
    counterparts: dict[str, list[Call]] = defaultdict(list)
    # What the driver answers while a process exits depends on the order of the exit handlers.
    for call in twin.calls if step.name != EXIT else ():
        counterparts[call.entry].append(call)
    seen: Counter[str] = Counter()
    shown: set[tuple[str, Verdict]] = set()  # only the first of each is kept, so only that needs its calls
    unmodelled = next((below for below in step.below if below.unmodelled), None)
    for event in step.events:
        if isinstance(event, Lookup):
            if judgement := _lookup_fault(event, twin, judge):
                checks.append(
                    Check(step.name, event.entry or event.name, event.route_name, *doubts.weigh(judgement))
                )
            continue
        if isinstance(event, Mark):
            if (event.kind, event.text) == (MarkKind.FACT, _OVERRUN) and (lookup := step.calls[place].lookup):
                judgement = doubts.weigh(overrun(lookup.entry, event.value))
                checks.append(Check(step.name, lookup.entry, lookup.route_name, *judgement))
            continue
        place += 1
        lookup, library = event.lookup, library_of(event.entry)
        if unmodelled and (unmodelled.at < event.end or not event.returned):
            doubts.note_calls([unmodelled])
        if lookup is None or library == "nvml" or (library == "runtime" and not rules.at_runtime_level):
            continue
        others = counterparts[event.entry]
        control = others[min(seen[event.entry], len(others) - 1)] if others else None
        seen[event.entry] += 1
        if lookup.owner == Owner.HOOK:
            verdict, detail = judge.judge(event, lookup, control, doubtful=False)
        else:
            verdict, detail = judge_ownership(lookup, rules)
        judge.usage.count(event)
        check = Check(step.name, event.entry, lookup.route_name, *doubts.weigh((verdict, detail)))
        if check.detail and check.detail.severity == "error" and (check.id, verdict) not in shown:
            shown.add((check.id, verdict))
            check = check._replace(detail=with_calls(check.detail, twin, step, place))
        checks.append(check)
    return checks


def _missing_export(step: Step, twin: Step, rules: Rules) -> list[Check]:
    """A linked program dies between two calls if the next one is to a name that a replacement lacks."""
    made = step.calls
    due = (
        twin.calls[len(made) : len(made) + 1] if rules.hook.replaces and all(c.returned for c in made) else []
    )
    return [
        Check(step.name, call.entry, call.lookup.route_name, Verdict.DIVERGED, not_found(call.lookup, True))
        for call in due
        if call.lookup and call.entry in rules.profile.entry_points and not rules.exports(call.entry)
    ]


def _lookup_fault(lookup: Lookup, twin: Step, judge: CallJudge) -> Judgement | None:
    if lookup.owner == Owner.PENDING:
        return None
    wrong = wrong_answer(lookup, judge.rules.profile, judge.rules.hook.replaces)
    if wrong is None or _is_as_in_control(lookup, twin):
        return judge.addresses.mistake(lookup) if lookup.entry in RESOLVERS else None
    return judge.addresses.wrong_resolver(lookup) or (Verdict.DIVERGED, wrong)


def _is_as_in_control(lookup: Lookup, twin: Step) -> bool:
    """The profile speaks of the driver's own handle, but a program may ask any library."""
    return lookup.via is None and any(
        (other.name, other.route, other.owner == Owner.NOBODY)
        == (lookup.name, lookup.route, lookup.owner == Owner.NOBODY)
        for other in twin.events
        if isinstance(other, Lookup)
    )


def _outcome(step: Step, twin: Step, death: Outcome | None, checks: list[Check], terms: Terms) -> Judgement:
    """The program's own view: did it survive, did its checks hold, and did it see what control saw?"""
    failed = step.marks(MarkKind.EXPECT)
    values = zip(twin.marks(MarkKind.VALUE), step.marks(MarkKind.VALUE), strict=False)
    differing = next(((old, new) for old, new in values if old.value != new.value), None)
    went_wrong = death or failed or differing
    if not (went_wrong or (terms.replayed and _met_an_error(step, twin))):
        return PASSED
    for check in checks:  # a call that has already been found at fault explains the rest
        if check.verdict in FAULTS and check.detail and check.detail.severity == "error":
            return check.verdict, check.detail
        if check.verdict == Verdict.INCONCLUSIVE and check.detail and check.detail.cause:
            return check.verdict, check.detail
    if not went_wrong:
        return PASSED
    allowed = [check.detail for check in checks if check.verdict == Verdict.PASS and check.detail]
    if terms.limited and step.calls and not step.calls[-1].result:  # it went on after each refusal
        allowed = [detail for detail in allowed if detail != REFUSED_BY_QUOTA[1]]
    if allowed and not death:
        return Verdict.UNSUPPORTED, Detail(actual=f"a call was {allowed[0].actual}")
    pending = [
        e.via.entry if e.via else "dlsym" for e in step.events if isinstance(e, Lookup) and not e.owner
    ]
    blames = tuple(pending) or terms.blames or terms.expected.get(step.name, ()) or _last_entry(step)
    verdict, cause, severity = Verdict.DIVERGED, f"step:{terms.case}", terms.severity
    if death:
        verdict, severity = Verdict.TIMED_OUT if death.ending.hung else Verdict.CRASHED, "error"
        if pending or not terms.blames:
            cause = "hang" if death.ending.hung else "crash"
        expected, actual = f"the process gets through the step {step.name}", f"it {death.ending}"
    elif differing:
        expected, actual = f"{differing[0].text} is {differing[0].value}", f"it is {differing[1].value}"
    else:
        expected, actual = _failed(failed[0])
    return verdict, with_calls(
        Detail(cause, severity, expected, actual, blames), twin, step, len(step.calls) - 1
    )


def _met_an_error(step: Step, twin: Step) -> bool:
    """The player goes on after an error, where the recorded program would have stopped."""
    return step.name != EXIT and any(
        new.result and not old.result for old, new in zip(twin.calls, step.calls, strict=False)
    )


def with_calls(detail: Detail | None, control: Step | None, hooked: Step, place: int) -> Detail | None:
    """An error's detail, with both runs' calls around that place."""
    if detail is None or detail.severity != "error":
        return detail
    return detail._replace(
        control=describe.calls_around(control, place), hooked=describe.calls_around(hooked, place)
    )


def _last_entry(step: Step) -> tuple[str, ...]:
    return tuple(call.entry for call in step.calls[-1:])
