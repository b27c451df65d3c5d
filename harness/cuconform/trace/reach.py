"""Which runtime function reached which entry point, and by which route, in the shipped recordings."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.api.names import library_of
from cuconform.build.cache import cached, digest
from cuconform.files import SUITES
from cuconform.inputs.cases import version_key
from cuconform.layouts.trace import Route
from cuconform.trace.events import Called, LookedUp, Stepped
from cuconform.trace.recording import SUFFIX, read_events, read_origin

MODES = ("legacy", "per-thread")
_STARTS = ("cuInit", "cuDevicePrimaryCtxRetain")
_SETTLING = ("context", "device", "other")  # the capabilities with which the runtime ends its start-up


class Reach(NamedTuple):
    """`function` is empty where no function of the runtime's API made the call."""

    toolkit: str
    mode: str
    function: str
    entry: str
    route: str
    case: str
    step: str


@cache
def recorded_reaches() -> list[Reach]:
    """Only a shared runtime has a boundary at which its own functions can be seen."""
    paths = [
        (p, mode) for mode in MODES for p in sorted(SUITES.glob(f"recordings/*/*-shared-{mode}{SUFFIX}"))
    ]

    def save(folder: Path) -> None:
        found = dict.fromkeys(reach for path, mode in paths for reach in _reaches(path, mode))
        ordered = sorted(found, key=lambda reach: (MODES.index(reach.mode), version_key(reach.toolkit)))
        (folder / "reaches.json").write_text(json.dumps(ordered))

    folder = cached("reaches", digest(Path(__file__), *(path for path, _ in paths)), save, compiled=False)
    return [Reach(*row) for row in json.loads((folder / "reaches.json").read_text())]


def mode_of(variant: str) -> str:
    """Of a variant such as static-per-thread."""
    return variant.partition("-")[2]


def _route(lookup: LookedUp, lookups: list[LookedUp]) -> str:
    if lookup.route != Route.RESOLVER or not lookup.via:
        return "linking" if lookup.route <= Route.NOPLT else "dlsym"
    resolver = lookups[lookup.via - 1]
    origin = "its answer for itself" if resolver.route == Route.RESOLVER else _route(resolver, lookups)
    return f"{resolver.entry} ({origin})"


def _reaches(path: Path, mode: str) -> Iterator[Reach]:
    toolkit = read_origin(path).toolkit
    lookups: list[LookedUp] = []
    groups: list[tuple[str, list[Called]]] = [
        ("", [])
    ]  # the driver calls after each call of the runtime, with the step
    for event in read_events(path):
        if isinstance(event, LookedUp):
            lookups.append(event)
        elif isinstance(event, Called) and library_of(event.entry) == "driver":
            groups[-1][1].append(event)
        elif isinstance(event, Stepped):
            groups.append((event.name, []))
        elif isinstance(event, Called) and library_of(event.entry) == "runtime" and not event.within:
            groups.append((groups[-1][0], []))
    for step, calls in groups:
        # Whichever function comes first also starts the runtime, which says nothing about that function.
        started = max((index for index, call in enumerate(calls) if call.entry in _STARTS), default=None)
        for index, call in enumerate(calls):
            is_start_up = started is not None and (
                index <= started or catalogue().entry(call.entry).capability in _SETTLING
            )
            route = _route(lookups[call.lookup - 1], lookups)
            yield Reach(
                toolkit, mode, "" if is_start_up else call.within, call.entry, route, path.parent.name, step
            )
