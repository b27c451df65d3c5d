"""Moves that do other moves on a second thread, in a second context or on a second device."""

from cuconform.program.generate import again, memory, queries, work
from cuconform.program.generate.state import Moves, State

_ANYWHERE = {**again.MOVES, **work.MOVES}
_WHERE = ("cuCtxGetCurrent(_)", "cuCtxGetDevice(_)")
_OF_A_CARD = ("PCI_BUS_ID", "MULTIPROCESSOR_COUNT", "MAX_THREADS_PER_BLOCK")


def _on_thread(state: State) -> None:
    """The threads' default streams differ, so each waits for all work before the other goes on."""
    state.say("cuCtxSynchronize()")
    first = len(state.lines)
    state.say(*_WHERE, "cuCtxSetCurrent(primary)")
    for _ in range(state.chance.randint(1, 3)):
        state.play({**_ANYWHERE, **memory.MOVES, **queries.MOVES})
    state.say("cuCtxSynchronize()", *["cuCtxSetCurrent(None)"] * state.maybe())
    state.lines[first:] = ["with thread:", *(f"    {line}" for line in state.lines[first:])]
    state.say(*_WHERE)


def _in_other_context(state: State) -> None:
    """One that ends has held only such objects as are known to end with it."""
    context, device, is_pushed = state.name("c"), state.pick(0, 1, 1), state.maybe()
    is_primary = device and state.maybe(0.7)
    ends = not is_primary and state.maybe(0.7)
    if is_primary:
        state.say(f"cuDevicePrimaryCtxRetain({context}, 1)")
    else:
        state.say(f"cuCtxCreate_v2({context}, 0, {device})", *_WHERE, "cuCtxPopCurrent_v2(_)", *_WHERE)
    state.say(f"cuCtxPushCurrent_v2({context})" if is_pushed else f"cuCtxSetCurrent({context})", *_WHERE)
    state.say("cuMemGetInfo_v2(_, _)")
    inner = state.apart()
    for _ in range(state.chance.randint(1, 3)):
        inner.play(work.MOVES if ends else _ANYWHERE)
    for buffer in inner.buffers:
        work.read(inner, buffer)
    state.foreign.update(inner.lines)
    state.say(*inner.lines, "cuCtxSynchronize()")
    state.say(
        *["cuCtxPopCurrent_v2(_)"] * is_pushed,
        *["cuCtxSetCurrent(primary)"] * (not is_pushed or state.maybe()),
    )
    state.say(*[f"cuCtxDestroy_v2({context})"] * ends, *_WHERE)
    state.say(f"cuDevicePrimaryCtxGetState({device}, _, _)")


def _switch(state: State) -> None:
    """A walk through the thread's stack of contexts, which ends where it began."""
    context, depth = state.name("c"), 0
    state.say(f"cuDevicePrimaryCtxRetain({context}, 1)")
    for _ in range(state.chance.randint(3, 7)):
        verb, other = (
            state.pick("Push", "Set", "Set", *["Pop"] * 2 * bool(depth)),
            state.pick(context, "primary"),
        )
        depth += {"Push": 1, "Pop": -1}.get(verb, 0)
        entry = "cuCtxSetCurrent" if verb == "Set" else f"cuCtx{verb}Current_v2"
        state.say(f"{entry}({'_' if verb == 'Pop' else other})", state.pick(*_WHERE))
    state.say(
        *["cuCtxPopCurrent_v2(_)"] * depth,
        "cuCtxSetCurrent(primary)",
        *_WHERE,
        "cuDevicePrimaryCtxRelease_v2(1)",
    )


def _both_cards(state: State) -> None:
    question = state.pick(
        f"cuDeviceGetAttribute(_, CU_DEVICE_ATTRIBUTE_{state.pick(*_OF_A_CARD)}, #)",
        "cuDeviceTotalMem_v2(_, #)", "cuDevicePrimaryCtxGetState(#, _, _)", "cuDeviceGetDefaultMemPool(_, #)",
    )  # fmt: skip
    state.say(*(question.replace("#", str(state.pick(0, 1))) for _ in range(3)))


MOVES: Moves = {_on_thread: 6, _in_other_context: 6, _switch: 3, _both_cards: 2}
