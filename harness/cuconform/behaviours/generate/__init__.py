"""Seeded random programs. Each makes only valid calls and documented errors, and has one right set of answers."""

from cuconform.behaviours.generate import graphs, memory, queries, work
from cuconform.behaviours.generate.state import State
from cuconform.behaviours.text import Program

_MOVES = {**memory.MOVES, **work.MOVES, **graphs.MOVES, **queries.MOVES}


def random_program(seed: int) -> Program:
    state = State(seed)
    for move in state.chance.choices(list(_MOVES), list(_MOVES.values()), k=state.chance.randint(6, 18)):
        move(state)
    for buffer in state.buffers:
        work.read(state, buffer)
    state.say("cuCtxSynchronize()", "cuMemGetInfo_v2(_, _)")
    return Program("random", f"seed {seed}", "", "\n".join(state.lines))
