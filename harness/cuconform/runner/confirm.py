"""Running a cell's steps so that a crash costs one of them, and no failure is believed on one sighting."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cuconform.judge.calls import RELATIVE
from cuconform.judge.steps import FOLLOWS, UNMODELLED, Judged, worst
from cuconform.results.model import FAILURES, RANK, Check, Detail, Verdict
from cuconform.trace.steps import Outcome

_AFTER_A_DEATH = 48  # steps in one process; few, so that the next death wastes little
_MOST_HANGS = 4
_MOST_ALONE = 60
_IN_DOUBT = frozenset({FOLLOWS, UNMODELLED})


class Attempt(NamedTuple):
    hooked: Outcome
    judged: Judged


@dataclass
class Steps:
    """`attempt` runs some steps in a fresh process. With `apart` false they only make sense all together.
    `doomed_by` says which steps cannot run because another died, and `not_run` gives such a step's checks."""

    names: Sequence[str]
    attempt: Callable[[Sequence[str]], Attempt]
    not_run: Callable[[str, str], list[Check]]
    apart: bool = True
    fresh: bool = False
    doomed_by: Callable[[Outcome], Callable[[str], bool]] = field(default=lambda _: lambda _: False)


def not_run(step: str, reason: str) -> list[Check]:
    return [Check(step, "", "", Verdict.INCONCLUSIVE, Detail(actual=f"not run: {reason}"))]


def _failures(checks: Sequence[Check]) -> dict[str, Verdict]:
    return {check.id: check.verdict for check in checks if check.verdict in FAILURES}


def _causes(checks: Sequence[Check]) -> set[str]:
    return {check.detail.cause.partition(":")[0] for check in checks if check.detail}


def run_steps(steps: Steps) -> tuple[list[Check], str]:
    """The confirmed checks, and what the hook printed."""
    judged: Judged = {}
    batch_of: dict[str, Sequence[str]] = {}
    outputs: list[str] = []
    pending, size, hangs = list(steps.names), 1 if steps.fresh else len(steps.names), 0
    while True:
        batch, pending = pending[:size], pending[size:]
        hooked, found = steps.attempt(batch)
        outputs.append(hooked.output)
        for name, checks in found.items():
            judged[name] = worst([*judged[name], *checks]) if name in judged else checks
            if name not in batch_of or _failures(checks):
                batch_of[name] = batch
        left = [name for name in batch if name not in hooked.trace.steps] + pending
        hangs += hooked.ending.hung
        if hooked.died:
            reason = f"the process {hooked.ending} in {hooked.trace.last_step}"
            is_stuck = (
                not steps.apart
                or hangs >= _MOST_HANGS
                or not any(name in hooked.trace.steps for name in batch)
            )
            is_doomed = steps.doomed_by(hooked)
            judged |= {name: steps.not_run(name, reason) for name in left if is_stuck or is_doomed(name)}
            pending, size = [name for name in left if name not in judged], min(size, _AFTER_A_DEATH)
        if not pending:
            break
    _confirm(steps, judged, batch_of)
    output = "".join(list(dict.fromkeys(outputs))[:3])
    return worst(check for checks in judged.values() for check in checks), output


def _confirm(steps: Steps, judged: Judged, batch_of: dict[str, Sequence[str]]) -> None:
    """What an earlier fault could have bred is run alone. The other failures are run again together."""
    attempts: dict[tuple[tuple[str, ...], int], Judged] = {}

    def again(batch: Sequence[str], turn: int = 0) -> Judged:
        if (key := (tuple(batch), turn)) not in attempts:
            attempts[key] = steps.attempt(batch).judged
        return attempts[key]

    known = set(steps.names)
    suspects = [name for name in batch_of if _failures(judged[name]) or _causes(judged[name]) & _IN_DOUBT]
    separable = [name for name in suspects if steps.apart and name in known]
    alone = [name for name in separable if steps.fresh or _causes(judged[name]) & (RELATIVE | _IN_DOUBT)]
    by_itself, too_many = set(alone), set(alone[_MOST_ALONE:])
    together = [name for name in separable if name not in by_itself]
    for name in suspects:
        if name in too_many:
            continue
        batch = [name] if name in by_itself else together if name in known and steps.apart else batch_of[name]
        first, second = judged[name], again(batch).get(name)
        if second is not None and _causes(first) & _IN_DOUBT and batch != batch_of[name]:
            first, second = second, again(batch, 1).get(name) if _failures(second) else second
            batch_of[name] = batch
        if second is not None and _failures(first) != _failures(second):
            # A failure that needs what came before it is still a failure, if that comes back every time.
            third = (
                again(batch_of[name], 2).get(name, first) if list(batch) != list(batch_of[name]) else second
            )
            if _failures(third) != _failures(first):
                first = _flaky([first, second] if third is second else [first, second, third])
        judged[name] = first


def _flaky(attempts: list[list[Check]]) -> list[Check]:
    """Each check has its worst verdict, and those that changed keep every one."""
    by_id = [{check.id: check for check in checks} for checks in attempts]
    merged = []
    for name in dict.fromkeys(name for checks in by_id for name in checks):
        seen = [checks.get(name) for checks in by_id]
        check = max(filter(None, seen), key=lambda item: RANK[item.verdict])
        verdicts = tuple(item.verdict.value if item else "not reached" for item in seen)
        if len(set(verdicts)) > 1 and check.verdict in FAILURES and check.detail:
            check = check._replace(detail=check.detail._replace(attempts=verdicts))
        merged.append(check)
    return merged
