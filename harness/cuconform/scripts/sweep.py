"""The sweep's script for one library: every name by every route, then made-up calls to every entry point."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.meaning import NOT_READY, VITAL, Effect, Scalar, meaning
from cuconform.api.names import FILES, SET_CONTEXT, family_of
from cuconform.build.driver import Driver
from cuconform.cache.entries import cached, digest
from cuconform.layouts.script import Need, Variable
from cuconform.layouts.trace import INJECTED_ERROR, Arm, Route
from cuconform.scripts.arguments import MadeUpCall
from cuconform.scripts.encode import encode
from cuconform.scripts.objects import Objects
from cuconform.scripts.queries import ODD_NAMES, families_of, queries_for
from cuconform.scripts.script import Answer, Call, Each, Prefer, Ref, Script

SETUP = "setup"
_BLOCKING_COPY = "cuMemcpyDtoH_v2"
_LINKED = (Route.LAZY, Route.NOW, Route.NOPLT)
_BY_NAME = (Route.DLSYM, Route.DEFAULT, Route.NEXT)
_NO_SUCH_DEVICE = {"driver": 101, "runtime": 101, "nvml": 2}
# What a program calls before anything else.
_STARTS: dict[str, dict[str, dict[str, Scalar]]] = {
    "driver": {"cuInit": {}, SET_CONTEXT: {"ctx": "@CUcontext"}},
    "nvml": {"nvmlInit_v2": {}},
    "runtime": {"cudaSetDevice": {"device": 0}, "cudaFree": {"devPtr": 0}},
}


class Variant(StrEnum):
    SMALL = "small"  # valid and ordinary
    WIDE = "wide"  # sizes past 4 GiB, other flags, a real stream
    ERROR = "error"  # small, but it fails below
    BUSY = "busy"  # small, but the work that it asks about is not finished
    READ = "read"  # small, and then a blocking copy, which must not get there first
    FIRST = "first"  # small, as a process's first call: the runtime needs no starting


class Probe(NamedTuple):
    """One made-up call. `blocks` are the slice of the script that plays it, and `needs` the entry points that make
    its objects. `guessed` has its arguments that are not known to be valid, and `guessed_needs` those of `needs`
    that have such arguments. One that `is_pretended` is answered, and not done."""

    blocks: list[int]
    entry: str
    family: str
    variant: str
    guessed: list[str]
    needs: list[str]
    guessed_needs: list[str]
    is_pretended: bool


@dataclass(frozen=True)
class Sweep:
    """The script and its slices. `survey` asks for each entry point once by each way."""

    library: str
    script: Path
    opening: list[int]
    survey: list[int]
    lookups: dict[str, list[int]]
    probes: dict[str, Probe]


def sweep_for(driver: Driver, library: str = "driver") -> Sweep:
    return _load(
        cached(f"sweep-{library}", digest(driver.folder.name, generator_key()), _Writer(driver, library).save)
    )


@cache
def generator_key() -> str:
    return digest(*sorted(Path(__file__).parent.glob("*.py")))


@cache
def _load(folder: Path) -> Sweep:
    raw = json.loads((folder / "index.json").read_text())
    probes = {name: Probe(*fields) for name, fields in raw["probes"].items()}
    return Sweep(script=folder / "script", **{**raw, "probes": probes})


def _variants(entry: Entry) -> Iterator[Variant]:
    if entry.meaning.unswept:
        return
    yield from (Variant.SMALL, *[Variant.WIDE] * bool(entry.params), Variant.ERROR)
    if entry.effect == Effect.POLL:
        yield Variant.BUSY
    if entry.effect == Effect.WORK and entry.library == "driver" and not catalogue().is_narrow(entry):
        yield Variant.READ
    if entry.library == "runtime" and entry.meaning.size:
        yield Variant.FIRST


class _Writer:
    def __init__(self, driver: Driver, library: str) -> None:
        self.driver, self.profile, self.library, self.script = driver, driver.profile, library, Script()
        self.resolvers: list[tuple[str, int, bool]] = []  # with whether it is asked everything
        self.functions: dict[str, int] = {}
        self.ways: dict[str, list[int]] = {}  # for each entry point, the variables that should hold it
        self.handle = 0

    def _families(self) -> dict[str, list[str]]:
        """Names that this driver lacks are asked for too, and must stay absent."""
        if self.library == "driver":
            return families_of(self.profile) | {ODD_NAMES: []}
        families: dict[str, list[str]] = {}
        known = (name for name, entry in catalogue().entries.items() if entry.library == self.library)
        for name in sorted({*known, *self.ways}):
            families.setdefault(family_of(name), []).append(name)
        return families

    def save(self, folder: Path) -> None:
        script, exported = self.script, self.driver.exports(self.library)
        present = sorted(
            {*exported, *(name for symbol, name in catalogue().older.items() if symbol in exported)}
        )
        self.ways = {name: [] for name in present}
        self.objects = Objects(script, self.library, self.functions)
        index: dict[str, object] = {"library": self.library, "opening": [self._opening()]}
        index["survey"] = script.slice(self._survey())
        index["lookups"] = {
            name: script.slice(self._lookups(name, names)) for name, names in self._families().items()
        }
        self._functions()
        setup = self._setup()
        entries = sorted(map(catalogue().entry, present), key=lambda entry: entry.meaning.pretend)
        index["probes"] = {
            f"{entry.name} {variant}": self._probe(entry, variant, setup)
            for entry in entries
            for variant in _variants(entry)
        }
        (folder / "script").write_bytes(encode(script, self.driver.names))
        (folder / "index.json").write_text(json.dumps(index))

    def _opening(self) -> int:
        script, block = self.script, self.script.begin()
        self.handle = script.open(FILES[self.library])
        for name in self.profile.resolvers if self.library == "driver" else ():
            found = script.lookup(Route.DLSYM, name, self.handle)
            self.resolvers += [(name, found, True), (name, script.lookup(Route.LAZY, name), False)]
            for other in self.profile.resolvers:
                itself = script.lookup(
                    Route.RESOLVER, "cuGetProcAddress", found, self.profile.queries[other][1]
                )
                self.resolvers.append((other, itself, other == name))
        return block

    def _own_query(self, name: str, resolver: int) -> list[int]:
        if name not in self.profile.queries:
            return []
        asked, version, flags = self.profile.queries[name]
        return [self.script.lookup(Route.RESOLVER, asked, resolver, version, flags)]

    def _survey(self) -> int:
        block = self.script.begin("survey")
        for name in self.ways:
            self.script.lookup(Route.DLSYM, name, self.handle)
            for _, resolver, _ in self.resolvers:
                self._own_query(name, resolver)
        return block

    def _lookups(self, family: str, members: list[str]) -> int:
        script, block = self.script, self.script.begin(family)
        by_name = _BY_NAME if self.library != "runtime" else ()  # programs are linked to the runtime
        for name in members:
            routes = (*by_name, *_LINKED) if name in self.ways else by_name
            self.ways.get(name, []).extend([script.lookup(route, name, self.handle) for route in routes])
        for name, resolver, thorough in self.resolvers:
            for member in () if thorough else members:
                self.ways.get(member, []).extend(self._own_query(member, resolver))
            for query in queries_for(self.profile, family, members) if thorough else ():
                variable = script.lookup(Route.RESOLVER, query.name, resolver, *query[1:])
                self.ways.get(self.profile.resolve(name, *query[:3]).entry, []).append(variable)
        return block

    def _functions(self) -> None:
        """Objects are made through the hook, by whichever way leads to it."""
        script, kinds = self.script, meaning().kinds[self.library].values()
        script.begin(SETUP)
        wanted = {
            *_STARTS[self.library],
            _BLOCKING_COPY,
            *(family.undo_with for family in meaning().families.values()),
            *(name for kind in kinds for name in (*kind.make, kind.unmake)),
        }
        for name in sorted(wanted & self.ways.keys()):
            ways = [script.lookup(Route.DLSYM, name, self.handle), script.lookup(Route.LAZY, name)]
            ways += (way for _, resolver, _ in self.resolvers for way in self._own_query(name, resolver))
            self.functions[name] = script.variable()
            script.add(Prefer(self.functions[name], ways))

    def _setup(self) -> int:
        block = self.script.begin(SETUP)
        for name, values in _STARTS[self.library].items():
            self.objects.call(
                MadeUpCall(catalogue().entry(name), False, self.objects.shared, values), Need.REQUIRED
            )
        return block

    def _probe(self, entry: Entry, variant: Variant, setup: int) -> Probe:
        objects = self.objects
        block = self.script.begin(
            f"{entry.name} {variant}", after=[] if variant == Variant.FIRST else [setup]
        )
        self.script.add(Each(self.ways[entry.name]))
        objects.begin()
        ended: dict[str, Ref] = {}

        def object_for(kind: str, number: int) -> Ref | None:
            """A call that ends an object gets one of its own."""
            if not kind.startswith("own "):
                return objects.shared(kind, number)
            made = objects.fresh(kind[4:])
            return made and ended.setdefault(kind[4:], made)

        call = MadeUpCall(entry, variant == Variant.WIDE, object_for, _ended_values(entry, variant))
        # The stand-in refuses the 32-bit forms, as a real driver does, so those have no true answer here.
        is_narrow = catalogue().is_narrow(entry) and entry.capability != "context"
        is_pretended = entry.meaning.pretend or is_narrow
        answer = _answer(call, variant, is_pretended)
        made = {
            kind: variable
            for path, kind in entry.meaning.creates.items()
            if answer.mode not in (Arm.ALWAYS, Arm.WITH_ITS_LIKE)
            and call.keep(path, variable := self.script.variable())
        }
        reads = (
            [MadeUpCall(catalogue().entry(_BLOCKING_COPY), False, objects.shared)]
            if variant == Variant.READ
            else []
        )
        self.script.add(Call(Variable.CHOSEN, entry.name, call.arguments, Need.PROBE, answer, call.is_huge))
        for read in reads:
            objects.call(read, Need.OPTIONAL)
        if variant == Variant.ERROR and not (call.guessed or objects.guessed or is_pretended):
            # Once more, for a hook whose way out has left a lock held.
            self.script.add(Call(Variable.CHOSEN, entry.name, call.arguments, Need.IF_FAILED, answer))
        if variant != Variant.ERROR:
            objects.undo(call)
        for kind, variable in made.items():
            objects.unmake(kind, Ref(variable), Need.OPTIONAL)
        for kind, left in ended.items():
            objects.unmake(kind, left, Need.IF_FAILED)
        if entry.capability == "context":
            objects.restore_context()
        guessed = {*call.guessed, *(f"the arguments of {name}" for name in objects.guessed)}
        guessed |= {"what a 32-bit form does"} if is_narrow else set()
        return Probe(
            self.script.slice(block), entry.name, entry.family, variant, sorted(guessed), sorted(objects.used),
            sorted(objects.guessed), is_pretended,
        )  # fmt: skip


def _answer(call: MadeUpCall, variant: Variant, is_pretended: bool) -> Answer:
    if variant == Variant.ERROR:
        # A free that is done in several calls cannot be taken back half way, so those are left to succeed.
        is_wide = call.entry.capability in VITAL - {"free"}
        return Answer(Arm.WITH_ITS_LIKE if is_wide else Arm.ALWAYS, INJECTED_ERROR)
    if variant == Variant.BUSY:
        return Answer(Arm.ALWAYS, NOT_READY)
    mode = Arm.ALWAYS if is_pretended or call.is_huge else call.usual_arm
    return (
        Answer(mode, _NO_SUCH_DEVICE[call.entry.library])
        if call.has_absent_device
        else Answer(mode, 0, call.outputs)
    )


def _ended_values(entry: Entry, variant: Variant) -> dict[str, Scalar]:
    values: dict[str, Scalar] = {}
    for path, kind in entry.meaning.destroys.items():
        stated = entry.meaning.values.get(path)
        stated = stated[variant == Variant.WIDE] if isinstance(stated, list) else stated
        if stated is None or str(stated).startswith("@"):
            values[path] = f"@own {str(stated)[1:] if stated else kind}"
    return values
