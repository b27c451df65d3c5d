"""What a report shows beside the checks: observed values, the quota table, and memory that no hook can see go."""

from itertools import pairwise

from cuconform.judge.invariants.base import Listed
from cuconform.judge.invariants.room import measure_in
from cuconform.layouts.script import Need
from cuconform.layouts.trace import MarkKind
from cuconform.results.model import Fact
from cuconform.trace.steps import Step

_UNACCOUNTED = "unaccounted bytes"  # a probe's fact: what the device lost in a step that allocated nothing


def facts_of_probe(control: Step) -> list[Fact]:
    facts = [Fact("observed", control.name, mark.text, mark.value) for mark in control.marks(MarkKind.VALUE)]
    lost = (mark.value for mark in control.marks(MarkKind.FACT) if mark.text == _UNACCOUNTED and mark.value)
    return facts + [
        Fact("blind-spot", control.name, "took device memory with no allocation call", n) for n in lost
    ]


def quota_facts(hooked: Step, listed: Listed) -> list[Fact]:
    """For a program that asks for more than the limit between its last two measures."""
    ends = [mark.at for mark in hooked.all_marks if measure_in(mark, listed)]
    for start, end in list(pairwise(ends))[-1:]:
        asking = (call for call in hooked.calls if start < call.at < end and call.need != Need.MEASURE)
        result = next((call.result for call in asking if call.result), 0)
        return [Fact("quota", hooked.name, "refused" if result else "granted", result)]
    return []
