"""What a survey has shown of a hook on one driver, so that no verdict depends on which other cells ran."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from cuconform.api.names import family_of, is_per_thread, library_of
from cuconform.api.profile import Profile
from cuconform.layouts.trace import Route
from cuconform.trace.format import OF_HOOK, Frame, Lookup


def intercepted_by(lookups: Iterable[Lookup]) -> dict[str, set[int]]:
    """For each entry point that has a wrapper of its own: the routes that gave it.

    Where one address was given for several members of a family, it belongs to those that got it most directly:
    by export, then by dlsym, then the plain forms. The others were only lent it."""
    sharers: dict[tuple[str, int], set[tuple[str, int]]] = defaultdict(set)
    for lookup in lookups:
        if lookup.owner == OF_HOOK and lookup.entry:
            sharers[family_of(lookup.entry), lookup.target].add((lookup.entry, lookup.route))
    routes = defaultdict(set)
    for given in sharers.values():
        least = min(_indirection(*way) for way in given)
        owners = {name for name, route in given if _indirection(name, route) == least}
        for name, route in given:
            if name in owners:
                routes[name].add(route)
    return dict(routes)


def _indirection(name: str, route: int) -> tuple[bool, bool, bool]:
    return route > Route.NOPLT, route == Route.RESOLVER, route == Route.RESOLVER and is_per_thread(name)


@dataclass
class Interception:
    """`routes` is what `intercepted_by` gives. `forwarders` are the families that a replacement exports only because
    it must. `starts` says whether a program gets as far as its first step. With `has_own_runtime`, the CUDA runtime is
    linked into the hook."""

    profile: Profile
    routes: dict[str, set[int]]
    nvml: frozenset[str] = frozenset()  # NVML's exports on this driver
    replaced: frozenset[str] = frozenset()  # the libraries whose place it takes
    forwarders: frozenset[str] = frozenset()
    starts: bool = True
    wrappers: dict[str, Frame] = field(default_factory=dict)
    has_own_runtime: bool = False
    has_sanitizer: bool = False  # one that starts through dlsym

    @cached_property
    def families(self) -> frozenset[str]:
        return frozenset(map(family_of, self.routes))

    @cached_property
    def libraries(self) -> frozenset[str]:
        return frozenset(map(library_of, self.routes))

    @cached_property
    def driver_entries(self) -> list[str]:
        return sorted(self.routes.keys() & self.profile.entry_points)

    def exports(self, name: str) -> bool:
        return Route.NOPLT in self.routes.get(name, ())
