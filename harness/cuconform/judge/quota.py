"""The quota table, and memory that the device loses with no allocation that a hook could see."""

from cuconform.judge import causes, describe
from cuconform.judge.allow import Terms
from cuconform.judge.attribute import judgement_of, with_calls
from cuconform.judge.deviation import Deviation
from cuconform.judge.memory import OUT_OF_MEMORY
from cuconform.layouts.trace import MarkKind
from cuconform.results.model import FAILURES, Check, Detail, Fact, Verdict
from cuconform.trace.steps import Step

OVER_LIMIT = "over the limit"  # a probe's fact: the result of asking for more than the limit
UNACCOUNTED = "unaccounted bytes"  # a probe's fact: what the device lost in a step that allocated nothing


def _fact(step: Step | None, name: str) -> int | None:
    return (
        next((mark.value for mark in step.marks(MarkKind.FACT) if mark.text == name), None) if step else None
    )


def facts_of(control: Step | None, hooked: Step) -> list[Fact]:
    facts = (
        [Fact("observed", hooked.name, mark.text, mark.value) for mark in control.marks(MarkKind.VALUE)]
        if control
        else []
    )
    if (result := _fact(hooked, OVER_LIMIT)) is not None and _fact(control, OVER_LIMIT) == 0:
        facts.append(Fact("quota", hooked.name, "refused" if result else "granted", result))
    if lost := _fact(control, UNACCOUNTED):
        facts.append(Fact("blind-spot", hooked.name, "took device memory with no allocation call", lost))
    return facts


def is_passed_by(step: Step, entries: tuple[str, ...], terms: Terms) -> bool:
    """A call that passes a wrapper by is a fault of the route, and says nothing of the wrapper's count."""
    return any(c.entry in entries and not c.hooked and c.entry in terms.hook.routes for c in step.calls)


def judge_quota(
    control: Step | None, hooked: Step, checks: list[Check], entries: tuple[str, ...], terms: Terms
) -> list[Check]:
    """The check on a step that asked for more than the limit; none for any other step."""
    result = _fact(hooked, OVER_LIMIT)
    if result is None:
        return []
    if _fact(control, OVER_LIMIT):
        detail = Detail(actual="the device itself has less memory than was asked for")
        return [Check(hooked.name, "", "quota", Verdict.UNSUPPORTED, detail)]
    if result == OUT_OF_MEMORY:
        return [Check(hooked.name, "", "quota", Verdict.PASS, Detail(entries=entries[:1]))]
    earlier = (
        c for c in checks if c.subject in entries and (c.verdict in FAILURES or (c.detail and c.detail.gap))
    )
    if (result or is_passed_by(hooked, entries[:1], terms)) and (explaining := next(earlier, None)):
        return [Check(hooked.name, "", "quota", explaining.verdict, explaining.detail)]
    cause, actual = (
        (causes.REFUSAL_CODE, f"refused with {describe.code(result)}")
        if result
        else (causes.QUOTA_ESCAPE, "granted")
    )
    deviation = Deviation(cause, f"refused with {describe.code(OUT_OF_MEMORY)}", actual, entries[:1])
    asking = (place for place, call in enumerate(hooked.calls) if call.entry in entries[:1])
    judgement = judgement_of(terms.allow([deviation]).left[0])
    return [Check(hooked.name, "", "quota", *with_calls(judgement, control, hooked, max(asking, default=0)))]
