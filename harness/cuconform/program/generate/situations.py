"""Programs that put the hook's own calls in every pair of situations, and in each state of a context."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice

from cuconform.api.catalogue import catalogue
from cuconform.api.meaning import meaning
from cuconform.program.generate import limits, streams
from cuconform.program.generate.allocators import give_back, part, take
from cuconform.program.generate.operations import Operation, RouteOf
from cuconform.program.lower import NO_LIMIT
from cuconform.situation import KEEP_IN_USUAL_POOL, pairwise

_FEWEST_CALLS = 4  # in one program
_AGAIN = "cuDevicePrimaryCtxRetain(primary, 0); cuCtxSetCurrent(primary)"
_HOLD_AND_CAPTURE = (
    "cuMemAlloc_v2(_, LIMIT // 4); cuStreamCreate(captured, 1); cuStreamBeginCapture_v2(captured, 0); "
    "cuStreamEndCapture(captured, _)"
)
ENDS = (
    f"cuDevicePrimaryCtxReset_v2(0); {_AGAIN}",
    f"cuDevicePrimaryCtxRelease_v2(0); {_AGAIN}",
    "cuCtxDestroy_v2(other); cuCtxCreate_v2(other, 0, 0)",
)


def _only_asks(operation: Operation) -> bool:
    entry = catalogue().entry(operation.entry)
    return entry.library == "driver" and entry.effect.only_reads


def _beside_another_context(operations: Sequence[Operation]) -> Iterator[str]:
    """Another thread has chosen it last. What is made in it by mistake ends with it, and cannot be ended again."""
    yield '== [alone] beside another context\nsituation(cards="two-cards")'
    for each in (each.of("a") for each in operations if catalogue().entry(each.entry).meaning.creates):
        yield "with thread(1): cuDevicePrimaryCtxRetain(other, 1); cuCtxSetCurrent(other)"
        yield from filter(
            None, (each.before, each.call, "with thread(1): cuDevicePrimaryCtxReset_v2(1)", each.after)
        )


def _start_for(end: str) -> str:
    return "cuCtxCreate_v2(other, 0, 0)" if "other" in end else "cuCtxSetCurrent(primary)"


def _around_an_end(operations: Sequence[Operation], end: str) -> Iterator[str]:
    yield _start_for(end)
    yield from (each.of("a").text for each in operations)
    yield from [_HOLD_AND_CAPTURE] * bool(operations)
    ending, _, again = end.partition("; ")
    yield ending
    yield from (
        each.call for each in (each.of("b") for each in operations) if _only_asks(each) and not each.before
    )
    yield again
    yield from (each.of("b").text for each in operations)
    yield from ["room()"] * bool(operations)


def _with_no_context(operations: Sequence[Operation]) -> Iterator[str]:
    """Each question has just been answered in a context."""
    yield "== [alone] with no context"
    for each in operations:
        if _only_asks(each):
            two = each.of("b")
            parts = (
                each.of("a").text,
                two.before,
                "cuCtxSetCurrent(None)",
                two.call,
                "cuCtxSetCurrent(primary)",
            )
            yield "; ".join(filter(None, (*parts, two.after)))


def _contests(limit: int) -> Iterator[str]:
    """By each path, one thread is held just before the driver allocates, while another asks for as much."""
    for path, allocator in meaning().allocators.items():
        if not allocator.in_graph:
            one, two = (take(path, name, part(limit, 10)) for name in "ab")
            yield f"== [alone] {path} held beside another"
            yield from (f"with thread({number}): cuCtxSetCurrent(primary)" for number in (1, 2))
            *before, last = one.split("; ")
            yield from (f"with thread(1): {line}" for line in before)
            yield f"with thread(1, wait=False): {last[:-1]}, hold=0)\nwith thread(2, wait=False): {two}"
            yield "sleep(50); join(); cuCtxSynchronize(); room()"


def _wrapped_paths(operations: Sequence[Operation], route_of: RouteOf) -> Iterator[tuple[str, str]]:
    """The paths to memory that the hook wraps, outside graphs. Each has the route that reaches the hook."""
    wrapped = {f"{each.entry}(" for each in operations}
    for path, allocator in meaning().allocators.items():
        if not allocator.in_graph and any(entry in allocator.take for entry in wrapped):
            yield path, route_of(f"{allocator.take}; {allocator.free}")


def _on_two_cards(operations: Sequence[Operation], limit: int, route_of: RouteOf) -> Iterator[str]:
    """By each path that the hook wraps, one card's memory comes and goes while the other holds as much.
    Nothing is measured in between, so a wrong count at the allocation does not hide one at the free."""
    size = part(limit, 4)
    for path, route in _wrapped_paths(operations, route_of):
        yield f'== [alone] {path} on two cards\nsituation(cards="two-cards", route="{route}")'
        yield f"{take(path, 'a', size)}; cuDevicePrimaryCtxRetain(other, 1); cuCtxSetCurrent(other)"
        yield f"room(); cuMemAlloc_v2(kept, {size}); room()"
        yield f"{take(path, 'b', size, device=1)}; {give_back(path, 'b', 1)}; room(); cuMemFree_v2(kept)"
        yield f"cuCtxSetCurrent(primary); {give_back(path, 'a')}"


def _failing_ends(operations: Sequence[Operation], limit: int, route_of: RouteOf) -> Iterator[str]:
    """The driver fails each call that would have given memory back: a path's free, or the end of a context."""
    size = part(limit, 6)
    for path, route in _wrapped_paths(operations, route_of):
        free = give_back(path, "a")
        yield f'== [alone] {path} whose free fails\nsituation(route="{route}")'
        yield f"{take(path, 'a', size)}; room(); {_failing(free)}; room(); {free}"
    for end in ENDS:
        yield from (f"== [alone] {end.partition('(')[0]} fails", _start_for(end))
        yield f"cuMemAlloc_v2(_, {size}); room(); {_failing(end)}; room()"


def _at_the_limit(operations: Sequence[Operation], route_of: RouteOf) -> Iterator[str]:
    """A pool gives the last of the room. It takes more than it was asked for, so the count may pass the limit."""
    for path, route in _wrapped_paths(operations, route_of):
        if "{stream}" in meaning().allocators[path].take:
            yield f'== [alone] {path} at the limit\nsituation(route="{route}")\n{KEEP_IN_USUAL_POOL}'
            yield f"share(size, 16); cuMemAlloc_v2(_, size - 6 * MiB); {take(path, 'a', 2 << 20)}; room()"


def _ends_on_second_card(limit: int) -> Iterator[str]:
    """The program never uses the first."""
    start = "cuDevicePrimaryCtxRetain(second, 1); cuCtxSetCurrent(second); room()"
    for end in ("cuDevicePrimaryCtxReset_v2", "cuDevicePrimaryCtxRelease_v2"):
        yield f'== [bare] {end} on the second card\nsituation(cards="two-cards")'
        yield f"cuInit(0); {start}; cuMemAlloc_v2(_, {part(limit, 4)}); room(); {end}(1); {start}"


def _failing(text: str) -> str:
    """Its first call."""
    return f"{text.partition('; ')[0][:-1]}, fail=999)"


def in_situations(
    operations: Sequence[Operation],
    deferred: Sequence[Operation],
    limit: int,
    has_processes: bool,
    route_of: RouteOf,
) -> str:
    """Each starts as a random program about the limit, with only the plain path to memory, so that a fault in another
    path cannot hide a fault in a situation. The operations are dealt out in turn."""
    lines, dealt = list[str](), cycle(operations)
    count = min(len(operations), max(_FEWEST_CALLS, -(-len(operations) // len(pairwise()))))
    for number, situation in enumerate(pairwise()):
        moves = limits.random_moves(number, has_processes, other_paths=0)
        lines += (
            f"== pairs {number + 1}",
            situation.text,
            limits.text_of(moves, limit, situation.setting.cards),
        )
        lines += ("cuCtxSetCurrent(primary)", *(each.of("a").text for each in islice(dealt, count)))
        lines += ["cuThreadExchangeStreamCaptureMode([0])"]  # its answer is the mode that the hook has left
    for end in ENDS * bool(operations):
        lines += (f"== [alone] around {end.partition('(')[0]}", *_around_an_end(operations, end))
    lines += (*_with_no_context(operations), *_beside_another_context(operations))
    lines += (*streams.in_captures(operations), *streams.behind_another(deferred))
    if limit != NO_LIMIT:
        lines += (*streams.behind_queued_work(operations), *streams.in_spoilt_captures(operations))
        lines += (*_contests(limit), *streams.beside_a_full_pool(operations, limit, route_of))
        lines += (*_on_two_cards(operations, limit, route_of), *_failing_ends(operations, limit, route_of))
        lines += (*_at_the_limit(operations, route_of), *_ends_on_second_card(limit))
        for end in ENDS:
            lines += (
                f"== [alone] nothing but {end.partition('(')[0]}",
                *_around_an_end((), end),
                "room()",
                end,
            )
    return "\n".join(lines)
