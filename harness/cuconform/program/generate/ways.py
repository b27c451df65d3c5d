"""Moves that change one thing in each of the ways that the API has. A hook that remembers it must notice them all."""

from functools import partial
from itertools import permutations
from typing import NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.program.generate.memory import DEVICE, POOL
from cuconform.program.generate.state import State


class Thing(NamedTuple):
    """Lines, with a semicolon between them. `@` is the stem of its names, and `#` one of the `values`."""

    make: str
    ways: tuple[str, ...]
    values: tuple[object, object]
    show: str
    end: str


_SHARED = "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES"
_POLICY = "CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY"
_CARD = "{type: CU_MEM_LOCATION_TYPE_DEVICE}"
_ONE_THREAD = ("gridDimX", "gridDimY", "gridDimZ", "blockDimX", "blockDimY", "blockDimZ")
_FILL = {"dst": "@m", "value": "#", "elementSize": 1, "width": 8, "height": 1}
_ADD = {"func": "@f", **dict.fromkeys(_ONE_THREAD, 1), "kernelParams": "[u64(@m), u8(#), u64(0)]"}
_MEMORY = "cuMemAlloc_v2(@m, 64); cuMemsetD8_v2(@m, 0, 64); cuCtxSynchronize()"
_MODULE = 'cuModuleLoadData(@c, MODULE); cuModuleGetFunction(@f, @c, "cuconform_add")'
_USE_POOL = "cuDeviceGetMemPool(@u, 0); cuMemPoolTrimTo(@u, 0)"
_MAP = "cuMemMap(@r, 2 * MiB, 0, @h, 0)"
_VIRTUAL = f"cuMemCreate(@h, 2 * MiB, {{type: CU_MEM_ALLOCATION_TYPE_PINNED, {DEVICE}}}, 0)"
_SLOW_FILL = (
    "cuLaunchKernel(@f, 1, 1, 1, 1, 1, 1, 0, @s, [u64(1000000)], None); cuMemsetD8Async(@m, #, 8, @s)"
)


def _fields(fields: dict[str, object], prefix: str = "") -> str:
    return ", ".join(f"{prefix}{name}: {value}" for name, value in fields.items())


def _node(kind: str, fields: dict[str, object]) -> tuple[Thing, Thing]:
    """A node's parameters in its graph, and in an executable."""
    version, context = ("_v2", "") if kind == "Kernel" else ("", ", primary")
    own, inner = f"{{{_fields(fields)}}}", f"{kind.lower()}."
    general = f"{{type: CU_GRAPH_NODE_TYPE_{kind.upper()}, {_fields(fields, inner)}, {inner}ctx: primary}}"
    add = f"cuGraphAdd{kind}Node{version}(@n, @g, None, 0, {own.replace('#', '9')}{context})"
    make, change = (
        f"{_MEMORY}; {_MODULE}; cuGraphCreate(@g, 0); {add}",
        f"cuGraph{kind}NodeSetParams{version}(@n, {own})",
    )
    instantiate = "cuGraphInstantiateWithFlags(@x, @g, 0)"
    launch = "cuGraphLaunch(@x, 0); cuMemcpyDtoH_v2(out(8), @m, 8)"
    end = "cuGraphDestroy(@g); cuModuleUnload(@c); cuMemFree_v2(@m)"
    in_executable = (
        f"cuGraphExec{kind}NodeSetParams{version}(@x, @n, {own}{context})",
        f"cuGraphExecNodeSetParams(@x, @n, {general})",
        f"{change}; cuGraphExecUpdate_v2(@x, @g, _)",
    )
    shown = f"cuGraph{kind}NodeGetParams{version}(@n, _); {instantiate}; {launch}; cuGraphExecDestroy(@x)"
    return (
        Thing(make, (change, f"cuGraphNodeSetParams(@n, {general})"), (1, 2), shown, end),
        Thing(f"{make}; {instantiate}", in_executable, (1, 2), launch, f"cuGraphExecDestroy(@x); {end}"),
    )


def _of_stream(attribute: str, field: str, values: tuple[int, int]) -> Thing:
    change = f"cuStreamSetAttribute(STREAM, {attribute}, {{{field}: #}})"
    return Thing(
        "cuStreamCreate(@s, 0); cuStreamCreate(@t, 0)",
        (
            change.replace("STREAM", "@s"), change.replace("STREAM", "@t") + "; cuStreamCopyAttributes(@s, @t)",
            "cuStreamDestroy_v2(@s); cuStreamCreate(@s, 0)",
        ),
        values, f"cuStreamGetAttribute(@s, {attribute}, _)", "cuStreamDestroy_v2(@s); cuStreamDestroy_v2(@t)",
    )  # fmt: skip


THINGS = (
    Thing(
        'cuLibraryLoadData(@l, MODULE, None, None, 0, None, None, 0); cuLibraryGetKernel(@k, @l, "empty"); '
        "cuKernelGetFunction(@f, @k)",
        (f"cuKernelSetAttribute({_SHARED}, #, @k, 0)", f"cuFuncSetAttribute(@f, {_SHARED}, #)"),
        (1024, 70000),
        f"cuFuncGetAttribute(_, {_SHARED}, @f); cuKernelGetAttribute(_, {_SHARED}, @k, 0); "
        "cuOccupancyMaxActiveBlocksPerMultiprocessor(_, @f, 64, 60000)",
        "cuLibraryUnload(@l)",
    ),
    *_node("Memset", _FILL),
    *_node("Kernel", _ADD),
    Thing(
        f"{_MEMORY}; {_MODULE.replace('_add', '_spin')}; cuStreamCreate(@s, 1); cuStreamCreate(@t, 1); cuEventCreate(@e, 2)",
        tuple(
            f"{_SLOW_FILL}; {record}"
            for record in ("cuEventRecord(@e, @s)", "cuEventRecordWithFlags(@e, @s, 0)", "cuEventRecord_ptsz(@e, @s)")
        ),
        (1, 2),
        "cuStreamWaitEvent(@t, @e, 0); cuMemcpyDtoHAsync_v2(out(8), @m, 8, @t); cuStreamSynchronize(@t)",
        "cuCtxSynchronize(); cuEventDestroy_v2(@e); cuStreamDestroy_v2(@s); cuStreamDestroy_v2(@t); cuModuleUnload(@c); "
        "cuMemFree_v2(@m)",
    ),
    _of_stream(_POLICY, "syncPolicy", (2, 3)),
    _of_stream("CU_LAUNCH_ATTRIBUTE_PRIORITY", "priority", (-1, -2)),
    _of_stream("CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN", "memSyncDomain", (1, 0)),
    Thing(
        f"cuMemPoolCreate(@p1, {{{POOL}}}); cuMemPoolCreate(@p2, {{{POOL}}}); cuDeviceGetDefaultMemPool(@d, 0)",
        (
            "cuDeviceSetMemPool(0, @p#)", f"cuMemSetMemPool({_CARD}, CU_MEM_ALLOCATION_TYPE_PINNED, @p#)",
            f"cuMemPoolDestroy(@p1); {_USE_POOL}; cuMemPoolCreate(@p1, {{{POOL}}})",
        ),
        (1, 2), _USE_POOL, "cuDeviceSetMemPool(0, @d); cuMemPoolDestroy(@p1); cuMemPoolDestroy(@p2)",
    ),
    Thing(
        "", ("cuCtxSetFlags(#)", "cuDevicePrimaryCtxSetFlags_v2(0, #)"), (1, 2),
        "cuCtxGetFlags(_); cuDevicePrimaryCtxGetState(0, _, _)", "cuCtxSetFlags(0); cuDevicePrimaryCtxSetFlags_v2(0, 0)",
    ),
    Thing(
        f"{_VIRTUAL}; cuMemAddressReserve(@r, 2 * MiB, 0, 0, 0); {_MAP}",
        (
            f"cuMemSetAccess(@r, 2 * MiB, [{{{DEVICE}, flags: #}}], 1)", f"cuMemUnmap(@r, 2 * MiB); {_MAP}",
            "cuMemRetainAllocationHandle(@a, @r); cuMemRelease(@a)",
        ),
        (3, 1), f"cuMemGetAccess(_, {_CARD}, @r)",
        "cuMemUnmap(@r, 2 * MiB); cuMemRelease(@h); cuMemAddressFree(@r, 2 * MiB)",
    ),
    Thing(
        "cuStreamCreate(@s, 1); cuStreamCreate(@t, 1); cuEventCreate(@e, 2)",
        (
            "cuStreamBeginCapture_v2(@s, 2); cuStreamIsCapturing(@s, _); cuStreamEndCapture(@s, _)",
            "cuGraphCreate(@g, 0); cuStreamBeginCaptureToGraph(@s, @g, None, None, 0, 2); cuStreamIsCapturing(@s, _); "
            "cuStreamEndCapture(@s, None)",
            "cuStreamBeginCapture_v2(@t, 2); cuEventRecord(@e, @t); cuStreamWaitEvent(@s, @e, 0); "
            "cuStreamIsCapturing(@s, _); cuEventRecord(@e, @s); cuStreamWaitEvent(@t, @e, 0); cuStreamEndCapture(@t, _)",
        ),
        (0, 0), "cuStreamIsCapturing(@s, _)", "cuEventDestroy_v2(@e); cuStreamDestroy_v2(@s); cuStreamDestroy_v2(@t)",
    ),
    # One buffer holds each name in turn.
    Thing(
        f"host(@b, 4096); {_MODULE}; cuLibraryLoadData(@l, MODULE, None, None, 0, None, None, 0)",
        ("poke(@b, u8(#, 0)); cuModuleGetFunction(@f, @c, @b)",
         "poke(@b, u8(#, 0)); cuLibraryGetKernel(@k, @l, @b); cuKernelGetFunction(@f, @k)"),
        (", ".join(map(str, b"empty")), ", ".join(map(str, b"bounded"))),
        "cuFuncGetAttribute(_, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, @f)", "cuModuleUnload(@c); cuLibraryUnload(@l)",
    ),
)  # fmt: skip


def _change(thing: Thing, first: str, other: str, state: State) -> None:
    """One way sets it, another changes it, and the first sets it back and then changes it.

    What only asks is asked after every call, since any may be the one that the hook overlooks."""
    if all(catalogue().entry(line.partition("(")[0]).effect.only_reads for line in thing.show.split("; ")):
        first, other = (way.replace("; ", f"; {thing.show}; ") for way in (first, other))
    stem, (one, two) = f"{state.name('w')}_", thing.values
    changes = ((first, one), (other, two), (first, one), (first, two))
    shown = (part for way, value in changes for part in (way.replace("#", str(value)), thing.show))
    lines = "; ".join((thing.make, thing.show, *shown, thing.end)).replace("@", stem).split("; ")
    state.say(*filter(None, lines))


CHANGES = [partial(_change, thing, *pair) for thing in THINGS for pair in permutations(thing.ways, 2)]
