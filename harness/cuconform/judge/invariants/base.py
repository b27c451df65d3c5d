"""What an invariant is given, and what it yields."""

from collections.abc import Mapping
from typing import NamedTuple

from cuconform.judge.allow import Terms
from cuconform.judge.deviation import Deviation
from cuconform.layouts.trace import MarkKind
from cuconform.program.lower import Played
from cuconform.program.model import Program
from cuconform.trace.format import Mark
from cuconform.trace.steps import Outcome, Step


class Listed(NamedTuple):
    """A step that the player plays from a `Program`, with its calls by their labels."""

    program: Program
    calls: Mapping[int, Played]

    def played_at(self, mark: Mark) -> Played:
        """The call whose values the player noted there."""
        return self.calls[mark.value >> 32]


class Seen(NamedTuple):
    """One step in both runs. `listed` is None for a probe's or a recording's."""

    control: Outcome
    hooked: Outcome
    step: Step
    terms: Terms
    listed: Listed | None


class Due(NamedTuple):
    """What a reproducer checks: that an output of the call with this label is the `value`, or lies in that range.
    An empty `path` is the call's result."""

    label: int
    path: str
    value: int | float | str | range


class Breach(NamedTuple):
    """A fault in a call of one of the `suspects` explains it. One that is `of_results` may also follow from a change
    that the manifest allows. `at` is its place in the trace."""

    deviation: Deviation
    at: int
    suspects: frozenset[str] = frozenset()
    of_results: bool = False
    due: Due | None = None


class Shown(NamedTuple):
    """What the player noted of a labelled call."""

    label: int
    result: int
    outputs: list[bytes]


def shown_in(mark: Mark) -> Shown:
    assert mark.kind == MarkKind.VALUE
    return Shown(mark.value >> 32, mark.value & 0xFFFFFFFF, [*map(bytes.fromhex, mark.text.split(" "))])
