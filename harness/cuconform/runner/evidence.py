"""What a failing process leaves for the reader of a finding: its surroundings, its timeline and its last output."""

from collections.abc import Iterator, Mapping

from cuconform.execute.process import Job
from cuconform.judge.invariants.base import Listed
from cuconform.judge.story import timeline_of
from cuconform.results.model import Check
from cuconform.trace.steps import Outcome

_LAST_LINES, _LONGEST_LINE = 8, 300


def _surroundings(job: Job, listed: Listed | None) -> Iterator[str]:
    if node := job.node:
        sizes = ", ".join(dict.fromkeys(f"{size >> 20:,} MiB" for size in node.sizes))
        yield f"{len(node.sizes)} GPU{'s' * (len(node.sizes) > 1)} of {sizes}"
        if list(node.cuda_order) != sorted(node.cuda_order):
            yield f"CUDA lists NVML's GPUs in the order {', '.join(map(str, node.cuda_order))}"
        yield from (f"{name}={value:.100}" for name, value in node.environment.items())
    for call in listed.program.calls if listed else ():
        if call.pause:
            yield f"{call.function} is paused at the hook's lock, heap, system or driver call number {call.pause}"
        elif call.hold is not None:
            yield f"{call.function} is paused inside the hook, at one of its driver calls"
        elif call.fail:
            yield f"the driver is made to fail {call.function} with code {call.fail}"


def with_evidence(
    checks: list[Check], job: Job, hooked: Outcome, listed: Mapping[str, Listed]
) -> list[Check]:
    """For the first check of each finding among these, which are one step's."""
    told, found = set[str](), list(checks)
    for index, check in enumerate(checks):
        detail, step = check.detail, hooked.trace.steps.get(check.step)
        if not (detail and step and detail.addresses and detail.addresses.at) or check.finding in told:
            continue
        told.add(check.finding)
        own = listed.get(check.step)
        found[index] = check._replace(
            detail=detail._replace(
                situation=tuple(dict.fromkeys(_surroundings(job, own))),
                timeline=timeline_of(step, detail.addresses.at, own),
                output="\n".join(line[:_LONGEST_LINE] for line in hooked.output.splitlines()[-_LAST_LINES:]),
            )
        )
    return found
