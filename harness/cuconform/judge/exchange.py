"""One of the program's calls, with what stands for it below and in the control run."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cuconform.api.catalogue import Entry
from cuconform.judge.pieces import Piece
from cuconform.trace.format import Call
from cuconform.trace.steps import Step
from cuconform.trace.values import has_nothing_to_do

NEVER = 1 << 62  # a place past the end of any trace


@dataclass(eq=False, slots=True)
class Exchange:
    """One call of the program's.

    `sent` is the call of its family that stands for it below, or its pieces. `own` are the other calls that the hook
    made meanwhile. `is_late` says that the hook did not wait for the driver. `is_redundant` says that the call sets
    what was already so. Of a call that the sweep made up, `guessed` names the arguments that may not be valid."""

    call: Call
    entry: Entry
    step: str
    counterpart: tuple[Step, int, int] | None  # the control call's step, its place there and its result
    sent: list[Call] = field(default_factory=list)
    pieces: Sequence[Piece] = ()
    is_covered: bool = False  # by its pieces
    own: list[Call] = field(default_factory=list)
    is_late: bool = False
    is_redundant: bool = False
    is_made_up: bool = False
    guessed: tuple[str, ...] = ()

    @property
    def control(self) -> Call | None:
        return self.counterpart[0].calls[self.counterpart[1]] if self.counterpart else None

    @property
    def below(self) -> Call | None:
        """The call below whose answer counts: of pieces, the first that failed, or else the last."""
        return next((sent for sent in self.sent if sent.result), self.sent[-1]) if self.sent else None

    @property
    def has_true_answer(self) -> bool:
        """Whether the control call's answer is a driver's or the stand-in's, and not a script's."""
        return self.control is not None and not any(below.scripted for below in self.control.children)

    @property
    def end(self) -> int:
        """The place in the trace by which it had returned, and had been sent."""
        return max([self.call.end, *(sent.end for sent in self.sent)]) if self.call.returned else NEVER

    def is_during(self, below: Call) -> bool:
        return self.call.at < below.at and (below.at < self.call.end or not self.call.returned)

    def may_have_made(self, below: Call) -> bool:
        return below.parent == self.call.at or (not below.parent and self.is_during(below))

    def may_be_sent_later(self) -> bool:
        call = self.call
        if call.result or not call.returned:
            return False
        return not (self.entry.effect.only_reads or self.is_redundant or has_nothing_to_do(call))
