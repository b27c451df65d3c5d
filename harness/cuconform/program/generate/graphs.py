"""Moves that capture, build, change and launch graphs."""

from cuconform.program.generate import work
from cuconform.program.generate.memory import POOL, ordered_buffer
from cuconform.program.generate.state import Buffer, Executable, Moves, State

# None of these touches a buffer. Some spoil a capture, in some modes.
_DURING_CAPTURE = (
    "cuMemGetInfo_v2(_, _)", "cuCtxSynchronize()", "cuStreamSynchronize({stream})", "cuStreamQuery({stream})",
    "cuStreamSynchronize(0)", "cuStreamIsCapturing(0, _)", "cuStreamCreate(_, 0)", "cuEventCreate(_, 0)",
    "cuCtxGetLimit(_, 0)", "cuStreamBeginCapture_v2({stream}, 0)", "cuStreamGetFlags({stream}, _)",
)  # fmt: skip
# Whether these do depends on the thread that makes them, which a hook may choose.
_BY_THREAD = ("cuMemAlloc_v2(_, 4096)", "cuMemAllocHost_v2(_, 4096)", "cuMemFree_v2(0)")


def _prepare(state: State) -> list[Buffer]:
    """Makes what any work may need, since nothing can be made while it is captured."""
    state.buffer(state.buffer())
    state.kernel("cuconform_add")
    state.captured = []
    return state.captured


def _instantiate(state: State, graph: str, buffers: list[Buffer]) -> Executable:
    state.captured = None
    name = state.name("x")
    state.say(f"cuGraphGetNodes({graph}, None, [0])", f"cuGraphGetEdges_v2({graph}, None, None, None, [0])")
    state.say(
        state.pick(
            f"cuGraphInstantiateWithFlags({name}, {graph}, 0)",
            f"cuGraphInstantiate_v2({name}, {graph}, None, None, 0)",
        )
    )
    state.executables.append(executable := Executable(name, graph, buffers))
    _launch(state, executable)
    return executable


def _capture(state: State) -> None:
    while len(state.streams) < 2:
        state.new_stream()
    (stream, other), graph, buffers = state.chance.sample(state.streams, 2), state.name("g"), _prepare(state)
    state.say(f"cuStreamBeginCapture_v2({stream}, {state.constant('CUstreamCaptureMode')})")
    for _ in range(state.chance.randint(1, 4)):
        move = state.pick(work.fill, work.copy, work.launch, work.write_value)
        if state.maybe(0.25):
            state.follow(stream, other)
            move(state, other)
            state.follow(other, stream)
        else:
            move(state, stream)
    if state.maybe(0.2):
        name = state.name("m")
        state.say(f"cuMemAllocAsync({name}, {state.size()}, {stream})", f"cuMemFreeAsync({name}, {stream})")
    if state.maybe(0.4):
        state.say(state.pick(*_DURING_CAPTURE, *_BY_THREAD * (not state.is_for_hooks)).format(stream=stream))
    state.say(
        f"cuStreamGetCaptureInfo_v3({stream}, _, None, None, None, None, _)",
        f"cuStreamEndCapture({stream}, {graph})",
    )
    _instantiate(state, graph, buffers)


def _kernel_parameters(state: State, target: Buffer) -> str:
    shape = f"gridDimX: {state.chance.randint(1, 9)}, gridDimY: 1, gridDimZ: 1, blockDimX: 32, blockDimY: 1, blockDimZ: 1"
    return f"{{func: {state.kernel('cuconform_add')}, {shape}, kernelParams: {work.addition(state, target)}}}"


def _build(state: State) -> None:
    """Each node depends on the one before, and perhaps on an earlier one too."""
    graph, buffers, nodes, kernels = state.name("g"), _prepare(state), list[str](), []
    state.say(f"cuGraphCreate({graph}, 0)")
    for _ in range(state.chance.randint(1, 5)):
        node, target = state.name("n"), state.buffer()
        source, after = state.buffer(target), [*nodes[-1:], *nodes[:-1][: state.pick(0, 1)]]
        start = f"{node}, {graph}, {f'[{chr(44).join(after)}]' if after else None}, {len(after)}"
        sides = f"srcMemoryType: 2, srcDevice: {source.name}, dstMemoryType: 2, dstDevice: {target.name} + 8"
        line = state.pick(
            f"cuGraphAddKernelNode_v2({start}, {_kernel_parameters(state, target)})",
            f"cuGraphAddMemsetNode({start}, {{dst: {target.name}, value: {len(nodes)}, "
            f"elementSize: {state.pick(1, 2, 4)}, width: 9, height: 1}}, primary)",
            f"cuGraphAddMemcpyNode({start}, {{{sides}, WidthInBytes: 40, Height: 1, Depth: 1}}, primary)",
            f"cuGraphAddEmptyNode({start})",
        )  # fmt: skip
        state.say(line)
        kernels += [node] * ("Kernel" in line)
        buffers += (target, source)
        nodes.append(node)
    node = state.pick(*nodes)
    state.say(f"cuGraphNodeGetType({node}, _)", f"cuGraphNodeGetDependencies_v2({node}, [_, _], None, [2])")
    if state.maybe(0.3):
        inner, graph, kernels = graph, state.name("g"), []
        child = [f"cuGraphCreate({graph}, 0)", f"cuGraphAddChildGraphNode(_, {graph}, None, 0, {inner})"]
        state.say(*state.pick(child, [f"cuGraphClone({graph}, {inner})"]))
    _instantiate(state, graph, buffers).kernels = kernels


def _change(state: State) -> None:
    usable = [executable for executable in state.executables if executable.kernels]
    if not usable:
        return
    executable, target = state.pick(*usable), state.buffer()
    node, parameters = state.pick(*executable.kernels), _kernel_parameters(state, target)
    executable.buffers.append(target)
    state.say(
        *state.pick(
            [f"cuGraphExecKernelNodeSetParams_v2({executable.name}, {node}, {parameters})"],
            [f"cuGraphNodeSetEnabled({executable.name}, {node}, {state.pick(0, 1)})"],
            [
                f"cuGraphKernelNodeSetParams_v2({node}, {parameters})",
                f"cuGraphExecUpdate_v2({executable.name}, {executable.graph}, _)",
            ],
        )
    )
    _launch(state, executable)


def _launch(state: State, executable: Executable | None = None) -> None:
    if executable or state.executables:
        executable, stream = executable or state.pick(*state.executables), state.stream()
        state.touch(stream, *executable.buffers)
        state.on(stream, "cuGraphLaunch", f"{executable.name}, {{}}")


def _allocate(state: State) -> None:
    graph, name, stream = state.name("g"), state.name("m"), state.stream()
    state.say(
        f"cuGraphCreate({graph}, 0)",
        f"cuGraphAddMemAllocNode(_, {graph}, None, 0, "
        f"{{poolProps: {{{POOL}}}, bytesize: {state.size()}, dptr: keep({name})}})",
        f"cuGraphInstantiateWithFlags({graph}x, {graph}, 0)",
        f"cuGraphLaunch({graph}x, {stream})",
    )
    state.add(ordered_buffer(name, stream))


def _look_at_memory(state: State) -> None:
    state.say("cuCtxSynchronize()", *["cuDeviceGraphMemTrim(0)"] * state.maybe())
    state.say(
        f"cuDeviceGetGraphMemAttribute(0, CU_GRAPH_MEM_ATTR_{state.pick('USED', 'RESERVED')}_MEM_CURRENT, out(8))"
    )


MOVES: Moves = {_capture: 4, _build: 3, _change: 3, _launch: 2, _allocate: 1, _look_at_memory: 1}
