"""Which runtime function, and which real program, reached which entry point in the shipped recordings."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.api.names import library_of
from cuconform.cache.entries import cached, digest
from cuconform.files import SUITES
from cuconform.inputs.cases import load_suites, version_key
from cuconform.layouts.trace import Route
from cuconform.trace.events import Called, LookedUp, Stepped
from cuconform.trace.recording import SUFFIX, read_events, read_origin

MODES = ("legacy", "per-thread")
_STARTS = ("cuInit", "cuDevicePrimaryCtxRetain")
_SETTLING = ("context", "device", "other")  # the capabilities with which the runtime ends its start-up


class Reach(NamedTuple):
    """`function` is empty where no function of the runtime's API made the call, and `entry` where it made none.

    `result` is the function's."""

    toolkit: str
    mode: str
    function: str
    entry: str
    route: str
    case: str
    step: str
    result: int


class Use(NamedTuple):
    """`caller` is the library that looked the entry point up. `counts` is false where it takes memory only with an
    argument that the program never gave."""

    program: str
    entry: str
    route: str
    caller: str
    calls: int
    counts: bool


def _kept(name: str, paths: Iterable[Path], rows: Callable[[], list[Any]]) -> list[Any]:
    def save(folder: Path) -> None:
        (folder / "rows.json").write_text(json.dumps(rows()))

    folder = cached(name, digest(Path(__file__), *paths), save, compiled=False)
    return list(json.loads((folder / "rows.json").read_text()))


@cache
def recorded_reaches() -> list[Reach]:
    """Only a shared runtime has a boundary at which its own functions can be seen."""
    paths = {p: mode for mode in MODES for p in sorted(SUITES.glob(f"recordings/*/*-shared-{mode}{SUFFIX}"))}

    def rows() -> list[Reach]:
        found = dict.fromkeys(reach for path, mode in paths.items() for reach in _reaches(path, mode))
        return sorted(found, key=lambda reach: (MODES.index(reach.mode), version_key(reach.toolkit)))

    return [Reach(*row) for row in _kept("reaches", paths, rows)]


@cache
def recorded_uses() -> list[Use]:
    cases = (case for case in load_suites() if case.real_program)
    paths = {path: case.real_program for case in cases for path in SUITES.glob(f"recordings/{case.id}/*")}
    rows = _kept("uses", paths, lambda: [use for path, name in paths.items() for use in _uses(path, name)])
    return [Use(*row) for row in rows]


def mode_of(variant: str) -> str:
    """Of a variant such as static-per-thread."""
    return variant.partition("-")[2]


def _route(lookup: LookedUp, lookups: list[LookedUp]) -> str:
    if lookup.route != Route.RESOLVER or not lookup.via:
        return "linking" if lookup.route <= Route.NOPLT else "dlsym"
    resolver = lookups[lookup.via - 1]
    origin = (
        "whose own address came from cuGetProcAddress"
        if resolver.route == Route.RESOLVER
        else _route(resolver, lookups)
    )
    return f"{resolver.entry} ({origin})"


def _uses(path: Path, program: str) -> Iterator[Use]:
    lookups: list[LookedUp] = []
    counts: Counter[tuple[str, str, str]] = Counter()
    counting = set()
    for event in read_events(path):
        if isinstance(event, LookedUp):
            lookups.append(event)
        elif isinstance(event, Called) and library_of(event.entry) != "runtime":
            lookup = lookups[event.lookup - 1]
            counts[event.entry, _route(lookup, lookups), lookup.caller] += 1
            condition = catalogue().entry(event.entry).meaning.size_if.items()
            if all(event.arguments.get(name, value) == value for name, value in condition):
                counting.add(event.entry)
    return (Use(program, *key, count, key[0] in counting) for key, count in counts.items())


@dataclass
class _Group:
    """A call of the runtime, or a step's beginning, with the driver's calls that follow it."""

    step: str
    head: Called | None = None
    calls: list[Called] = field(default_factory=list)
    asked: list[LookedUp] = field(default_factory=list)  # of a resolver

    @property
    def result(self) -> int:
        """0 for a function that gives no code."""
        return (
            self.head.result
            if self.head and catalogue().entry(self.head.entry).returns == "cudaError_t"
            else 0
        )


def _groups(path: Path, lookups: list[LookedUp]) -> list[_Group]:
    groups = [_Group("")]
    for event in read_events(path):
        if isinstance(event, LookedUp):
            lookups.append(event)
            groups[-1].asked += [event] * bool(event.via)
        elif isinstance(event, Called) and library_of(event.entry) == "driver":
            groups[-1].calls.append(event)
        elif isinstance(event, Stepped):
            groups.append(_Group(event.name))
        elif isinstance(event, Called) and library_of(event.entry) == "runtime" and not event.within:
            groups.append(_Group(groups[-1].step, event))
    return groups


def _reaches(path: Path, mode: str) -> Iterator[Reach]:
    toolkit, case, lookups = read_origin(path).toolkit, path.parent.name, list[LookedUp]()
    for group in _groups(path, lookups):
        head, calls, rest = group.head, group.calls, (case, group.step, group.result)
        if head and not any(call.within == head.entry for call in calls):
            resolver = lookups[group.asked[0].via - 1] if group.asked else None
            entry, route = (resolver.entry, _route(resolver, lookups)) if resolver else ("", "")
            yield Reach(toolkit, mode, head.entry, entry, route, *rest)
        # Whichever function comes first also starts the runtime, which says nothing about that function.
        started = max((index for index, call in enumerate(calls) if call.entry in _STARTS), default=None)
        for index, call in enumerate(calls):
            is_start_up = started is not None and (
                index <= started or catalogue().entry(call.entry).capability in _SETTLING
            )
            route = _route(lookups[call.lookup - 1], lookups)
            yield Reach(toolkit, mode, "" if is_start_up else call.within, call.entry, route, *rest)
