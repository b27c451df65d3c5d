"""Judging the sweep: lookups by their answers and owners, and made-up calls through the hook's addresses."""

from collections import defaultdict
from collections.abc import Mapping

from cuconform.api.names import RESOLVERS, family_of, is_entry_point
from cuconform.api.profile import Profile
from cuconform.judge import describe
from cuconform.judge.calls import CallJudge
from cuconform.judge.routing import PASSED, Judgement, judge_ownership, wrong_answer
from cuconform.judge.rules import Rules
from cuconform.judge.steps import Doubts, Judged, with_calls, worst
from cuconform.results.model import Check, Detail, Verdict
from cuconform.scripts.sweep import Probe
from cuconform.trace.format import Call, Lookup, Owner, Route
from cuconform.trace.steps import Outcome, Step


def _lookups(step: Step) -> list[Lookup]:
    return [event for event in step.events if isinstance(event, Lookup)]


def _death(step: Step, hooked: Outcome) -> Check:
    """The process ended in a lookup, in the sweep's own setup, or with no call in progress."""
    stuck = next((lookup for lookup in _lookups(step) if lookup.owner == Owner.PENDING), None)
    names = (stuck.via.entry if stuck.via else "dlsym",) if stuck else tuple(c.entry for c in step.calls[-1:])
    verdict, cause = (Verdict.TIMED_OUT, "hang") if hooked.ending.hung else (Verdict.CRASHED, "crash")
    expected = f"{describe.question(stuck)} returns" if stuck else f"the process gets through {step.name}"
    doubts = Doubts()
    doubts.note_calls(call for earlier in hooked.trace.steps.values() for call in earlier.below)
    judgement = doubts.weigh(
        (verdict, Detail(cause, "error", expected, f"the process {hooked.ending}", names))
    )
    return Check(
        "", stuck.entry or stuck.name if stuck else step.name, stuck.route_name if stuck else "", *judgement
    )


def check_control(control: Outcome, profile: Profile) -> list[Check]:
    """With no hook, every lookup must get the profile's answer and the driver's address."""
    if control.died:
        detail = Detail(
            "broken", "warning", "the control run ends", f"it {control.ending}. {control.output[-300:]}"
        )
        return [Check("control", "", "", Verdict.BROKEN, detail)]
    for step in control.trace.steps.values():
        for lookup in _lookups(step):
            wrong = wrong_answer(lookup, profile)
            if (
                wrong
                or lookup.owner == Owner.HOOK
                or (lookup.owner == Owner.DRIVER and lookup.given != lookup.entry)
            ):
                detail = Detail(
                    "broken", "warning", describe.question(lookup), wrong.actual if wrong else "no hook"
                )
                return [Check("control", lookup.name, lookup.route_name, Verdict.BROKEN, detail)]
    return []


def judge_lookups(hooked: Outcome, rules: Rules) -> Judged:
    """Checks by family. A library's bindings are made as it loads, so a lookup's step need not be its family's."""
    judged: Judged = {name: [] for name in hooked.trace.steps}
    owners: dict[tuple[str, int, int, str], Judgement] = {}
    for step in hooked.trace.steps.values():
        for lookup in _lookups(step):
            subject = lookup.entry or lookup.name
            family = family_of(subject) if lookup.route <= Route.NOPLT else step.name
            if lookup.owner == Owner.PENDING or family not in judged:
                continue
            if (
                lookup.route <= Route.NOPLT
                and is_entry_point(subject)
                and subject not in rules.profile.entry_points
            ):
                continue  # nothing that runs on this driver is linked to a name that it lacks
            judgement: Judgement = PASSED
            if wrong := wrong_answer(lookup, rules.profile, rules.hook.replaces):
                judgement = (Verdict.DIVERGED, wrong)
            elif lookup.owner == Owner.DRIVER or lookup.owner == Owner.UNSEEN:
                key = (subject, lookup.route, id(lookup.via), lookup.given)
                judgement = owners.get(key) or owners.setdefault(key, judge_ownership(lookup, rules))
            elif (
                lookup.owner != Owner.HOOK
                and family not in rules.claimed
                and not rules.intercepted.keys() & RESOLVERS
            ):
                judgement = (Verdict.UNCLAIMED, None)
            elif lookup.owner != Owner.HOOK and lookup.via:
                subject = lookup.name if lookup.name != family else f"{family}:absent"
            judged[family].append(Check("", subject or '""', lookup.route_name, *judgement))
    if hooked.died:
        judged[hooked.trace.last_step].append(_death(hooked.trace.steps[hooked.trace.last_step], hooked))
    return {name: worst(checks) for name, checks in judged.items()}


def judge_probes(control: Outcome, hooked: Outcome, rules: Rules, probes: Mapping[str, Probe]) -> Judged:
    """Each address is called once, and its verdict holds for every route that gave that address."""
    judge, doubts, judged = CallJudge(hooked, rules), Doubts(), Judged()
    routes: dict[tuple[str, int], dict[str, None]] = defaultdict(dict)
    for name, step in hooked.trace.steps.items():
        for lookup in _lookups(step):
            if lookup.owner == Owner.HOOK:
                routes[lookup.entry, lookup.target][lookup.route_name] = None
        probe, checks = probes.get(name), []
        twin = control.trace.steps.get(name)
        for place, call in enumerate(step.calls):
            doubts.note_calls(call.children)
            if call.lookup is None or call.lookup.owner != Owner.HOOK:
                continue
            is_probe = probe is not None and call.entry == probe.entry and not _is_fixture(call, step, probe)
            expected = _counterpart(twin, call.entry, is_probe)
            doubtful = bool(probe and is_probe and (probe.guess or _refused(expected)))
            if is_probe or probe is None or not call.returned:
                ways = routes[call.entry, call.lookup.target] if is_probe else [call.lookup.route_name]
                verdict, detail = doubts.weigh(judge.judge(call, call.lookup, expected, doubtful))
                detail = with_calls(detail, twin, step, place)
                variant = probe.variant if probe and is_probe else "fixture"
                checks += [Check(variant, call.entry, route, verdict, detail) for route in ways]
            else:
                doubts.weigh(
                    judge.judge(call, call.lookup, expected, doubtful=False)
                )  # it has a probe of its own
            judge.usage.count(call)
        doubts.note_calls(step.below)
        died_here = hooked.died and hooked.trace.last_step == name
        if died_here and all(call.returned for call in step.calls):
            checks.append(_death(step, hooked))
        if probe and not checks and step.calls:
            failed = step.calls[-1]
            reason = f"it needs {failed.entry}, which gave {describe.code(failed.result)}"
            checks.append(Check(probe.variant, probe.entry, "", Verdict.INCONCLUSIVE, Detail(actual=reason)))
        judged[name] = worst(checks)
    return judged


def _is_fixture(call: Call, step: Step, probe: Probe) -> bool:
    """An entry point that also tidies up after its own probe: those calls come second."""
    same = [other for other in step.calls if other.entry == call.entry]
    return call.entry in probe.needs and len(same) > 1 and same.index(call) % 2 == 1


def _counterpart(twin: Step | None, entry: str, is_probe: bool) -> Call | None:
    calls = [call for call in twin.calls if call.entry == entry] if twin else []
    return calls[0 if is_probe else -1] if calls else None


def _refused(control: Call | None) -> bool:
    """Whether the stand-in itself found the made-up arguments invalid."""
    return control is None or bool(control.result and not any(below.scripted for below in control.children))
