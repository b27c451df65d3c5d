"""Moves that take and give back memory."""

from cuconform.program.generate.state import LEGACY, Buffer, Moves, State

DEVICE = "location.type: CU_MEM_LOCATION_TYPE_DEVICE"
POOL = f"allocType: CU_MEM_ALLOCATION_TYPE_PINNED, {DEVICE}"
_GRANULE = 2 << 20
_PLAIN_FORMATS = "FORMAT_FLOAT"  # the last of the formats that have channels


def _allocate(state: State) -> None:
    name, width = state.name("m"), state.chance.randint(1024, 9000)
    pitched = (
        f"cuMemAllocPitch_v2({name}, _, {width}, {state.chance.randint(1, 900)}, {state.pick(4, 8, 16)})"
    )
    state.say(pitched if state.maybe(0.25) else f"cuMemAlloc_v2({name}, {state.size()})")
    state.add(Buffer(name, state.stream(), [f"cuMemFree_v2({name})"]))


def _on_host(state: State) -> None:
    name, size = state.name("h"), 4096 * state.chance.randint(1, 40)
    if state.maybe(0.3):
        state.say(f"host({name}, {size})", f"cuMemHostRegister_v2({name}, {size}, {state.pick(0, 1, 2, 3)})")
        free = f"cuMemHostUnregister({name})"
    else:
        state.say(
            state.pick(
                f"cuMemAllocHost_v2({name}, {size})",
                f"cuMemHostAlloc({name}, {size}, {state.pick(0, 1, 2, 3)})",
            )
        )
        free = f"cuMemFreeHost({name})"
    state.add(Buffer(name, state.stream(), ["cuCtxSynchronize()", free], on_host=True))


def _pool(state: State) -> str:
    if state.pools and state.maybe(0.8):
        return state.pick(*state.pools)
    state.pools.append(name := state.name("p"))
    state.say(f"cuMemPoolCreate({name}, {{{POOL}}})")
    if state.maybe():
        threshold = state.pick(-1, 32 << 20, 100 << 20)
        state.say(f"cuMemPoolSetAttribute({name}, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, u64({threshold}))")
    return name


def ordered_buffer(name: str, stream: str) -> Buffer:
    """Whether memory that was freed on another stream is used again depends on timing, so the program waits."""
    ending = [f"cuMemFreeAsync({name}, {{stream}})", "cuStreamSynchronize({stream})"]
    return Buffer(name, stream, ending, is_ordered=True)


def _from_pool(state: State) -> None:
    name, stream = state.name("m"), state.stream()
    if state.maybe():
        state.on(stream, "cuMemAllocAsync", f"{name}, {state.size()}, {{}}")
    else:
        state.on(stream, "cuMemAllocFromPoolAsync", f"{name}, {state.size()}, {_pool(state)}, {{}}")
    state.add(ordered_buffer(name, stream))


def _look_at_pool(state: State) -> None:
    pool = _pool(state)
    if state.maybe(0.4):
        state.say(f"cuMemPoolTrimTo({pool}, {state.pick(0, 1 << 20, 40 << 20)})")
    state.say(
        f"cuMemPoolGetAttribute({pool}, {state.constant('CUmemPool_attribute', 'USED_MEM_HIGH')}, out(8))"
    )


def _map(state: State) -> None:
    name, handle, size = state.name("v"), state.name("physical"), _GRANULE * state.chance.randint(1, 20)
    room, release = size + _GRANULE * state.pick(0, 1, 30), f"cuMemRelease({handle})"
    state.say(
        f"cuMemAddressReserve({name}, {room}, {state.pick(0, _GRANULE, 16 * _GRANULE)}, 0, 0)",
        f"cuMemCreate({handle}, {size}, {{type: CU_MEM_ALLOCATION_TYPE_PINNED, {DEVICE}}}, 0)",
    )
    mapping = [
        f"cuMemMap({name}, {size}, 0, {handle}, 0)",
        f"cuMemSetAccess({name}, {size}, [{{{DEVICE}, flags: CU_MEM_ACCESS_FLAGS_PROT_READWRITE}}], 1)",
    ]
    unmap, ending = (
        ["cuCtxSynchronize()", f"cuMemUnmap({name}, {size})"],
        [f"cuMemAddressFree({name}, {room})"],
    )
    state.say(*mapping)
    state.add(Buffer(name, state.stream(), [*unmap, release, *ending]))
    if state.maybe(0.3):  # the bytes follow the handle
        state.say(*unmap, *mapping)
    if state.maybe(0.3):
        state.say(release)
        state.buffers[-1].free = [*unmap, *ending]


def _free(state: State) -> None:
    if not state.buffers:
        return
    state.buffers.remove(buffer := state.pick(*state.buffers))
    state.executables = [executable for executable in state.executables if buffer not in executable.buffers]
    state.say(*(line.format(stream=buffer.stream) for line in buffer.free))
    if state.maybe():
        state.say("cuMemGetInfo_v2(_, _)")


def _array(state: State) -> None:
    name, width = state.name("a"), state.chance.randint(64, 1 << state.chance.randint(6, 11))
    height = state.pick(0, state.chance.randint(1, 1 << state.chance.randint(1, 11)))
    depth = state.pick(0, 0, state.chance.randint(1, 16)) if height else 0
    element = (
        f"Format: {state.constant('CUarray_format', _PLAIN_FORMATS)}, NumChannels: {state.pick(1, 2, 4)}"
    )
    shape = f"{{Width: {width}, Height: {height}, Depth: {depth}, {element}}}"
    if state.maybe(0.25):
        mipmap = state.name("mipmap")
        state.say(f"cuMipmappedArrayCreate({mipmap}, {shape}, {state.chance.randint(1, 6)})")
        state.say(
            f"cuMipmappedArrayGetLevel({name}, {mipmap}, {state.pick(0, 1, 3)})",
            f"cuArray3DGetDescriptor_v2(_, {name})",
        )
        state.say(*[f"cuMipmappedArrayDestroy({mipmap})"] * state.maybe())
        return
    state.say(f"cuArray3DCreate_v2({name}, {shape})", f"cuArray3DGetDescriptor_v2(_, {name})")
    source, row = state.buffer(), "WidthInBytes: 64, Height: 1, Depth: 1"
    state.touch(LEGACY, source)
    state.say(
        f"cuMemcpy3D_v2({{srcMemoryType: 2, srcDevice: {source.name}, srcPitch: 64, srcHeight: 1, "
        f"dstMemoryType: 3, dstArray: {name}, {row}}})",
        f"cuMemcpy3D_v2({{srcMemoryType: 3, srcArray: {name}, dstMemoryType: 1, dstHost: out(64), "
        f"dstPitch: 64, dstHeight: 1, {row}}})",
    )  # fmt: skip
    if state.maybe():
        state.say(f"cuTexObjectCreate({name}t, {{resType: 0, res.array.hArray: {name}}}, {{}}, None)")
        state.say(f"cuTexObjectGetResourceDesc(_, {name}t)", f"cuTexObjectDestroy({name}t)")
    state.say(*[f"cuArrayDestroy({name})"] * state.maybe())


MOVES: Moves = {_allocate: 5, _on_host: 2, _from_pool: 4, _look_at_pool: 2, _map: 2, _free: 5, _array: 2}
