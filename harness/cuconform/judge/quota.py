"""The quota table, and memory that the device loses with no allocation that a hook could see."""

from cuconform.api.catalogue import catalogue
from cuconform.judge import describe
from cuconform.judge.memory import OUT_OF_MEMORY
from cuconform.judge.rules import Rules
from cuconform.layouts.trace import MarkKind
from cuconform.results.model import FAILURES, Check, Detail, Fact, Severity, Verdict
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


def judge_quota(
    control: Step | None, hooked: Step, checks: list[Check], entries: tuple[str, ...], rules: Rules
) -> list[Check]:
    """The check on a step that asked for more than the limit; none for any other step."""
    result = _fact(hooked, OVER_LIMIT)
    if result is None:
        return []
    verdict, detail = Verdict.PASS, None
    refusal = f"refused with {describe.code(OUT_OF_MEMORY)}"
    earlier = [check for check in checks if check.verdict in FAILURES and check.subject in entries]
    if _fact(control, OVER_LIMIT):
        verdict, detail = (
            Verdict.UNSUPPORTED,
            Detail(actual="the device itself has less memory than was asked for"),
        )
    elif result == 0:
        # No call allocates the heap, managed memory need not be on the device, and claims may omit a path.
        entry = catalogue().entry(entries[0])
        is_open = entry.capability != "allocate" or "Managed" in entry.name
        is_open |= bool(rules.hook.claims) and entry.family not in rules.claimed
        severity: Severity = "warning" if is_open else "error"
        verdict, detail = Verdict.BYPASSED, Detail("quota-escape", severity, refusal, "granted", entries[:1])
    elif result != OUT_OF_MEMORY and earlier:
        verdict, detail = earlier[0].verdict, earlier[0].detail
    elif result != OUT_OF_MEMORY:
        actual = f"refused with {describe.code(result)}"
        verdict, detail = Verdict.DIVERGED, Detail("refusal-code", "error", refusal, actual, entries[:1])
    return [Check(hooked.name, "", "quota", verdict, detail)]
