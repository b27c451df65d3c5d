"""Programs that put the hook's own calls on streams in each state: captured, behind queued work, and beside a pool."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cuconform.api.catalogue import catalogue
from cuconform.api.meaning import Effect, meaning
from cuconform.program.generate.allocators import give_back, part, take
from cuconform.program.generate.operations import SIZE, Operation, RouteOf
from cuconform.program.generate.schedules import START
from cuconform.program.lower import NO_LIMIT
from cuconform.program.model import Name
from cuconform.program.text import call_text, parse
from cuconform.situation import KEEP_FREED

_SLOW_KERNEL = (
    'cuModuleLoadData(code, MODULE); cuModuleGetFunction(spin, code, "cuconform_spin"); '
    "cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, 0, [u64(50000000)], None)"
)
_USUAL_POOL = "cuDeviceGetDefaultMemPool(usual, 0)"
_RELAXED = "cuStreamBeginCapture_v2(captured, 0); cuThreadExchangeStreamCaptureMode([2])"
_SPOIL = "cuStreamSynchronize(captured); cuStreamEndCapture(captured, _)"
_RUN = (
    "cuStreamEndCapture(captured, graph); cuGraphInstantiateWithFlags(run, graph, 0); cuGraphLaunch(run, 0); "
    "cuCtxSynchronize()"
)


def _on_stream(operation: Operation, stream: str) -> Operation | None:
    """None if it takes no stream."""
    entry = catalogue().entry(operation.entry)
    if not (entry.takes_stream and (params := entry.params)):
        return None
    (call,) = parse(operation.call, limit=NO_LIMIT).calls
    given = (Name(stream) if p.type == "CUstream" else v for p, v in zip(params, call.arguments, strict=True))
    return operation._replace(call=call_text(replace(call, arguments=tuple(given))))


def _work_on(stream: str, operations: Sequence[Operation]) -> Iterator[Operation]:
    work = (each for each in operations if catalogue().entry(each.entry).effect == Effect.WORK)
    return filter(None, (_on_stream(each, stream) for each in work))


def in_captures(operations: Sequence[Operation]) -> Iterator[str]:
    """Each piece of work fails once, and is then captured. Frameworks also allocate meanwhile, in relaxed mode."""
    yield "== [alone] in a capture\ncuStreamCreate(captured, 1)"
    for each in (each.of("a") for each in _work_on("captured", operations)):
        calls = (each.with_keyword("fail=999").call, each.call, "cuStreamEndCapture(captured, _)")
        yield "; ".join(
            filter(None, (each.before, "cuStreamBeginCapture_v2(captured, 2)", *calls, each.after))
        )
    for each in (each.of("a") for each in operations if SIZE in each.call):
        if not catalogue().entry(each.entry).takes_stream:
            ending = "cuStreamEndCapture(captured, _); cuThreadExchangeStreamCaptureMode([0])"
            yield "; ".join(filter(None, (each.before, _RELAXED, each.call, ending, each.after)))


def behind_another(deferred: Sequence[Operation]) -> Iterator[str]:
    """The first of two calls is slow to reach the driver. The second is on the same stream, or on the legacy one."""
    for each in _work_on("first", deferred):
        for name, second in (
            ("the same", each),
            ("the legacy", next(o for o in deferred if o.entry == each.entry)),
        ):
            one, two = each.of("a"), second.of("b")
            yield f"== [alone] {each.entry} queued behind another such call, on {name} stream"
            calls = ("delay(15)", one.call, "sleep(1); delay(1)", two.call, "cuCtxSynchronize()")
            yield from filter(None, ("cuStreamCreate(first, 0)", one.before, two.before, *calls))


def behind_queued_work(operations: Sequence[Operation]) -> Iterator[str]:
    """Two allocations that do not both fit, while the device has come to neither."""
    for each in operations:
        if catalogue().entry(each.entry).capability == "allocate" and SIZE in each.call:
            one, two = (each._replace(call=each.call.replace(SIZE, "size")).of(owner) for owner in "ab")
            yield f"== [alone] {each.entry} behind queued work"
            parts = ("share(size, 12)", one.before, two.before, _SLOW_KERNEL, one.call, two.call)
            yield from filter(None, (*parts, "cuCtxSynchronize(); room()", one.after, two.after))


def in_spoilt_captures(operations: Sequence[Operation]) -> Iterator[str]:
    """No graph comes of them, so they take no memory. Between two of them, a capture on the same stream does.
    The pool is set up as frameworks have it."""
    for each in filter(
        None, (_on_stream(each.of("a"), "captured") for each in operations if SIZE in each.call)
    ):
        yield f"== [bare] {each.entry} in a spoilt capture"
        pool = (_USUAL_POOL, KEEP_FREED.format("usual"))
        yield from filter(None, (START.text, "room()", each.before, *pool, "cuStreamCreate(captured, 1)"))
        spoilt = f"cuStreamBeginCapture_v2(captured, 0); {each.call}; {_SPOIL}; room()"
        yield from (spoilt, f"cuStreamBeginCapture_v2(captured, 0); {each.call}; {_RUN}; room()", spoilt)


def beside_a_full_pool(operations: Sequence[Operation], limit: int, route_of: RouteOf) -> Iterator[str]:
    """A pool keeps most of the limit. Each path that the hook wraps then takes as much: from that pool, from another,
    or after a trim."""
    families, size = {catalogue().entry(each.entry).family for each in operations}, part(limit, 9)
    for path, allocator in meaning().allocators.items():
        *before, last = take(path, "a", size).split("; ")
        entry = catalogue().entry(last.partition("(")[0])
        if allocator.in_graph or entry.family not in families:
            continue
        situation = f'situation(route="{route_of(allocator.take)}")'
        if entry.takes_stream:
            yield from (
                f"== [alone] {path} from a pool that keeps freed memory",
                situation,
                *(before or [_USUAL_POOL]),
            )
            yield f"{KEEP_FREED.format('a_pool' if before else 'usual')}; {last}; {give_back(path, 'a')}; room()"
            yield f"{last}; room(); cuThreadExchangeStreamCaptureMode([0])"
        # A pool of the path's own is empty, and set up in the same way.
        pools = (
            *before,
            *[KEEP_FREED.format("a_pool")] * bool(before),
            _USUAL_POOL,
            KEEP_FREED.format("usual"),
        )
        fill = f"{take('async', 'kept', size)}; {give_back('async', 'kept')}"
        yield from (f"== [alone] {path} after a trim", situation, *pools, fill)
        yield f"cuMemPoolTrimTo(usual, 0); {last}; room()"
        if before:
            yield from (
                f"== [alone] {path} beside a full pool",
                situation,
                *pools,
                fill,
                f"room(); {last}; room()",
            )
