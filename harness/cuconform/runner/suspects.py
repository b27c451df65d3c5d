"""Which of the hook's code a wrong count may come from: what the failing program runs, and a passing one does not."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from signal import SIGKILL

from cuconform.build.code import code_of
from cuconform.inputs.manifest import Manifest
from cuconform.judge.invariants.base import Listed
from cuconform.layouts.trace import Side
from cuconform.program.model import Program, rewritten
from cuconform.program.text import parse
from cuconform.results.model import Check
from cuconform.trace.format import Frame

_ENDS = ("kill", "quit")
_NEEDS_END = "a process ends while others run (needed for the failure)"


def _until(program: Program, line: int) -> Program:
    """With no clean-up, and with time for the hook's own threads to do what they always do."""
    body = (
        *rewritten(program.body, lambda call: call if call.line <= line else None),
        *parse("sleep(1000)").body,
    )
    return replace(program, body=body, tag=program.tag or "alone")


def _cut_off(program: Program) -> Program:
    """So that the hook's code for an exit runs only where the program asks for one."""
    return replace(program, body=(*program.body, *parse(f"signal({SIGKILL:d})").body))


@dataclass
class Suspects:
    """`run_only_by` gives the blocks that its first program runs and its second does not, by library and number."""

    hook: Manifest
    findings_of: Callable[[Program], set[str]]
    run_only_by: Callable[[Program, Program], set[tuple[int, int]]]

    def _passing_with_no_end(self, program: Program) -> Program | None:
        """A limit for each process is not judged beside another, and a paused call may wait for its kill."""
        calls = program.calls
        if self.hook.memory_scope != "group" or any(call.pause or call.hold is not None for call in calls):
            return None
        lasting = replace(program, body=rewritten(program.body, lambda c: None if c.function in _ENDS else c))
        has_end = len(lasting.calls) < len(calls)
        return lasting if has_end and self.findings_of(lasting) < self.findings_of(program) else None

    def added_to(self, check: Check, listed: Listed) -> Check:
        """The passing program is the same with no process ending, or else the same up to its last right measure."""
        detail, (program, calls) = check.detail, listed
        assert detail and detail.addresses
        addresses = detail.addresses
        if not (wrong := calls[addresses.label].line if addresses.label in calls else 0):
            return check
        whole = _until(program, wrong)
        if lasting := self._passing_with_no_end(whole):
            # What runs only when others outlive a process says more than what runs at every exit.
            blocks = self.run_only_by(whole, lasting) or self.run_only_by(_cut_off(whole), _cut_off(lasting))
            detail = detail._replace(situation=(*detail.situation, _NEEDS_END))
        else:
            measures = (c.line for c in calls.values() if c.entry.name == "room" and c.line < wrong)
            blocks = self.run_only_by(whole, _until(program, max(measures, default=0)))
        libraries = self.hook.all_libraries
        suspects = tuple(
            Frame(Side.HOOK, str(libraries[file]), code_of(libraries[file]).blocks[number].start)
            for file, number in sorted(blocks)
        )
        return check._replace(detail=detail._replace(addresses=addresses._replace(suspects=suspects)))
