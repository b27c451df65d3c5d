"""The questions that the sweep puts to the resolvers."""

from collections.abc import Iterator
from typing import NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.api.names import family_of
from cuconform.api.profile import Profile

ODD_NAMES = "odd-names"  # the sweep's step for names of no family
_STRANGERS = ("", "cu", "cuNoSuchFunction", "cumemalloc", "cuMemAlloc ", "cuMemAllo", "malloc")


class Query(NamedTuple):
    name: str
    version: int
    flags: int
    with_status: bool = True


def families_of(profile: Profile) -> dict[str, list[str]]:
    """Every family of any known driver, with its entry points. Those that this one lacks must stay absent."""
    families: dict[str, list[str]] = {}
    known = (name for name, entry in catalogue().entries.items() if entry.library == "driver")
    for name in sorted({*known, *profile.entry_points}):
        families.setdefault(family_of(name), []).append(name)
    return families


def queries_for(profile: Profile, family: str, members: list[str]) -> Iterator[Query]:
    """Each version step of any driver, one below it, and this driver's own and beyond, with each flag."""
    if family == ODD_NAMES:
        yield from (Query(name, profile.api_version, flags) for name in _STRANGERS for flags in (0, 2))
        return
    steps = {catalogue().entry(name).since for name in members} - {0}
    steps |= {
        step.version
        for row in profile.rows(family)
        for step in row
        if 0 < step.version <= profile.api_version
    }
    versions = {*steps, *(step - 1 for step in steps), profile.api_version, profile.api_version + 10}
    yield from (Query(family, version, flags) for version in sorted(versions) for flags in (0, 1, 2))
    yield Query(family, profile.api_version, 0, with_status=False)
    yield from (Query(name, profile.api_version, 0) for name in members if name != family)
