"""Judging the sweep: lookups by their answers and owners, and made-up calls through the hook's addresses."""

from collections import defaultdict
from collections.abc import Mapping

from cuconform.api.names import RESOLVERS, family_of, is_entry_point
from cuconform.api.profile import Profile
from cuconform.judge import describe
from cuconform.judge.calls import CallJudge
from cuconform.judge.routing import PASSED, Judgement, NamedAddresses, judge_ownership, wrong_answer
from cuconform.judge.rules import Rules
from cuconform.judge.steps import Doubts, Judged, with_calls, worst
from cuconform.layouts.trace import Owner, Route
from cuconform.results.model import Check, Detail, Verdict
from cuconform.scripts.sweep import Probe
from cuconform.trace.format import Call, Lookup
from cuconform.trace.steps import START, Outcome, Step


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
    """Checks by family. A library's bindings are made as it loads, and so in no family's step."""
    judged: Judged = {name: [] for name in hooked.trace.steps}
    addresses = NamedAddresses(hooked.trace.steps[START].events)
    owned: set[tuple[str, str, int, int, str]] = set()
    passed: set[tuple[str, str, int, int]] = set()
    profile, replaces, has_resolver = rules.profile, rules.hook.replaces, rules.intercepted.keys() & RESOLVERS
    for step in hooked.trace.steps.values():
        for lookup in _lookups(step):
            subject, family, owner = lookup.entry or lookup.name, step.name, lookup.owner
            if lookup.route <= Route.NOPLT:
                family = family_of(subject)
                if is_entry_point(subject) and subject not in profile.entry_points:
                    continue  # nothing that runs on this driver is linked to a name that it lacks
            if owner == Owner.PENDING or family not in judged:
                continue
            judgement: Judgement = PASSED
            if wrong := wrong_answer(lookup, profile, replaces):
                judgement = addresses.wrong_resolver(lookup) or (Verdict.DIVERGED, wrong)
            elif owner == Owner.HOOK:
                judgement = (subject in RESOLVERS and addresses.mistake(lookup)) or PASSED
            elif owner in (Owner.DRIVER, Owner.UNSEEN):
                if (key := (family, subject, lookup.route, id(lookup.via), lookup.given)) in owned:
                    continue
                owned.add(key)
                judgement = judge_ownership(lookup, rules)
            elif family not in rules.claimed and not has_resolver:
                judgement = (Verdict.UNCLAIMED, None)
            elif lookup.via:
                subject = lookup.name if lookup.name != family else f"{family}:absent"
            if judgement is PASSED:
                if (way := (family, subject, lookup.route, id(lookup.via))) in passed:
                    continue
                passed.add(way)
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
                # A fixture has a probe of its own, so here its fault only casts doubt on what follows.
                doubts.weigh(judge.judge(call, call.lookup, expected, doubtful=False))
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
