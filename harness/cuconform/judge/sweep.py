"""The sweep's checks: lookups by their answers and owners, and made-up calls through the hook's addresses."""

from collections import defaultdict
from collections.abc import Mapping

from cuconform.api.names import RESOLVERS, family_of
from cuconform.judge import describe, doubt
from cuconform.judge.allow import Terms
from cuconform.judge.attribute import PASSED, UNCLAIMED, Judge, with_calls, worst
from cuconform.judge.compare import deaths
from cuconform.judge.compare.answers import compare_lookup
from cuconform.judge.compare.routing import bypassed
from cuconform.judge.exchange import Exchange
from cuconform.judge.steps import Judged
from cuconform.layouts.script import Need
from cuconform.layouts.trace import Owner
from cuconform.program.sweep import SETUP, Probe, Variant
from cuconform.results.model import Check, Detail, Judgement
from cuconform.trace.format import LAST_LINKED, OF_HOOK, PENDING, Lookup
from cuconform.trace.steps import START, Outcome, Step

FIXTURE = "fixture"  # the step of a check on a call that makes or ends an object for a probe


def _lookups(step: Step) -> list[Lookup]:
    return [event for event in step.events if isinstance(event, Lookup)]


def _death(step: Step, judge: Judge) -> Check:
    """The process ended with no call of the program's to blame."""
    stuck = None if deaths.is_on_own_thread(judge.process) else deaths.stuck_lookup(step)
    if stuck is None:
        death = deaths.outside_calls(judge.process, "the process gets to its end")
        return Check("", step.name if step.name == START else "", "", *judge.other([death]))
    death = deaths.outside_calls(judge.process, f"{describe.question(stuck)} returns")
    death = death._replace(entries=(stuck.via.entry if stuck.via else "dlsym",))
    return Check("", stuck.entry or stuck.name, stuck.route_name, *judge.lookup(stuck, [death]))


class _LookupJudge:
    """A sweep asks the same thing many times over, so each way that comes to the same is judged once."""

    def __init__(self, judge: Judge) -> None:
        self.judge, self.hook = judge, judge.terms.hook
        self.has_resolver = not self.hook.routes.keys().isdisjoint(RESOLVERS)
        self.seen: set[tuple[object, ...]] = set()

    def check(self, lookup: Lookup, family: str) -> Check | None:
        subject = lookup.entry or lookup.name
        if deviations := compare_lookup(lookup, self.judge.process):
            return Check("", subject or '""', lookup.route_name, *self.judge.lookup(lookup, deviations))
        if not lookup.entry and subject == family and lookup.via and self._is_asked(family):
            subject = f"{family}:absent"
        if (way := (family, subject, lookup.route, id(lookup.via), lookup.given)) in self.seen:
            return None
        self.seen.add(way)
        return Check("", subject or '""', lookup.route_name, *self._by_owner(lookup, family))

    def _by_owner(self, lookup: Lookup, family: str) -> Judgement:
        if lookup.owner == OF_HOOK:
            return PASSED
        if self.judge.is_left_alone(lookup):
            return UNCLAIMED
        if lookup.owner in (Owner.DRIVER, Owner.UNSEEN):
            return self.judge.lookup(lookup, bypassed(lookup, self.hook))
        return PASSED if self._is_asked(family) else UNCLAIMED

    def _is_asked(self, family: str) -> bool:
        """Whether the hook had a say in the answer that there is no such function."""
        return self.has_resolver or family in self.judge.terms.claimed


def _family_asked(lookup: Lookup, step: Step, exports: frozenset[str]) -> str:
    """A library's bindings are made as it loads, and so in no family's step. Nothing that runs on this driver is
    linked to a name that it lacks."""
    if lookup.route > LAST_LINKED:
        return step.name if lookup.owner != PENDING else ""
    return family_of(lookup.name) if lookup.name in exports else ""


def judge_lookups(hooked: Outcome, terms: Terms, exports: frozenset[str]) -> Judged:
    """Checks by family."""
    judge, steps = Judge.of_lookups(terms, hooked), hooked.trace.steps
    lookups, judged = _LookupJudge(judge), Judged((name, []) for name in steps)
    for step in steps.values():
        for lookup in _lookups(step):
            family = _family_asked(lookup, step, exports)
            if family in judged and (check := lookups.check(lookup, family)):
                judged[family].append(check)
    if hooked.died:
        judged[hooked.trace.last_step].append(_death(steps[hooked.trace.last_step], judge))
    return {name: worst(checks) for name, checks in judged.items()}


def judge_probes(
    control: Outcome, hooked: Outcome, terms: Terms, probes: Mapping[str, Probe], trusts_answers: bool = False
) -> Judged:
    """Each address is called once, and its verdict holds for every route that gave that address."""
    judge, judged = Judge(control.trace, hooked, terms, trusts_answers), Judged()
    routes: dict[tuple[str, int], dict[str, None]] = defaultdict(dict)
    for name, step in hooked.trace.steps.items():
        for lookup in _lookups(step):
            if lookup.owner == OF_HOOK:
                routes[lookup.entry, lookup.target][lookup.route_name] = None
        checks = _step(judge, step, control.trace.steps.get(name), probes.get(name), routes)
        is_blamed = any(not call.returned for call in step.calls) and not deaths.is_on_own_thread(
            judge.process
        )
        if hooked.died and hooked.trace.last_step == name and not is_blamed:
            checks.append(_death(step, judge))
        judged[name] = worst(checks)
    return judged


def judge_repeats(hooked: Outcome, terms: Terms, probes: Mapping[str, Probe]) -> Judged:
    """These calls have no records, so only a death counts."""
    judge, judged = Judge.of_lookups(terms, hooked), Judged((name, []) for name in hooked.trace.steps)
    for name in judged.keys() & probes.keys():
        probe, judgement = probes[name], PASSED
        if hooked.died and hooked.trace.last_step == name:
            death = deaths.outside_calls(
                judge.process, f"{probe.entry} can be called {int(name.split()[-1]):,} times"
            )
            judgement = (
                judge.other([death._replace(entries=(probe.entry,))])
                if not probe.guessed
                else doubt.untested("the hook died, but on arguments that were a guess", probe.entry)
            )
        judged[name] = [Check(probe.variant, probe.entry, "", *judgement)]
    return judged


def _step(
    judge: Judge,
    step: Step,
    control: Step | None,
    probe: Probe | None,
    routes: Mapping[tuple[str, int], Mapping[str, None]],
) -> list[Check]:
    checks: list[Check] = []
    failed: tuple[Exchange, Judgement] | None = None
    for place, call in enumerate(step.calls):
        exchange = judge.exchanges[call]
        if probe and call.is_probe:
            _note_guesses(exchange, probe, failed)
            judgement = with_calls(judge.call(exchange), control, step, place)
            ways = routes[call.entry, call.lookup.target] if call.lookup else ()
            checks += (Check(probe.variant, call.entry, route, *judgement) for route in ways)
        else:
            checks += _fixture(
                judge, exchange, control, place, judgement := _judge_fixture(judge, exchange, probe)
            )
            failed = (exchange, judgement) if call.result else failed
    if probe and failed and not any(call.is_probe for call in step.calls):
        checks.append(doubt.needs_object(probe.variant, probe.entry, *failed))
    return checks


def _note_guesses(exchange: Exchange, probe: Probe, failed: tuple[Exchange, Judgement] | None) -> None:
    """If the call is made although an object was refused, it is made on a smaller one. A hook that asks the driver
    about a call that is only pretended does not find what it should."""
    # With a null pointer, the hook may give any error but not success.
    is_null = probe.variant in (Variant.NULL, Variant.NULL_INPUT)
    exchange.is_made_up = not is_null or bool(exchange.call.result)
    if probe.variant == Variant.VALUES and exchange.call.result and exchange.has_true_answer:
        exchange.is_made_up = False  # programs tell a missing device or attribute by its code
    exchange.guessed = tuple(probe.guessed)
    if failed:
        exchange.guessed += ("a size that the hook would not grant",)
        exchange.counterpart = None  # that call had the larger one
    exchange.guessed += ("the driver's state",) * bool(probe.is_pretended and exchange.own)


def _judge_fixture(judge: Judge, exchange: Exchange, probe: Probe | None) -> Judgement:
    exchange.is_made_up = True
    exchange.guessed = tuple(probe.guessed) if probe and exchange.entry.name in probe.guessed_needs else ()
    if exchange.call.need == Need.TRY_ONCE and exchange.call.result:  # the probe can do with less
        return PASSED
    return judge.call(exchange)


def _fixture(
    judge: Judge, exchange: Exchange, control: Step | None, place: int, judgement: Judgement
) -> list[Check]:
    """Its entry point has probes of its own, so outside the setup it gets a check only where it fails."""
    call, detail = exchange.call, judgement[1] or Detail()
    if not (
        call.hooked and call.lookup and (exchange.step == SETUP or detail.severity == "error" or detail.gap)
    ):
        return []
    step = judge.process.outcome.trace.steps[exchange.step]
    return [Check(FIXTURE, call.entry, call.lookup.route_name, *with_calls(judgement, control, step, place))]
