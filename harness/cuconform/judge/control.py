"""Whether a control run went as it should. One that did not is never the hook's fault."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

from cuconform.judge import causes, describe
from cuconform.judge.compare.answers import wrong_answer
from cuconform.judge.interception import Interception
from cuconform.layouts.trace import MarkKind, Owner
from cuconform.results.model import Check, Detail, Judgement, Verdict
from cuconform.trace.format import Lookup, Mark
from cuconform.trace.steps import Outcome


def _broken(expected: str, actual: str) -> Judgement:
    return Verdict.BROKEN, Detail(causes.BROKEN.name, "warning", expected, actual)


def failed_check(mark: Mark) -> tuple[str, str]:
    """What a probe expected, and what it found."""
    expected, _, actual = mark.text.partition("\n")
    return expected, actual or "it does not hold"


def control_problem(control: Outcome, step: str, expected: tuple[str, ...]) -> Judgement | None:
    """Why nothing can be learnt from this step, even with no hook."""
    found = control.trace.steps.get(step)
    if found is None or (control.died and control.trace.last_step == step):
        output = control.output.strip()[-300:]
        return _broken("the control run reaches the end of this step", f"it {control.ending}. {output}")
    if skipped := found.marks(MarkKind.SKIP):
        return Verdict.UNSUPPORTED, Detail(actual=skipped[0].text)
    if failed := found.marks(MarkKind.EXPECT):
        wanted, seen = failed_check(failed[0])
        return _broken(wanted, f"{seen} in the control run")
    reached = found.reached()
    if missing := [name for name in expected if name not in reached]:
        return _broken(
            f"the control run reaches {', '.join(missing)}", f"it reaches {', '.join(sorted(reached))}"
        )
    return None


def check_sweep(control: Outcome, driver: Interception) -> list[Check]:
    """With no hook, every lookup must get the profile's answer and the driver's address."""
    if control.died:
        return [
            Check(
                "control",
                "",
                "",
                *_broken("the control run ends", f"it {control.ending}. {control.output[-300:]}"),
            )
        ]
    for lookup in (e for step in control.trace.steps.values() for e in step.events if isinstance(e, Lookup)):
        wrong = wrong_answer(lookup, driver)
        if (
            wrong
            or lookup.owner == Owner.HOOK
            or (lookup.owner == Owner.DRIVER and lookup.given != lookup.entry)
        ):
            judgement = _broken(describe.question(lookup), wrong.actual if wrong else "no hook")
            return [Check("control", lookup.name, lookup.route_name, *judgement)]
    return []


def check_replay(control: Outcome, recorded: Mapping[str, Sequence[tuple[str, int]]]) -> list[Check]:
    """With no hook, the stand-in must answer each call as the GPU did."""
    for name, results in recorded.items():
        step = control.trace.steps.get(name)
        played = [(entry, result) for entry, _, result in step.outline()] if step else []
        for old, new in zip_longest(results, played, fillvalue=("nothing", 0)):
            if old != new:
                return [
                    Check(
                        name,
                        "",
                        "",
                        *_broken(f"{old[0]} gives {old[1]}, as recorded", f"{new[0]} gives {new[1]}"),
                    )
                ]
    return []
