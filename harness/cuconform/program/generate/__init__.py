"""Seeded random programs. Each makes only valid calls and documented errors, and has one right set of answers."""

import random
from collections.abc import Sequence

from cuconform.program.generate import again, elsewhere, following, graphs, memory, queries, work
from cuconform.program.generate.state import State
from cuconform.program.generate.ways import CHANGES
from cuconform.program.model import RANDOM, Program
from cuconform.program.text import parse

_MOVES = {**memory.MOVES, **work.MOVES, **graphs.MOVES, **queries.MOVES}
_IN_TURN = [*CHANGES, *following.EACH]
_SEQUENCE_MOVES = {**_MOVES, **again.MOVES, **elsewhere.MOVES}


def _finished(state: State) -> str:
    for buffer in state.buffers:
        work.read(state, buffer)
    state.say("cuCtxSynchronize()", "cuMemGetInfo_v2(_, _)")
    return "\n".join(state.lines)


def random_program(seed: int) -> Program:
    """For one card."""
    state = State(seed)
    for move in state.chance.choices(list(_MOVES), list(_MOVES.values()), k=state.chance.randint(6, 18)):
        move(state)
    return parse(_finished(state), f"seed {seed}", source=RANDOM)


def move_seeds(seed: int) -> list[int]:
    """Those below zero choose among the moves that the seeds take in turn, so that forty have them all."""
    turns = range(seed * len(_IN_TURN) // 40, (seed + 1) * len(_IN_TURN) // 40)
    return [turn % len(_IN_TURN) - len(_IN_TURN) for turn in turns] + random.Random(seed).sample(
        range(1 << 30), 10
    )


def random_sequence(moves: Sequence[int]) -> str:
    """For two cards. Each move has a seed of its own, so any part of the list makes a valid program."""
    state = State(0, is_for_hooks=True)
    for move in moves:
        state.chance.seed(move)
        state.play({_IN_TURN[move]: 1} if move < 0 else _SEQUENCE_MOVES)
    return _finished(state)
