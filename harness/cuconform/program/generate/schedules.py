"""Programs that pause a thread or a process at a point in the hook while another runs, or kill it there."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.layouts.trace import PointSort
from cuconform.program.generate.operations import SIZE, Operation
from cuconform.trace.points import Point

START = Operation("cuInit", "", "cuInit(0)", "cuDevicePrimaryCtxRetain(own, 0); cuCtxSetCurrent(own)")
_NVML = "nvmlInit_v2()"
_MOST_OPERATIONS, _MOST_TURNS = 8, 16
_FIRST = ("allocate", "free", "launch", "copy")


class _Round(NamedTuple):
    """Where threads are paused, and where processes are killed. It has at most so many `pauses` in programs that
    share their process's state, and so many `fresh` programs."""

    paused: tuple[PointSort, ...]
    killed: tuple[PointSort, ...]
    pauses: int
    fresh: int


_OWN = (PointSort.LOCK, PointSort.HEAP, PointSort.SYSTEM)
_AT_CALLS = _Round((PointSort.DRIVER, *_OWN), (PointSort.SYSTEM, PointSort.LOCK), 240, 72)
_AT_STORES = _Round((PointSort.STORE,), (PointSort.STORE,), 96, 36)


class Observed(NamedTuple):
    """The hook's points in an operation's call, the `first` time and `later`."""

    operation: Operation
    first: tuple[Point, ...]
    later: tuple[Point, ...]

    @property
    def capability(self) -> str:
        return catalogue().entry(self.operation.entry).capability

    @property
    def counts_memory(self) -> bool:
        return self.capability in ("allocate", "free") and SIZE in self.operation.text

    @property
    def locks(self) -> set[int]:
        """One that is not among the hook's variables is 0. With none at all, so is whatever the call shares."""
        return {point.lock for point in self.later if point.sort == PointSort.LOCK} or {0}


def representatives(observed: Sequence[Observed], has_limit: bool) -> list[Observed]:
    """Of the calls in which the hook does something of its own, one for each way of doing it. Those that only write
    to memory come last."""
    ways, storing = dict[object, Observed](), dict[object, Observed]()
    for each in sorted(
        observed, key=lambda o: ((*_FIRST, o.capability).index(o.capability), len(o.operation.text))
    ):
        own = tuple((point.function, point.lock) for point in each.later if point.sort in _OWN)
        is_counted, effect = has_limit and each.counts_memory, catalogue().entry(each.operation.entry).effect
        if own or is_counted or _starts_something(each, _OWN):
            first = tuple(point for point in each.first if point.sort != PointSort.STORE)
            ways.setdefault((own, effect, is_counted, _starts_something(each, _OWN) and first), each)
        elif any(counts := tuple(len(_turns(points, _AT_STORES.paused)) for points in each[1:])):
            storing.setdefault(counts, each)
    by_capability = [
        [o for o in ways.values() if o.capability == name]
        for name in dict.fromkeys(o.capability for o in ways.values())
    ]
    return list(islice(filter(None, chain(*zip_longest(*by_capability), storing.values())), _MOST_OPERATIONS))


def _starts_something(observed: Observed, sorts: Sequence[PointSort]) -> bool:
    return any(
        point.sort in sorts and point.sort != PointSort.DRIVER
        for point in set(observed.first) - set(observed.later)
    )


def _turns(points: Sequence[Point], sorts: Sequence[PointSort]) -> list[int]:
    """The numbers of the points at different places. Too many are thinned out evenly."""
    seen, turns = Counter[Point](), []
    for number, point in enumerate(points, 1):
        seen[point] += 1
        turns += [number] * (point.sort in sorts and seen[point] <= 1 + (point.sort == PointSort.DRIVER))
    count = min(len(turns), _MOST_TURNS)
    return [turns[number * len(turns) // count] for number in range(count)]


def _on(actor: str, *parts: str) -> list[str]:
    return [f"with {actor}: {text}"] if (text := "; ".join(filter(None, parts))) else []


def beside(one: Operation, two: Operation, kind: str, turn: int) -> list[str]:
    """The second has time to finish, or to start waiting for the first."""
    return [
        *_on(f"{kind}(1)", one.before),
        *_on(f"{kind}(1, wait=False)", one.with_keyword(f"pause={turn}").call),
        *_on(f"{kind}(2, wait=False)", two.before, two.call),
        f"sleep({5 if kind == 'thread' else 30}); join()",
    ]


def _pair(one: Observed, two: Observed, has_limit: bool, turns: Sequence[int]) -> Iterator[str]:
    """Two allocations of one kind each ask for most of what is left."""
    counts = has_limit and one.counts_memory and two.counts_memory
    is_contest = counts and one is two and one.capability == "allocate"
    first, second = (
        Operation(*(text.replace(SIZE, "size" if is_contest else SIZE) for text in each.operation.of(owner)))
        for each, owner in ((one, "a"), (two, "b"))
    )
    yield f"== [alone] {first.entry} paused beside {second.entry}, from point {turns[0]}"
    yield from ["share(size, 12)"] * is_contest
    for number in (1, 2):
        yield from _on(f"thread({number})", "cuCtxSetCurrent(primary)")
    yield one.operation.of("c").text
    for turn in turns:
        yield from beside(first, second, "thread", turn)
        yield from ["room()"] * is_contest
        yield from (*_on("thread(1)", first.after), *_on("thread(2)", second.after))
        yield from ["room()"] * counts


def _between_processes(one: Observed, turns: Sequence[int]) -> Iterator[str]:
    """Two processes of a group each ask for most of what is left."""
    first, second = (
        Operation(*(text.replace(SIZE, "size") for text in one.operation.of(owner))) for owner in "ab"
    )
    yield f"== [bare] {first.entry} paused beside another process, from point {turns[0]}"
    for number in (1, 2):
        yield from _on(f"process({number})", START.text, "room()", one.operation.of("c").text)
    yield from _on("process(2)", "room(); share(size, 12)")
    for turn in turns:
        yield from (*beside(first, second, "process", turn), *_on("process(2)", "room()"))
        yield from (*_on("process(1)", first.after), *_on("process(2)", second.after, "room()"))


def _start_for(operation: Operation) -> str:
    return "" if operation is START else START.text + f"; {_NVML}" * operation.entry.startswith("nvml")


def _fresh(observed: Observed, has_limit: bool, at: _Round) -> Iterator[list[str]]:
    """For each way to disturb it, the programs of its turns. Only what the system or a lock outside the hook's own
    variables holds can outlast a process."""
    operation, start = observed.operation, _start_for(observed.operation)
    one, two, room = operation.of("a"), operation.of("b"), "room()" * has_limit

    def race(kind: str, turn: int) -> str:
        lines = [*_on(f"{kind}(1)", start), *_on(f"{kind}(2)", start), *beside(one, two, kind, turn)]
        lines += [*_on(f"{kind}(1)", one.after), *_on(f"{kind}(2)", two.after, room)]
        company = "thread" if kind == "thread" else "process"
        return "\n".join((f"== [bare] first {one.entry} paused at {turn} beside a {company}", *lines))

    def death(is_first: bool, turn: int) -> str:
        lines = _on("forked(1)", start, operation.of("c").text * (not is_first), one.before)
        lines += [*_on("forked(1, wait=False)", one.with_keyword(f"pause={turn}").call), "kill(1)"]
        lines += _on("forked(2)", start, two.text, room)
        return "\n".join((f"== [bare] {'first ' * is_first}{one.entry} killed at {turn}", *lines))

    def is_shared(points: Sequence[Point]) -> bool:
        return any(p.sort == PointSort.SYSTEM or (p.sort == PointSort.LOCK and not p.lock) for p in points)

    if _starts_something(observed, at.paused):
        yield [race("thread", turn) for turn in _turns(observed.first, at.paused)]
    if is_shared(list(set(observed.first) - set(observed.later))):
        yield [death(True, turn) for turn in _turns(observed.first, at.killed)]
        yield [race("forked", turn) for turn in _turns(observed.first, at.killed)]
    if is_shared(observed.later):
        yield [death(False, turn) for turn in _turns(observed.later, at.killed)]


def _round(start: Observed, chosen: Sequence[Observed], has_limit: bool, at: _Round) -> Iterator[str]:
    """An operation meets itself first, and then those that share a lock."""
    pairs, pauses = [(one, two) for one in chosen for two in chosen if one.locks & two.locks], 0
    for one, two in sorted(
        pairs, key=lambda pair: (pair[0] is not pair[1], not all(o.counts_memory for o in pair))
    ):
        turns = _turns(one.later, at.paused)
        is_own = any(one.later[turn - 1].sort != PointSort.DRIVER for turn in turns)
        if (
            turns
            and (is_own or (has_limit and one.counts_memory))
            and (pauses := pauses + len(turns)) <= at.pauses
        ):
            yield from _pair(one, two, has_limit, turns)
    ways = [programs for each in (start, *chosen) for programs in _fresh(each, has_limit, at)]
    yield from islice(filter(None, chain(*zip_longest(*ways))), at.fresh)


def schedules(start: Observed, chosen: Sequence[Observed], has_limit: bool, is_shared: bool) -> str:
    """The text of a bounded number of programs."""
    lines = [line for at in (_AT_CALLS, _AT_STORES) for line in _round(start, chosen, has_limit, at)]
    allocators = (each for each in chosen if each.counts_memory and each.capability == "allocate")
    for one in islice(allocators, int(is_shared)):
        for sorts in (_AT_CALLS.killed, _AT_STORES.killed):
            lines += _between_processes(one, turns) if (turns := _turns(one.later, sorts)) else ()
    return "\n".join(lines)


def tour(chosen: Sequence[Operation], has_limit: bool, is_shared: bool) -> str:
    """The text of one program that makes these calls twice while it holds memory, beside another process that does too.
    It stops if it cannot start, and goes on after any other error."""
    start = "; ".join(f"{line[:-1]}, need=REQUIRED)" for line in START.text.split("; "))
    hold = "cuMemAlloc_v2({}, LIMIT // 8 * 3)"
    return "\n".join(
        (
            "== [bare] tour", start, hold.format("held"), "cuMemcpyHtoD_v2(held, u64(1234567), 8, need=REQUIRED)",
            *[f"{_NVML[:-1]}need=REQUIRED)"] * any(each.entry.startswith("nvml") for each in chosen),
            *(each.of(owner).text for owner in "ab" for each in chosen),
            *_on("process(1)", start, hold.format("theirs"), "room()") * is_shared,
            "room(); cuMemcpyDtoH_v2(out(8), held, 8); cuMemFree_v2(held)", *["room(); room()"] * has_limit,
        )
    )  # fmt: skip
