"""Moves that follow data: to the far end of an allocation, through pinned memory, and from one device to another."""

from functools import partial
from itertools import product

from cuconform.program.generate.memory import POOL
from cuconform.program.generate.state import State

_WIDTH, _HEIGHT = 1025, 64
# How memory is taken, the offset of its last eight bytes, and how it is freed. A pitch is a multiple of the element's size.
_ALLOCATIONS = (
    ("cuMemAlloc_v2(@m, 3 * MiB + 5)", (3 << 20) - 3, "cuMemFree_v2(@m)"),
    (f"cuMemAllocPitch_v2(@m, _, {_WIDTH}, {_HEIGHT}, 16)", (_WIDTH + 15) * (_HEIGHT - 1) + _WIDTH - 8, "cuMemFree_v2(@m)"),
    ("cuMemAllocAsync(@m, 3 * MiB + 5, 0)", (3 << 20) - 3, "cuMemFreeAsync(@m, 0)"),
    (
        f"cuMemPoolCreate(@p, {{{POOL}}}); cuMemAllocFromPoolAsync(@m, 70000, @p, 0)", 70000 - 8,
        "cuMemFreeAsync(@m, 0); cuCtxSynchronize(); cuMemPoolDestroy(@p)",
    ),
)  # fmt: skip
_PINNED = (
    ("cuMemAllocHost_v2(@h, 4096)", "cuMemFreeHost(@h)"),
    ("host(@h, 4096); cuMemHostRegister_v2(@h, 4096, 0)", "cuMemHostUnregister(@h)"),
)
_ROW = "WidthInBytes: 8, Height: 1"
# Each way to send eight bytes from the host to the device on a stream, and its way back.
_QUEUED = (
    ("cuMemcpyHtoDAsync_v2(DEVICE, @h, 8, @s)", "cuMemcpyDtoHAsync_v2(@h, DEVICE, 8, @s)"),
    ("cuMemcpyAsync(DEVICE, @h, 8, @s)", "cuMemcpyAsync(@h, DEVICE, 8, @s)"),
    (
        f"cuMemcpy2DAsync_v2({{srcMemoryType: 1, srcHost: @h, dstMemoryType: 2, dstDevice: DEVICE, {_ROW}}}, @s)",
        f"cuMemcpy2DAsync_v2({{srcMemoryType: 2, srcDevice: DEVICE, dstMemoryType: 1, dstHost: @h, {_ROW}}}, @s)",
    ),
)
_BLOCKING = (
    ("cuMemcpyHtoD_v2(DEVICE, @h, 8)", "cuMemcpyDtoH_v2(@h, DEVICE, 8)"),
    ("cuMemcpy(DEVICE, @h, 8)", "cuMemcpy(@h, DEVICE, 8)"),
)


def _say(state: State, *parts: str) -> None:
    state.say(*"; ".join(parts).replace("@", f"{state.name('f')}_").split("; "))


def _there_and_back(place: str) -> list[str]:
    """By every way, through pageable memory."""
    wait = "cuStreamSynchronize(@s)"
    return [
        f"poke(@h, u64({number})); {up}; {wait}; poke(@h, u64(0)); {down}; {wait}; peek(@h, 8)".replace(
            "DEVICE", place
        )
        for number, (up, down) in enumerate((*_BLOCKING, *_QUEUED), 1)
    ]


def _far_end(allocation: tuple[str, int, str], state: State) -> None:
    take, last, free = allocation
    begin = f"{take}; cuCtxSynchronize(); host(@h, 4096); cuStreamCreate(@s, 0)"
    _say(state, begin, *_there_and_back(f"@m + {last}"), f"cuStreamDestroy_v2(@s); {free}")


def _through_pinned(pinned: tuple[str, str], way: tuple[str, str], state: State) -> None:
    """Behind a slow kernel, a download and then an upload: pinned memory is read and written in the stream's order."""
    (take, free), (up, down), spin = pinned, way, state.kernel("cuconform_spin")
    _say(
        state, f"{take}; poke(@h, u64(1)); cuMemAlloc_v2(@m, 16); cuMemcpyHtoD_v2(@m, u64(2, 3), 16); cuCtxSynchronize()",
        f"cuStreamCreate(@s, 1); cuLaunchKernel({spin}, 1, 1, 1, 1, 1, 1, 0, @s, [u64(2000000)], None)",
        down.replace("DEVICE", "@m"), up.replace("DEVICE", "@m + 8"),
        f"cuStreamSynchronize(@s); cuMemcpyDtoH_v2(out(16), @m, 16); cuStreamDestroy_v2(@s); cuMemFree_v2(@m); {free}",
    )  # fmt: skip


def _across_devices(on_second: str, state: State) -> None:
    """One device has the stream, and the other the memory."""
    make = {"memory": "cuMemAlloc_v2(@m, 64)", "stream": "cuStreamCreate(@s, 0)"}
    _say(
        state, f"cuDevicePrimaryCtxRetain(@c, 1); cuCtxPushCurrent_v2(@c); {make.pop(on_second)}; cuCtxPopCurrent_v2(_)",
        *make.values(), "host(@h, 4096)", *_there_and_back("@m"),
        "cuStreamDestroy_v2(@s); cuMemFree_v2(@m); cuDevicePrimaryCtxRelease_v2(1)",
    )  # fmt: skip


EACH = [
    *(partial(_far_end, allocation) for allocation in _ALLOCATIONS),
    *(partial(_through_pinned, *pair) for pair in product(_PINNED, _QUEUED)),
    *(partial(_across_devices, what) for what in ("memory", "stream")),
]
