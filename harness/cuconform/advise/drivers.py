"""`cuconform explain --drivers OLD NEW`: what is new, gone or resolved differently."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from cuconform.advise.function import STREAM_FLAGS
from cuconform.advise.sections import joined, section
from cuconform.api.catalogue import catalogue
from cuconform.api.profile import Profile
from cuconform.build.driver import Driver
from cuconform.inputs.manifest import Manifest
from cuconform.judge.allow import Terms
from cuconform.runner.survey import cannot_load, interception_of, load_failure


def explain_drivers(old: Profile, new: Profile, hook: Manifest | None) -> str:
    heading = f"From driver {old.version} (API {old.api_version}) to {new.version} (API {new.api_version})"
    added, gone = new.entry_points - old.entry_points, old.entry_points - new.entry_points
    names = sorted(filter(None, old.names.keys() & new.names.keys()))
    missed: frozenset[str] = frozenset()
    if hook:
        concerns, intercepted = _concerns(hook, old, new)
        heading += f", as it concerns {hook.name}"
        added, gone = frozenset(filter(concerns, added)), frozenset(filter(concerns, gone))
        names = list(filter(concerns, names))
        added, missed = added & intercepted, added - intercepted
    changes = [line for name in names for line in _changes(name, old, new)]
    body = joined(
        section(f"New entry points that it does not intercept: {len(missed)}", _by_capability(missed)),
        section(
            f"New entry points{' that it intercepts' if hook else ''}: {len(added)}", _by_capability(added)
        ),
        section(f"Entry points that are gone: {len(gone)}", _by_capability(gone)),
        section("Resolved differently", changes),
        section("For every name", _above_the_driver(old, new)),
    )
    return joined(heading, body or "Nothing differs.")


def _concerns(hook: Manifest, old: Profile, new: Profile) -> tuple[Callable[[str], bool], set[str]]:
    """Whether a name is claimed or has a claimed one's effect, and what is intercepted on `new`."""
    drivers = [Driver(profile.name, profile) for profile in (old, new)]
    if reason := load_failure(hook, drivers[1]):
        raise cannot_load(hook, reason)
    both = [Terms(hook, interception_of(hook, driver)) for driver in drivers]

    def concerns(name: str) -> bool:
        entry = catalogue().entry(name)
        return entry.capability == "resolve" or any(
            entry.family in terms.claimed or terms.is_sibling(entry) for terms in both
        )

    return concerns, set(both[1].hook.routes)


def _by_capability(names: Iterable[str]) -> list[str]:
    groups = defaultdict(list)
    for name in sorted(names):
        groups[catalogue().entry(name).capability].append(name)
    return [f"{capability}: {', '.join(members)}" for capability, members in sorted(groups.items())]


def _answer(profile: Profile, name: str, version: int, flags: int) -> str:
    """What a version above the driver's own does is said once, so here it counts as the driver's own."""
    if not profile.resolvers:
        return ""
    return profile.resolve(profile.resolvers[-1], name, min(version, profile.api_version), flags).entry


def _changes(name: str, old: Profile, new: Profile) -> Iterator[str]:
    if not any(_answer(old, name, old.api_version, flags) for flags in STREAM_FLAGS):
        return  # the name itself is new
    versions = sorted({step.version for profile in (old, new) for row in profile.rows(name) for step in row})
    said = set()
    for flags in STREAM_FLAGS:
        for version in versions:
            before, after = (_answer(profile, name, version, flags) for profile in (old, new))
            if before != after and (before, after) not in said:
                said.add((before, after))
                question = f"{name} at {version}{', per-thread' if flags else ''}"
                yield f"{question}: {before or 'not found'} -> {after or 'not found'}"


def _above_the_driver(old: Profile, new: Profile) -> Iterator[str]:
    if old.resolvers and new.resolvers:
        codes = [p.resolve(p.resolvers[-1], "cuInit", p.api_version + 10, 0).code for p in (old, new)]
        before, after = (f"returns {code}" if code else "succeeds" for code in codes)
        if before != after:
            yield f"A version above the driver's {before} on {old.name}, and {after} on {new.name}."
