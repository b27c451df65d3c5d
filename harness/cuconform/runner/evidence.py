"""What a failing process leaves for the reader of a finding: its surroundings, its timeline and its last output."""

import re
from collections.abc import Iterator, Mapping

from cuconform.execute.process import Job
from cuconform.judge.invariants.base import Listed
from cuconform.judge.story import timeline_of
from cuconform.results.model import Check, Detail
from cuconform.trace.steps import Outcome

_LAST_LINES, _LONGEST_LINE, _MOST_READ = 8, 300, 32_000


def _surroundings(job: Job, listed: Listed | None) -> Iterator[str]:
    if node := job.node:
        yield f"{len(node.sizes)} GPU{'s' * (len(node.sizes) > 1)}, with {node.sizes[0] >> 20:,} MiB on the first"
        if (cards := node.numbers) != list(range(len(cards))):
            yield ", ".join(
                f"CUDA's device {number} is NVML's {card}" for number, card in enumerate(cards[:3])
            )
        yield from (f"{name}={value:.80}" for name, value in node.environment.items())
    calls = listed.program.calls if listed else ()
    for call in calls:
        if call.pause:
            points = ", ".join(
                str(each.pause) for each in calls if each.pause and each.function == call.function
            )
            yield f"{call.function} is paused inside the hook, at point {points} of its locks, stores and calls"
        elif call.hold is not None:
            yield f"{call.function} is paused inside the hook, at one of its driver calls"


def _last_lines(output: str) -> str:
    """Of lines that differ only in their numbers, the last stands for all."""
    lines: dict[str, str] = {}
    for line in output[-_MOST_READ:].splitlines():
        lines.pop(kind := re.sub(r"\d+", "", line), None)
        lines[kind] = line[:_LONGEST_LINE]
    return "\n".join(list(lines.values())[-_LAST_LINES:])


def with_surroundings(detail: Detail, job: Job, output: str, listed: Listed | None = None) -> Detail:
    return detail._replace(
        situation=tuple(dict.fromkeys(_surroundings(job, listed))), output=_last_lines(output)
    )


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
        # What is noticed between calls, and has a place of its own, needs no story.
        is_told = bool(detail.entries) or check.route != "process"
        detail = detail._replace(timeline=timeline_of(step, detail.addresses.at, own) if is_told else ())
        found[index] = check._replace(detail=with_surroundings(detail, job, hooked.output, own))
    return found
