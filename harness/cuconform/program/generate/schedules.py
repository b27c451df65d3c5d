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
_MOST_PAUSES, _MOST_FRESH = (
    240,
    72,
)  # in programs that share their process's state, and programs that start anew
_FIRST = ("allocate", "free", "launch", "copy")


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
    """Of the calls in which the hook does something of its own, one for each way of doing it."""
    ways: dict[object, Observed] = {}
    for each in sorted(
        observed, key=lambda o: ((*_FIRST, o.capability).index(o.capability), len(o.operation.text))
    ):
        own = tuple((point.function, point.lock) for point in each.later if point.sort != PointSort.DRIVER)
        is_counted = has_limit and each.counts_memory
        if own or is_counted or _starts_something(each):
            effect = catalogue().entry(each.operation.entry).effect
            ways.setdefault((own, effect, is_counted, _starts_something(each) and each.first), each)
    by_capability = [
        [o for o in ways.values() if o.capability == name]
        for name in dict.fromkeys(o.capability for o in ways.values())
    ]
    return list(islice(filter(None, chain(*zip_longest(*by_capability))), _MOST_OPERATIONS))


def _starts_something(observed: Observed) -> bool:
    return any(point.sort != PointSort.DRIVER for point in set(observed.first) - set(observed.later))


def _turns(points: Sequence[Point], sorts: Sequence[PointSort] = tuple(PointSort)) -> list[int]:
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


def _pair(one: Observed, two: Observed, has_limit: bool) -> Iterator[str]:
    """Two allocations of one kind each ask for most of what is left."""
    counts = has_limit and one.counts_memory and two.counts_memory
    is_contest = counts and one is two and one.capability == "allocate"
    first, second = (
        Operation(*(text.replace(SIZE, "size" if is_contest else SIZE) for text in each.operation.of(owner)))
        for each, owner in ((one, "a"), (two, "b"))
    )
    yield f"== [alone] {first.entry} paused beside {second.entry}"
    yield from ["share(size, 12)"] * is_contest
    for number in (1, 2):
        yield from _on(f"thread({number})", "cuCtxSetCurrent(primary)")
    yield one.operation.of("c").text
    for turn in _turns(one.later):
        yield from beside(first, second, "thread", turn)
        yield from ["room()"] * is_contest
        yield from (*_on("thread(1)", first.after), *_on("thread(2)", second.after))
        yield from ["room()"] * counts


def _start_for(operation: Operation) -> str:
    return "" if operation is START else START.text + f"; {_NVML}" * operation.entry.startswith("nvml")


def _fresh(observed: Observed, has_limit: bool) -> Iterator[list[str]]:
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

    lasting = (PointSort.SYSTEM, PointSort.LOCK)
    if _starts_something(observed):
        yield [race("thread", turn) for turn in _turns(observed.first)]
    if is_shared(list(set(observed.first) - set(observed.later))):
        yield [death(True, turn) for turn in _turns(observed.first, lasting)]
        yield [race("forked", turn) for turn in _turns(observed.first, lasting)]
    if is_shared(observed.later):
        yield [death(False, turn) for turn in _turns(observed.later, lasting)]


def schedules(start: Observed, chosen: Sequence[Observed], has_limit: bool) -> str:
    """The text of a bounded number of programs. An operation meets itself first, and then those that share a lock."""
    lines, pauses = list[str](), 0
    pairs = [(one, two) for one in chosen for two in chosen if one.locks & two.locks]
    for one, two in sorted(
        pairs, key=lambda pair: (pair[0] is not pair[1], not all(o.counts_memory for o in pair))
    ):
        is_shown = (has_limit and one.counts_memory) or any(p.sort != PointSort.DRIVER for p in one.later)
        if is_shown and (pauses := pauses + len(_turns(one.later))) <= _MOST_PAUSES:
            lines += _pair(one, two, has_limit)
    ways = [programs for each in (start, *chosen) for programs in _fresh(each, has_limit)]
    lines += islice(filter(None, chain(*zip_longest(*ways))), _MOST_FRESH)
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
