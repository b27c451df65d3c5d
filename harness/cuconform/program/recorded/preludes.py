"""Which of a replay's earlier pieces a step cannot do without, so that it can be played by itself."""

from collections.abc import Sequence
from typing import NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.api.meaning import Effect
from cuconform.program.recorded.pieces import Piece
from cuconform.scripts.script import Call, Spawn, reads, writes


class Use(NamedTuple):
    """The variables of one piece. It matters to whatever needs one of `shapes`, and always if it `is_setting`."""

    reads: frozenset[int]
    shapes: frozenset[int]
    is_setting: bool


def use_of(piece: Piece) -> Use:
    read = frozenset(variable for operation in piece.operations for variable in reads(operation))
    made = frozenset(variable for operation in piece.operations for variable in writes(operation))
    last = piece.operations[-1]
    if not isinstance(last, Call):
        return Use(read, made, isinstance(last, Spawn))
    entry, objects = catalogue().entry(last.entry), read - {last.function}
    if entry.effect.only_reads or entry.effect == Effect.WAIT:
        return Use(read, made, False)
    # No kernel runs on the stand-in, so of queued work only an event's record can be told later.
    leaves_a_mark = entry.effect not in (Effect.CREATE, Effect.WORK) or entry.capability in ("graph", "event")
    is_setting = entry.capability == "context" or (entry.effect in (Effect.SET, Effect.ACT) and not objects)
    return Use(read, made | objects if leaves_a_mark else made, is_setting)


def prelude(uses: Sequence[Use], step: range) -> list[int]:
    needed = {variable for place in step for variable in uses[place].reads}
    found = []
    for place in reversed(range(step.start)):
        use = uses[place]
        if use.is_setting or not needed.isdisjoint(use.shapes):
            needed |= use.reads
            found.append(place)
    return found[::-1]
