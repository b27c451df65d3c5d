"""Which of a replay's earlier pieces a step cannot do without, so that it can be played by itself."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.api.meaning import Effect
from cuconform.program.recorded.pieces import Piece
from cuconform.scripts.script import Call, Spawn, Step, reads, writes


class Use(NamedTuple):
    """The variables of one piece. It matters to whatever needs one of `shapes`, and always if it `is_setting`."""

    reads: frozenset[int]
    shapes: frozenset[int]
    is_setting: bool
    is_call: bool = True


def use_of(piece: Piece) -> Use:
    read = frozenset(variable for operation in piece.operations for variable in reads(operation))
    made = frozenset(variable for operation in piece.operations for variable in writes(operation))
    last = piece.operations[-1]
    if not isinstance(last, Call):
        return Use(read, made, isinstance(last, Spawn), False)
    entry, objects = catalogue().entry(last.entry), read - {last.function}
    if entry.effect.only_reads or entry.effect == Effect.WAIT:
        return Use(read, made, False)
    # No kernel runs on the stand-in, so of queued work only an event's record can be told later.
    leaves_a_mark = entry.effect not in (Effect.CREATE, Effect.WORK) or entry.capability in ("graph", "event")
    is_setting = entry.capability == "context" or (entry.effect in (Effect.SET, Effect.ACT) and not objects)
    return Use(read, made | objects if leaves_a_mark else made, is_setting)


def start_up(pieces: Sequence[Piece]) -> range:
    """The pieces in which a runtime asks about the devices and takes its context. If one fails, it does in every step."""
    end, has_begun = 0, False
    for place, piece in enumerate(pieces):
        entry = piece.call and catalogue().entry(piece.call.entry)
        if entry and entry.capability == "context":
            end = place + 1
        elif (entry and not entry.effect.only_reads and entry.effect != Effect.SET) or (
            has_begun and isinstance(piece.operations[-1], Step)
        ):
            break
        has_begun |= bool(entry)
    return range(end)


def prelude(uses: Sequence[Use], step: range, always: Container[int] = ()) -> list[int]:
    needed = {variable for place in step for variable in uses[place].reads}
    found = []
    for place in reversed(range(step.start)):
        use = uses[place]
        if use.is_setting or (place in always and use.is_call) or not needed.isdisjoint(use.shapes):
            needed |= use.reads
            found.append(place)
    return found[::-1]
