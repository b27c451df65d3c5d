"""Moves that do something again: the same, or with one thing changed. They find what a hook remembers for too long."""

import re

from cuconform.program.generate import work
from cuconform.program.generate.memory import POOL
from cuconform.program.generate.state import LEGACY, PER_THREAD, WINDOW, Buffer, Moves, State

_SHARED = "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES"
_CARVEOUT = "CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT"
_ARRAY = "Format: CU_AD_FORMAT_FLOAT, NumChannels: 1"
# For each kind of object: how it is made with a value, the values, what is asked of it, and how it ends.
_OBJECTS: tuple[tuple[str, tuple[object, ...], tuple[str, ...], str], ...] = (
    ("cuStreamCreate(@, #)", (0, 1), ("cuStreamGetFlags(@, _)", "cuStreamGetPriority(@, _)"), "cuStreamDestroy_v2(@)"),
    (
        "cuStreamCreateWithPriority(@, #)", ("0, 0", "1, -1", "1, -2", "0, -2"),
        ("cuStreamGetFlags(@, _)", "cuStreamGetPriority(@, _)", "cuStreamGetCtx(@, _)"), "cuStreamDestroy_v2(@)",
    ),
    (
        "cuEventCreate(@, #)", (0, 1, 2),
        ("cuEventElapsedTime_v2(_, @, @)", "cuEventRecord(@, 0)", "cuEventSynchronize(@)", "cuEventElapsedTime(_, @, @)"),
        "cuEventDestroy_v2(@)",
    ),
    (
        "cuMemAlloc_v2(@, #)", (4096, 5000, 1 << 20, 3 << 20),
        ("cuMemGetAddressRange_v2(_, _, @ + 8)", "cuPointerGetAttribute(out(8), CU_POINTER_ATTRIBUTE_MEMORY_TYPE, @)"),
        "cuMemFree_v2(@)",
    ),
    ("cuMemHostAlloc(@, 8192, #)", (0, 1, 2, 6), ("cuMemHostGetFlags(_, @)",), "cuMemFreeHost(@)"),
    (
        f"cuArrayCreate_v2(@, {{Width: #, {_ARRAY}}})", (64, "64, Height: 4", 128), ("cuArrayGetDescriptor_v2(_, @)",),
        "cuArrayDestroy(@)",
    ),
    (
        "cuModuleLoadData(@, #)", ("MODULE", "MODULE", "HEAP_MODULE"),
        ('cuModuleGetFunction(@f, @, "empty")', "cuFuncGetModule(_, @f)", 'cuModuleGetGlobal_v2(@v, _, @, "seven")',
         "cuMemcpyDtoH_v2(out(4), @v, 4)", "cuMemsetD8_v2(@v, 9, 4)", "cuCtxSynchronize()"),
        "cuModuleUnload(@)",
    ),
    (
        f"cuMemPoolCreate(@, {{{POOL}, handleTypes: #}})", (0, 1),
        ("cuMemPoolGetAttribute(@, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, out(8))",
         "cuMemPoolSetAttribute(@, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, u64(4096))"),
        "cuMemPoolDestroy(@)",
    ),
)  # fmt: skip


def _remake(state: State) -> None:
    """Objects of one kind come and go, and one may get another's handle."""
    make, values, questions, end = state.pick(*_OBJECTS)
    alive: list[str] = []
    for _ in range(state.chance.randint(2, 4)):
        alive.append(name := state.name("o"))
        state.say(make.replace("@", name).replace("#", str(state.pick(*values))))
        for each in alive[-2:]:
            state.say(*(question.replace("@", each) for question in questions))
        if state.maybe(0.7):
            state.say(end.replace("@", alive.pop(state.chance.randrange(len(alive)))))


def _settings(state: State) -> tuple[list[str], str, tuple[object, ...], tuple[str, ...]]:
    """Two objects, how a value is set on one, the values, and what shows them."""
    kind = state.pick("function", "function", "stream", "context")
    if kind == "function":
        attribute, values = state.pick((_SHARED, (1024, 30000, 70000)), (_CARVEOUT, (0, 50, 100)))
        shown = (
            f"cuFuncGetAttribute(_, {attribute}, @)", "cuOccupancyMaxActiveBlocksPerMultiprocessor(_, @, 64, 20000)",
            "cuLaunchKernel(@, 1, 1, 1, 1, 1, 1, 20000, 0, None, None)",
        )  # fmt: skip
        kernels = [state.kernel(name) for name in ("empty", "bounded")]
        return kernels, f"cuFuncSetAttribute(@, {attribute}, #)", values, shown
    if kind == "stream":
        streams, policy = (
            [state.new_stream(), state.new_stream()],
            "CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY",
        )
        return (
            streams,
            f"cuStreamSetAttribute(@, {policy}, {{syncPolicy: #}})",
            (1, 2, 3),
            (f"cuStreamGetAttribute(@, {policy}, _)",),
        )
    return [""], "cuCtxSetCacheConfig(#)", (0, 1, 2), ("cuCtxGetCacheConfig(_)",)


def _change_setting(state: State) -> None:
    objects, change, values, questions = _settings(state)
    for turn in range(state.chance.randint(3, 5)):
        if turn:
            state.say(change.replace("@", state.pick(*objects)).replace("#", str(state.pick(*values))))
        state.say(*(question.replace("@", state.pick(*objects)) for question in questions))
    state.say(*(change.replace("@", name).replace("#", str(values[0])) for name in objects))


def _ask_again(state: State) -> None:
    """A name whose object has ended is unset, so the call is passed over."""
    asked = [
        line.strip()
        for line in state.lines
        if re.match(r" *\w+Get\w+\(_, ", line) and line not in state.foreign
    ]
    state.say(*state.chance.sample(asked, min(3, len(asked))))


def _hold_back(state: State, stream: str) -> None:
    kernel = state.kernel("cuconform_spin")
    state.on(stream, "cuLaunchKernel", f"{kernel}, 1, 1, 1, 1, 1, 1, 0, {{}}, [u64(2000000)], None")


def _twice(state: State) -> None:
    """The same call counts each time, and again after other work has undone it."""
    stream = state.stream()
    state.buffer(state.buffer())
    state.kernel("cuconform_add")
    state.pick(work.fill, work.copy, work.launch, work.write_value)(state, stream)
    if (line := state.lines[-1]).startswith(("cuMemset", "cuMemcpy", "cuLaunch")):
        state.say(line, "cuCtxSynchronize()")
        work.fill(state, stream)
        state.say("cuCtxSynchronize()", line, "cuCtxSynchronize()")


def _burst(state: State) -> None:
    """Many calls are queued at once, each with data of its own."""
    stream, target, kernel, counters = (
        state.stream(),
        state.buffer(),
        state.kernel("cuconform_add"),
        state.name("count"),
    )
    entry, arguments = state.pick(
        ("cuMemcpyHtoDAsync_v2", f"{target.name} + 8 * #, pattern(8, #), 8, {{}}"),
        ("cuMemsetD8Async", f"{target.name} + 8 * #, #, 8, {{}}"),
        (
            "cuLaunchKernel",
            f"{kernel}, 1, 1, 1, 1, 1, 1, 0, {{}}, [u64({target.name} + 8 * #), u8(#), u64(1)], None",
        ),
        ("cuLaunchHostFunc", f"{{}}, COUNT, {counters} + 4 * #"),
        ("cuStreamAddCallback", f"{{}}, COUNT_CALLBACK, {counters} + 4 * #, 0"),
    )
    state.say(f"host({counters}, 4096)")
    state.touch(stream, target)
    _hold_back(state, stream)
    for number in range(state.pick(3, 3, 10, 70)):
        state.on(stream, entry, arguments.replace("#", str(number)))
    state.on(stream, "cuStreamSynchronize", "{}")
    state.say(f"peek({counters}, 512)")


def _relay(state: State) -> None:
    """One event orders two streams several times."""
    first, second, event = state.new_stream(), state.stream(), state.name("e")
    target = state.buffer(source := state.buffer())
    state.say(f"cuEventCreate({event}, {state.pick(0, 2)})")
    state.touch(first, source, target)
    for turn in range(3):
        _hold_back(state, first)
        state.say(
            f"cuMemsetD8Async({source.name}, {turn + 1}, 8, {first})", f"cuEventRecord({event}, {first})"
        )
        if state.maybe(0.7):
            state.on(second, "cuStreamWaitEvent", f"{{}}, {event}, 0")
        else:
            state.say(state.pick(f"cuEventSynchronize({event})", f"cuStreamSynchronize({first})"))
        state.on(second, "cuMemcpyDtoDAsync_v2", f"{target.name} + {8 * turn}, {source.name}, 8, {{}}")
        state.on(second, "cuStreamSynchronize", "{}")


def _reuse(state: State) -> None:
    """Memory is freed while work on it is queued, and as much is taken again."""
    old, new, size, busy, other = (
        state.name("m"),
        state.name("m"),
        state.size(),
        state.new_stream(),
        state.stream(),
    )
    is_ordered = state.maybe()
    state.say(f"cuMemAllocAsync({old}, {size}, {busy})" if is_ordered else f"cuMemAlloc_v2({old}, {size})")
    _hold_back(state, busy)
    state.say(f"cuMemsetD8Async({old}, 1, {WINDOW}, {busy})")
    state.say(f"cuMemFreeAsync({old}, {busy})" if is_ordered else f"cuMemFree_v2({old})")
    state.say(f"cuMemAllocAsync({new}, {size}, {other})" if is_ordered else f"cuMemAlloc_v2({new}, {size})")
    state.add(Buffer(new, other, ["cuCtxSynchronize()", f"cuMemFree_v2({new})"], is_ordered=is_ordered))
    state.say("cuCtxSynchronize()")


def _long_copy(state: State) -> None:
    """Long enough to be sent in pieces. The source changes as soon as the program may change it."""
    size = state.pick(1 << 16, 1 << 20, 4 << 20) + state.pick(0, 1, 4099)
    sent, memory, received, stream = (
        state.name("h"),
        state.name("m"),
        state.name("h"),
        state.pick(LEGACY, PER_THREAD),
    )
    places = (0, size // 2, size - 8)
    state.say(f"host({sent}, {size})", f"host({received}, {size})", f"cuMemAlloc_v2({memory}, {size})")
    for turn in (1, 2):
        state.say(*(f"poke({sent} + {place}, pattern(8, {turn + place % 97}))" for place in places))
        if state.maybe():
            state.on(stream, "cuMemcpyHtoDAsync_v2", f"{memory}, {sent}, {size}, {{}}")
        else:
            state.say(f"cuMemcpyHtoD_v2({memory}, {sent}, {size})")
        state.say(
            f"poke({sent}, u64(0))", "cuCtxSynchronize()", f"cuMemcpyDtoH_v2({received}, {memory}, {size})"
        )
        state.say(*(f"peek({received} + {place}, 8)" for place in places))
    state.say(f"cuMemFree_v2({memory})")


def _host_node(state: State) -> None:
    """A captured call happens at each launch, with the pinned memory as it is then."""
    stream, graph, counter, pinned, target = (
        state.new_stream(),
        state.name("g"),
        state.name("count"),
        state.name("h"),
        state.buffer(),
    )
    state.say(f"host({counter}, 4096)", f"cuMemAllocHost_v2({pinned}, 4096)")
    state.touch(stream, target)
    state.say(
        f"cuStreamBeginCapture_v2({stream}, {state.pick(0, 1, 2)})", f"cuLaunchHostFunc({stream}, COUNT, {counter})",
        f"cuMemcpyHtoDAsync_v2({target.name}, {pinned}, 8, {stream})", f"cuStreamEndCapture({stream}, {graph})",
        f"cuGraphInstantiateWithFlags({graph}x, {graph}, 0)", *[f"cuGraphDestroy({graph})"] * state.maybe(),
    )  # fmt: skip
    for turn in (1, 2, 3):
        state.say(
            f"poke({pinned}, u64({turn}))",
            f"cuGraphLaunch({graph}x, {stream})",
            f"cuStreamSynchronize({stream})",
        )
    state.say(f"peek({counter}, 4)")


MOVES: Moves = {
    _remake: 8, _change_setting: 5, _ask_again: 4, _twice: 4, _burst: 3, _relay: 2, _reuse: 2, _long_copy: 1, _host_node: 1,
}  # fmt: skip
