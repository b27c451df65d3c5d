"""Moves that put work on streams, and read what it did."""

from cuconform.program.generate.state import LEGACY, PER_THREAD, WINDOW, Buffer, Moves, State


def _span(state: State, unit: int = 8) -> tuple[int, int]:
    """An offset and a length, near enough to a buffer's start that spans often meet."""
    return unit * state.chance.randrange(64 // unit), unit * state.chance.randint(1, 96 // unit)


def _blocking(name: str, stream: str) -> str:
    return name + "_ptds" * (stream == PER_THREAD)


def fill(state: State, stream: str) -> None:
    target, size = state.buffer(), state.pick(1, 2, 4)
    (offset, length), value = _span(state, size), state.chance.getrandbits(8 * size)
    shape, arguments = state.pick(
        ("D", f"{value}, {length // size}"), ("D2D", f"128, {value}, {length // size}, 3")
    )
    state.touch(stream, target)
    if stream in (LEGACY, PER_THREAD) and state.captured is None and state.maybe():
        state.say(
            f"{_blocking(f'cuMemset{shape}{8 * size}_v2', stream)}({target.name} + {offset}, {arguments})"
        )
    else:
        state.on(stream, f"cuMemset{shape}{8 * size}Async", f"{target.name} + {offset}, {arguments}, {{}}")


def copy(state: State, stream: str) -> None:
    target = state.buffer()
    source = state.pick(state.buffer(target), *(buffer for buffer in state.buffers if buffer.on_host))
    target, source = (target, source) if state.maybe() else (source, target)
    (offset, length), ends = (
        _span(state, 1),
        "to".join("H" if end.on_host else "D" for end in (source, target)),
    )
    state.touch(stream, source, target)
    if state.maybe(0.25):
        sides = ", ".join(
            f"{side}MemoryType: CU_MEMORYTYPE_UNIFIED, {side}Device: {buffer.name}, {side}Pitch: {state.pick(128, 256)}"
            for side, buffer in (("src", source), ("dst", target))
        )
        state.on(stream, "cuMemcpy2DAsync_v2", f"{{{sides}, WidthInBytes: {length}, Height: 3}}, {{}}")
    else:
        name = state.pick("cuMemcpyAsync", f"cuMemcpy{ends}Async_v2")
        state.on(
            stream, name, f"{target.name} + {offset}, {source.name} + {_span(state, 1)[0]}, {length}, {{}}"
        )


def addition(state: State, target: Buffer) -> str:
    offset, small, wide = _span(state)[0], state.chance.randrange(256), state.chance.getrandbits(40)
    return f"[u64({target.name} + {offset}), u8({small}), u64({wide})]"


def launch(state: State, stream: str) -> None:
    target, kernel = state.buffer(), state.kernel("cuconform_add")
    blocks, threads, parameters = (
        state.chance.randint(1, 100),
        state.chance.randint(1, 256),
        addition(state, target),
    )
    state.touch(stream, target)
    if state.maybe(0.25):
        shape = (
            f"gridDimX: {blocks}, gridDimY: 1, gridDimZ: 1, blockDimX: {threads}, blockDimY: 1, blockDimZ: 2"
        )
        state.on(stream, "cuLaunchKernelEx", f"{{{shape}, hStream: {{}}}}, {kernel}, {parameters}, None")
    else:
        state.on(
            stream,
            "cuLaunchKernel",
            f"{kernel}, {blocks}, 2, 1, {threads}, 1, 1, 0, {{}}, {parameters}, None",
        )


def write_value(state: State, stream: str) -> None:
    target, bits = state.buffer(), state.pick(32, 64)
    if target.is_ordered:  # a GPU refuses such memory, and no header says so
        return
    place, value = f"{target.name} + {_span(state)[0]}", state.chance.getrandbits(bits - 1)
    state.touch(stream, target)
    state.on(stream, f"cuStreamWriteValue{bits}_v2", f"{{}}, {place}, {value}, 0")
    if state.captured is None and state.maybe(0.3):
        state.on(stream, f"cuStreamWaitValue{bits}_v2", f"{{}}, {place}, {value}, {state.pick(0, 1)}")


def _work(state: State) -> None:
    state.pick(fill, fill, copy, copy, launch, launch, write_value)(state, state.stream())


def _upload(state: State) -> None:
    target, stream, (offset, length) = state.buffer(), state.stream(), _span(state, 1)
    state.touch(stream, target)
    data = f"pattern({length}, {state.chance.randrange(1000)})"
    state.on(stream, "cuMemcpyHtoDAsync_v2", f"{target.name} + {offset}, {data}, {length}, {{}}")


def _delay(state: State) -> None:
    """So that work which is out of order would show."""
    kernel = state.kernel("cuconform_spin")
    state.on(state.stream(), "cuLaunchKernel", f"{kernel}, 1, 1, 1, 1, 1, 1, 0, {{}}, [u64(500000)], None")


def read(state: State, buffer: Buffer | None = None) -> None:
    source, stream = buffer or state.buffer(), state.pick(LEGACY, PER_THREAD)
    if source.on_host:
        state.on(source.stream, "cuStreamSynchronize", "{}")
        state.say(f"peek({source.name}, {WINDOW})")
    else:
        state.touch(stream, source)
        state.say(f"{_blocking('cuMemcpyDtoH_v2', stream)}(out({WINDOW}), {source.name}, {WINDOW})")


def _wait(state: State) -> None:
    stream, event, counter = state.stream(), state.name("e"), state.name("count")
    state.say(f"cuEventCreate({event}, {state.pick(0, 1, 2)})", f"host({counter}, 4096)")
    state.on(
        stream,
        *state.pick(
            ("cuLaunchHostFunc", f"{{}}, COUNT, {counter}"),
            ("cuStreamAddCallback", f"{{}}, COUNT_CALLBACK, {counter}, 0"),
        ),
    )
    state.on(stream, "cuEventRecord", f"{event}, {{}}")
    state.say(
        state.pick(f"cuEventSynchronize({event})", f"cuStreamSynchronize({stream})", "cuCtxSynchronize()")
    )
    state.say(
        f"peek({counter}, 4)",
        state.pick(f"cuEventQuery({event})", f"cuEventElapsedTime_v2(_, {event}, {event})"),
    )


def _end_stream(state: State) -> None:
    if state.streams:
        state.streams.remove(stream := state.pick(*state.streams))
        state.touch(state.pick(LEGACY, *state.streams), *(b for b in state.buffers if b.stream == stream))
        state.say(f"cuStreamDestroy_v2({stream})")


MOVES: Moves = {_work: 14, _upload: 3, _delay: 2, read: 3, _wait: 2, _end_stream: 1}
