"""Checking the stand-in's resolver against a real library's, on the sweep's queries and on random ones."""

import random
from collections.abc import Iterator
from pathlib import Path

from cuconform.api.names import RESOLVERS
from cuconform.api.profile import NO_STATUS, UNTOUCHED, Profile
from cuconform.build.capture import ask_driver
from cuconform.build.driver import Driver
from cuconform.build.shim import shim
from cuconform.errors import CannotJudge
from cuconform.execute.process import Job, witnessed
from cuconform.layouts.trace import Owner, Route
from cuconform.program.exact import Exact
from cuconform.program.model import Find, Program
from cuconform.program.sweep.queries import ODD_NAMES, Query, families_of, queries_for
from cuconform.scratch import scratch_folder
from cuconform.scripts.encode import encode
from cuconform.trace.file import read_records
from cuconform.trace.format import Lookup

_SEED = 2026


def _random_queries(profile: Profile, count: int) -> Iterator[tuple[str, Query]]:
    chance, names = random.Random(_SEED), sorted({*profile.names, *profile.entry_points, "cuUnheardOf"})
    for _ in range(count):
        near, anywhere = chance.randrange(profile.api_version + 2000), chance.randrange(-(1 << 31), 1 << 31)
        flags = chance.randrange(4) if chance.random() < 0.85 else chance.getrandbits(chance.randint(3, 64))
        query = Query(chance.choice(names), near if chance.random() < 0.85 else anywhere, flags)
        yield chance.choice(profile.resolvers), query


def _standin_answers(profile: Profile, queries: list[tuple[str, Query]]) -> Iterator[list[str]]:
    exact, driver = Exact(), Driver(profile.name, profile)
    finds = [
        Find("library", None, "libcuda.so.1"),
        *(Find(name, Route.DLSYM, name, "library") for name in profile.resolvers),
    ]
    finds += (Find("_", Route.RESOLVER, query.name, resolver, *query[1:3]) for resolver, query in queries)
    exact.add(Program("", tuple(finds), ""))
    with scratch_folder() as folder:
        (folder / "script").write_bytes(encode(exact.script, driver.names))
        with witnessed(Job([shim().folder / "player", folder / "script", "0"], driver, stall=60)) as finished:
            for found in read_records(finished.trace, driver.names):
                if isinstance(found, Lookup) and found.via:
                    before, after = found.status or (0, 0)
                    pointer = UNTOUCHED if found.owner == Owner.UNTOUCHED else found.given
                    yield [str(found.code), pointer, str(NO_STATUS if before == after else after)]


def compare_resolvers(profile: Profile, library: Path, random_count: int) -> tuple[int, list[str]]:
    """How many queries were put to both, and those that they answered differently."""
    if not profile.resolvers:
        raise CannotJudge(f"{library}: this driver has no resolver to compare")
    families = [*families_of(profile).items(), (ODD_NAMES, [])]
    swept = [query for family, members in families for query in queries_for(profile, family, members)]
    queries = [(r, query) for r in profile.resolvers for query in swept] + list(
        _random_queries(profile, random_count)
    )
    real = ask_driver(
        library.absolute(),
        "ask",
        [f"{RESOLVERS.index(r)} {q.version} {q.flags} {q.name}" for r, q in queries],
    )
    answers = zip(queries, real, _standin_answers(profile, queries), strict=True)
    return len(queries), [
        f"{asked}: the library gives {one}, the stand-in {two}" for asked, one, two in answers if one != two
    ]
