"""Running a cell's steps so that a death costs one of them, and no failure is believed on one sighting."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import NamedTuple

from cuconform.judge import doubt
from cuconform.judge.attribute import worst
from cuconform.judge.causes import EXPORT_MISSING
from cuconform.judge.findings import cause_of
from cuconform.judge.steps import Judged
from cuconform.results.model import FAILURES, RANK, Addresses, Check, Verdict, amount_in
from cuconform.trace.steps import Outcome

_MOST_WAITS = 8  # hangs at different sites that get the whole time limit
_MOST_ALONE = 400
_RACE_TRIES, _MOST_RACES = 6, 8  # a race that is lost half the time is then lost in every try once in 64 runs


class Try(NamedTuple):
    """With `hurried`, a tenth of the time limit. With `other_answers`, see `doubt.with_other_answers`.
    With `stacks`, it keeps where the hook made each call."""

    steps: tuple[str, ...]
    hurried: bool = False
    other_answers: bool = False
    stacks: bool = False


# The failures that two processes have had alike, and that no earlier call can have caused. Each has its stacks.
Steady = dict[tuple[str, ...], Addresses | None]


class Attempt(NamedTuple):
    hooked: Outcome
    judged: Judged


@dataclass
class Steps:
    """`attempt` runs some steps in a fresh process. With `apart` false they only make sense all together.
    The `fresh` ones each get a process of their own.
    `doomed_by` says which steps cannot run because another died, and `key` gives a step's check its step and subject."""

    names: Sequence[str]
    attempt: Callable[[Try], Attempt]
    apart: bool = True
    fresh: Container[str] = ()
    key: Callable[[str], tuple[str, str]] = field(default=lambda name: (name, ""))
    doomed_by: Callable[[Outcome], Callable[[str], bool]] = field(default=lambda _: lambda _: False)
    after_a_death: int = 48  # steps in one process; few, so that the next death wastes little
    steady: Steady = field(default_factory=dict)


def run_steps(steps: Steps) -> tuple[list[Check], str]:
    """The confirmed checks, and what the hook printed."""
    run = _Run(steps)
    run.explore()
    run.confirm()
    output = "".join(list(dict.fromkeys(run.outputs))[:3])
    return worst(check for checks in run.judged.values() for check in checks), output


def _failures(checks: Sequence[Check]) -> dict[str, Verdict]:
    return {check.id: check.verdict for check in checks if check.verdict in FAILURES}


def _needs_own_process(checks: Sequence[Check]) -> bool:
    """Whether an earlier step could have caused a failure of this one."""
    failures = (check for check in checks if check.verdict in FAILURES)
    return any(map(doubt.is_in_doubt, checks)) or any(cause_of(check).depends_on_state for check in failures)


def _are_known(checks: Sequence[Check], known: Container[tuple[str, str]], steady: Steady) -> bool:
    """Whether each failure is one that another process has already had twice. The step has run by itself, so only
    other answers could settle a doubt."""
    failures = (check for check in checks if check.verdict in FAILURES)
    return not doubt.awaits_other_answers(checks) and all(
        (check.finding, check.subject) in known or _likeness(check) in steady for check in failures
    )


def _likeness(check: Check) -> tuple[str, ...]:
    assert check.detail
    return (
        check.finding,
        check.subject * (check.route != "process"),
        check.route,
        check.detail.actual,
        check.detail.value,
    )


def _as_before(checks: list[Check], steady: Steady) -> list[Check] | None:
    """With the stacks that are known, if every failure is a steady one."""
    if _needs_own_process(checks) or any(_likeness(c) not in steady for c in checks if c.verdict in FAILURES):
        return None
    return [
        c._replace(detail=c.detail._replace(addresses=steady[_likeness(c)]))
        if c.detail and c.verdict in FAILURES
        else c
        for c in checks
    ]


def _may_be_a_race(checks: Sequence[Check], hooked: Outcome, name: str) -> bool:
    step = hooked.trace.steps.get(name)
    failures = (check for check in checks if check.verdict in FAILURES and check.route != "process")
    by_state = (cause_of(check).depends_on_state for check in failures)
    if not (step and any(by_state)):
        return False
    if not hooked.is_simulated:
        return len({call.tid for call in (*step.calls, *step.below)}) > 1
    # On the simulated clock, a thread that is not in a call is at rest.
    calls = sorted((*step.calls, *(call for call in step.below if not call.parent)), key=lambda call: call.at)
    return any(one.tid != two.tid and (one.end > two.at or not one.returned) for one, two in pairwise(calls))


class _Run:
    def __init__(self, steps: Steps) -> None:
        self.steps, self.outputs = steps, list[str]()
        self.judged: Judged = {}
        self.batch_of: dict[str, tuple[str, ...]] = {}
        self.hung: set[str] = set()  # steps
        self.waited: set[frozenset[str]] = (
            set()
        )  # the findings of each hang that has had the whole time limit
        self.races: list[str] = []  # steps that failed while several threads made calls
        self._tries: dict[tuple[Try, int], Judged] = {}

    def explore(self) -> None:
        """Each step once. A death ends its batch, and the rest go on in a new process."""
        pending, size = list(self.steps.names), len(self.steps.names)
        while pending or not self.outputs:
            shared = takewhile(lambda name: name not in self.steps.fresh, pending[:size])
            batch = tuple(shared) or tuple(pending[:1])
            pending = pending[len(batch) :]
            hooked, found = self.steps.attempt(Try(batch, hurried=bool(self.waited)))
            self.outputs.append(hooked.output)
            last, left = hooked.trace.last_step, [name for name in batch if name not in hooked.trace.steps]
            is_slow = hooked.ending.hung and not self._is_really_hung(last, batch, found)
            self._keep(found, batch)
            self.races += (name for name, checks in found.items() if _may_be_a_race(checks, hooked, name))
            pending = [name for name in left if name not in found] + pending
            if hooked.died and not is_slow:
                pending, size = self._survivors(hooked, batch, pending), min(size, self.steps.after_a_death)

    def _keep(self, found: Judged, batch: tuple[str, ...]) -> None:
        for name, checks in found.items():
            self.judged[name] = worst([*self.judged[name], *checks]) if name in self.judged else checks
            if name not in self.batch_of or _failures(checks):
                self.batch_of[name] = batch

    def _is_really_hung(self, name: str, batch: tuple[str, ...], found: Judged) -> bool:
        """Once one hang is known, the time limit is short. A hang at a new site then gets the whole limit again."""
        findings = frozenset(check.finding for check in found[name] if check.verdict != Verdict.PASS)
        if self.waited and findings not in self.waited:
            if len(self.waited) >= _MOST_WAITS:
                found[name] = [
                    doubt.unconfirmed(c) if c.verdict == Verdict.TIMED_OUT else c for c in found[name]
                ]
                return True
            hooked, again = self.steps.attempt(Try(self._alone(name, batch)))
            found |= again
            if not hooked.ending.hung:
                return False
        self.waited.add(findings)
        self.hung.add(name)
        return True

    def _alone(self, name: str, batch: tuple[str, ...]) -> tuple[str, ...]:
        return (name,) if self.steps.apart and name in self.steps.names else batch

    def _survivors(self, hooked: Outcome, batch: tuple[str, ...], pending: list[str]) -> list[str]:
        last = hooked.trace.last_step
        is_stuck = not self.steps.apart or not any(name in hooked.trace.steps for name in batch)
        is_doomed = self.steps.doomed_by(hooked)
        reason = f"the process {hooked.ending} in {last}"
        for name in pending:
            if is_stuck or is_doomed(name):
                self.judged[name] = [doubt.skipped(*self.steps.key(name), reason, self.judged.get(last, ()))]
        return [name for name in pending if name not in self.judged]

    def _again(
        self, name: str, batch: tuple[str, ...], turn: int = 0, other_answers: bool = False
    ) -> list[Check] | None:
        key = (Try(batch, name in self.hung, other_answers, stacks=not turn), turn)
        if key not in self._tries:
            self._tries[key] = self.steps.attempt(key[0]).judged
        return self._tries[key].get(name)

    def confirm(self) -> None:
        """A failure is run again: by itself if an earlier one could have caused it, and else with the others."""
        suspects = [
            n
            for n in self.batch_of
            if _failures(self.judged[n]) or any(map(doubt.is_in_doubt, self.judged[n]))
        ]
        settled = {n: same for n in suspects if (same := _as_before(self.judged[n], self.steps.steady))}
        self.judged |= settled
        suspects = [name for name in suspects if name not in settled]
        separable = [name for name in suspects if self._alone(name, ()) == (name,)]
        alone = [
            name for name in separable if name in self.steps.fresh or _needs_own_process(self.judged[name])
        ]
        together = tuple(name for name in separable if name not in alone)
        batches = {**self.batch_of, **dict.fromkeys(together, together), **{name: (name,) for name in alone}}
        too_many = set(alone[_MOST_ALONE:])
        known = set[tuple[str, str]]()
        for name in suspects:
            if name in self.steps.fresh and _are_known(checks := self.judged[name], known, self.steps.steady):
                continue
            checks = (
                _unconfirmed(self.judged[name]) if name in too_many else self._confirmed(name, batches[name])
            )
            self.judged[name] = checks
            for check in (check for check in checks if check.verdict in FAILURES):
                if check.detail and not (check.detail.attempts or check.detail.seen_once):
                    known.add((check.finding, check.subject))
                    if not cause_of(check).depends_on_state:
                        self.steps.steady.setdefault(_likeness(check), check.detail.addresses)

    def _confirmed(self, name: str, batch: tuple[str, ...]) -> list[Check]:
        first, second, origin = self.judged[name], self._again(name, batch), self.batch_of[name]
        if second is None:
            return _unconfirmed(first)
        if any(map(doubt.is_in_doubt, first)) and batch != origin:
            first, origin = second, batch
            second = (self._again(name, batch, 1) if _failures(first) else first) or []
        if _failures(first) != _failures(second):
            # A failure that needs what came before it is still a failure, if that comes back every time.
            third = second if batch == origin else self._again(name, origin, 2) or first
            if _failures(third) != _failures(first):
                first = _flaky([first, second] if third is second else [first, second, third])
        elif name in self.races[:_MOST_RACES]:
            first = self._tried_often(name, batch, first, second)
        if doubt.awaits_other_answers(first):
            first = doubt.with_other_answers(first, self._again(name, batch, other_answers=True) or ())
        return _with_second_run(first, second)

    def _tried_often(self, name: str, batch: tuple[str, ...], *tries: list[Check]) -> list[Check]:
        """Two failures may both have been luck."""
        for turn in range(len(tries), _RACE_TRIES):
            tries += (self._again(name, batch, turn) or tries[0],)
            if _failures(tries[-1]) != _failures(tries[0]):
                return _flaky(list(tries))
        return tries[0]


def _with_second_run(checks: list[Check], again: list[Check]) -> list[Check]:
    """Only that keeps the stacks of calls. A wrong value counts only if it came twice."""
    found = {(check.key, check.finding): check.detail for check in again if check.detail}

    def joined(check: Check) -> Check:
        if not (check.detail and (second := found.get((check.key, check.finding)))):
            return check
        is_steady = second.value == check.detail.value or amount_in(second.value) is not None
        addresses = second.addresses or check.detail.addresses
        return check._replace(
            detail=check.detail._replace(addresses=addresses, value=check.detail.value * is_steady)
        )

    return list(map(joined, checks))


def _unconfirmed(checks: list[Check]) -> list[Check]:
    return [
        check._replace(detail=check.detail._replace(seen_once=True))
        if check.detail and check.verdict in FAILURES
        else check
        for check in checks
    ]


def _flaky(attempts: list[list[Check]]) -> list[Check]:
    """Each check has its worst verdict, and those that changed keep every one."""
    by_id = [{check.id: check for check in checks} for checks in attempts]
    merged = []
    for name in dict.fromkeys(name for checks in by_id for name in checks):
        seen = [checks.get(name) for checks in by_id]
        check = max(filter(None, seen), key=lambda item: RANK[item.verdict])
        verdicts = tuple(item.verdict.value if item else "not reached" for item in seen)
        # A file's exports do not change. Another try may have had no call of that name.
        if (
            len(set(verdicts)) > 1
            and check.verdict in FAILURES
            and check.detail
            and cause_of(check) is not EXPORT_MISSING
        ):
            check = check._replace(detail=check.detail._replace(attempts=verdicts))
        merged.append(check)
    return merged
