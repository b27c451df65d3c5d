"""What a hook is held to: its claims, and the changes that its manifest allows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.claims import ALL, expand_claims
from cuconform.api.names import VITAL, family_of, is_per_thread
from cuconform.api.profile import Profile
from cuconform.inputs.manifest import Allowance, Manifest
from cuconform.layouts.trace import Owner, Route
from cuconform.results.model import Severity
from cuconform.trace.format import Lookup

# The capabilities whose families all have one effect. The others are only topics.
_ONE_EFFECT = (VITAL - {"resolve"}) | {"fill", "load", "host-memory", "synchronize", "memory-info"}


def intercepted_by(lookups: Iterable[Lookup]) -> dict[str, set[int]]:
    """For each entry point that has a wrapper of its own: the routes that gave it.

    Where one address was given for several members of a family, it belongs to those with the best title:
    by export, then by dlsym, then the plain forms. The others were only lent it."""
    sharers: dict[tuple[str, int], set[tuple[str, int]]] = defaultdict(set)
    for lookup in lookups:
        if lookup.owner == Owner.HOOK and lookup.entry:
            sharers[family_of(lookup.entry), lookup.target].add((lookup.entry, lookup.route))
    routes = defaultdict(set)
    for given in sharers.values():
        best = min(_title(*way) for way in given)
        owners = {name for name, route in given if _title(name, route) == best}
        for name, route in given:
            if name in owners:
                routes[name].add(route)
    return dict(routes)


def _title(name: str, route: int) -> tuple[bool, bool, bool]:
    return route > Route.NOPLT, route == Route.RESOLVER, route == Route.RESOLVER and is_per_thread(name)


@dataclass
class Rules:
    """`intercepted` comes from a survey of the hook on this driver, so no verdict depends on other cells."""

    hook: Manifest
    profile: Profile
    intercepted: dict[str, set[int]]
    hangs_in: frozenset[str] = field(default_factory=frozenset)
    starts: bool = True  # whether a program gets as far as its first step

    @cached_property
    def touched(self) -> frozenset[str]:
        return frozenset(map(family_of, self.intercepted))

    @cached_property
    def at_runtime_level(self) -> bool:
        return any(catalogue().entry(name).library == "runtime" for name in self.intercepted)

    @cached_property
    def claimed(self) -> frozenset[str]:
        """A capability is claimed at each level, driver or runtime, at which the hook works."""
        if not self.hook.claims:
            return self.touched
        levels = {catalogue().entry(name).library for name in self.intercepted} - {"nvml"} or {"driver"}
        return frozenset().union(*(expand_claims(self.hook.claims, level) for level in levels))

    @cached_property
    def _capabilities(self) -> set[tuple[str, str]]:
        entries = (catalogue().families.get(family) for family in self.claimed & self.touched)
        return {(members[0].library, members[0].capability) for members in entries if members}

    def is_sibling(self, entry: Entry) -> bool:
        """Whether the hook claims another family with the same effect."""
        return entry.capability in _ONE_EFFECT and (entry.library, entry.capability) in self._capabilities

    def bypass_severity(self, entry: Entry) -> Severity:
        return "error" if self.hook.claims or entry.capability in VITAL else "warning"

    def exports(self, name: str) -> bool:
        return Route.NOPLT in self.intercepted.get(name, ())

    def allowances(self, entry: Entry) -> Iterator[Allowance]:
        for allowance in self.hook.allow:
            if family_of(allowance.family) in (ALL, entry.family, entry.capability):
                yield allowance
