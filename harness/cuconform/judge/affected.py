"""Which of the recorded real programs take a finding's faulty path, and which of those were seen to fail."""

from collections.abc import Sequence
from typing import NamedTuple

from cuconform.judge import causes
from cuconform.judge.steps import FAULTS
from cuconform.results.model import CellResult, Check, Detail
from cuconform.trace.reach import recorded_uses

# No recorded program comes near a limit, so a replay cannot show these. Any call of their entry points meets
# them, unless they have a site, which needs a certain kind of work or machine.
_OF_LIMITS = frozenset(
    cause.name
    for cause in (
        causes.QUOTA_ESCAPE, causes.OVER_LIMIT, causes.COMPUTE_ESCAPE, causes.STARVED, causes.REFUSAL_CODE,
        causes.REFUSAL_LEAKS, causes.LIMIT_DROPPED,
    )
)  # fmt: skip


class Failure(NamedTuple):
    cell: CellResult
    check: Check
    detail: Detail


def affected(failures: Sequence[Failure]) -> tuple[list[str], list[str]]:
    """A program that only looks an entry point up does not take its path. One fails if a step of its own does."""
    in_programs = [failure for failure in failures if failure.cell.program]
    details = (failure.detail for failure in failures)
    at_limits = {entry for d in details if d.cause in _OF_LIMITS and not d.site for entry in d.entries}
    met = {(cell.program, check.subject) for cell, check, _ in in_programs}
    uses = recorded_uses() if met or at_limits else ()
    takers = {
        use.program
        for use in uses
        if (use.program, use.entry) in met or (use.entry in at_limits and use.counts)
    }
    failed = {cell.program for cell, check, _ in in_programs if check.verdict in FAULTS and not check.subject}
    return sorted(takers | failed), sorted(failed)
