"""The sweep's script for one driver: every name by every route, then made-up calls to every entry point."""

import json
import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple, get_args

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.layout import layout_of
from cuconform.build.cache import cached, digest
from cuconform.build.driver import Driver
from cuconform.layouts.trace import Route
from cuconform.scripts.arguments import MadeUpCall, Variant
from cuconform.scripts.fixtures import ALLOCATES, DISRUPTIVE, RECIPES
from cuconform.scripts.queries import ODD_NAMES, families_of, queries_for
from cuconform.scripts.script import CHOSEN, Arm, Frame, Need, Ref, Script

INJECTED_ERROR = 999  # CUDA_ERROR_UNKNOWN: nothing that a hook could mistake for a reason to wait and retry
SETUP = "setup"
_LINKED = (Route.LAZY, Route.NOW, Route.NOPLT)


class Probe(NamedTuple):
    """One made-up call. `needs` are the entry points that make its fixtures."""

    block: int
    entry: str
    family: str
    variant: str
    guess: bool
    needs: list[str]


@dataclass(frozen=True)
class Sweep:
    """The script and its blocks' numbers. `opening` comes first in any process; a probe also needs
    its family's block in `lookups`, and then `setup`. `survey` asks for each entry point once by each way."""

    script: Path
    opening: int
    survey: int
    setup: int
    lookups: dict[str, int]
    probes: dict[str, Probe]


def sweep_for(driver: Driver, library: str = "driver") -> Sweep:
    key = digest(driver.folder.name, *sorted(Path(__file__).parent.glob("*.py")))
    return _load(cached(f"sweep-{library}", key, lambda folder: _Writer(driver, library).save(folder)))


@cache
def _load(folder: Path) -> Sweep:
    raw = json.loads((folder / "index.json").read_text())
    return Sweep(folder / "script", **{**raw, "probes": {k: Probe(*v) for k, v in raw["probes"].items()}})


class _Writer:
    def __init__(self, driver: Driver, library: str) -> None:
        self.profile, self.is_driver, self.script = driver.profile, library == "driver", Script()
        self.numbers = {name: number for number, name in enumerate(driver.names)}
        if self.is_driver:
            self.families, self.present = families_of(self.profile), self.profile.entry_points
        else:
            groups = catalogue().families.items()
            self.families = {f: [e.name for e in group] for f, group in groups if group[0].library == library}
            self.present = frozenset(name for names in self.families.values() for name in names)
        self.ways: dict[str, list[int]] = {
            name: [] for name in self.present
        }  # variables that should hold each
        self.resolvers: list[tuple[str, int, bool]] = []  # with whether it is asked everything
        self.functions: dict[str, int] = {}
        self.shared: dict[str, int] = {}
        self.needs: list[str] = []
        self.handle = 0

    def save(self, folder: Path) -> None:
        index: dict[str, object] = {"opening": self._opening(), "survey": self._survey()}
        odd: dict[str, list[str]] = {ODD_NAMES: []} if self.is_driver else {}
        index["lookups"] = {
            name: self._lookups(name, members) for name, members in (self.families | odd).items()
        }
        index["setup"] = self._setup()
        entries = [catalogue().entry(name) for name in sorted(self.present)]
        entries.sort(key=lambda entry: bool(re.fullmatch(DISRUPTIVE, entry.family)))
        index["probes"] = {
            f"{entry.name} {variant}": self._probe(entry, variant)
            for entry in entries
            for variant in get_args(Variant)
            if self._is_probed(entry, variant)
        }
        (folder / "script").write_bytes(self.script.pack())
        (folder / "index.json").write_text(json.dumps(index))

    def _is_probed(self, entry: Entry, variant: Variant) -> bool:
        if entry.name.startswith(("cuGetProcAddress", "__cuda")) or entry.returns not in (
            "CUresult",
            "cudaError_t",
            "int",
        ):
            return False
        return variant != "wide" or bool(entry.params)

    def _opening(self) -> int:
        script, block = self.script, self.script.begin()
        self.handle = script.open("libcuda.so.1" if self.is_driver else "libcudart.so", os.RTLD_NOW)
        for name in self.profile.resolvers if self.is_driver else ():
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
        for name in sorted(self.present):
            self.script.lookup(Route.DLSYM, name, self.handle)
            for _, resolver, _ in self.resolvers:
                self._own_query(name, resolver)
        return block

    def _lookups(self, family: str, members: list[str]) -> int:
        script, block = self.script, self.script.begin(family)
        for name in members:
            routes = (Route.DLSYM, Route.DEFAULT, Route.NEXT, *_LINKED) if self.is_driver else _LINKED
            found = [
                script.lookup(route, name, self.handle)
                for route in routes
                if name in self.present or route > Route.NOPLT
            ]
            self.ways.get(name, []).extend(found)
        for name, resolver, thorough in self.resolvers:
            if not thorough:
                for member in members:
                    self.ways.get(member, []).extend(self._own_query(member, resolver))
                continue
            for query in queries_for(self.profile, family, members):
                variable = script.lookup(Route.RESOLVER, query.name, resolver, *query[1:])
                self.ways.get(self.profile.resolve(name, *query[:3]).entry, []).append(variable)
        return block

    def _setup(self) -> int:
        """Fixtures are made through the hook, by whichever way leads to it."""
        script, block = self.script, self.script.begin(SETUP)
        if not self.is_driver:
            return block
        wanted = {
            "cuInit",
            "cuDevicePrimaryCtxRetain",
            "cuCtxSetCurrent",
            *(n for r in RECIPES.values() for n in r),
        }
        for name in sorted(wanted & self.present):
            ways = [script.lookup(Route.DLSYM, name, self.handle), script.lookup(Route.LAZY, name)]
            self.functions[name] = script.prefer_hook(
                [*ways, *(v for _, r, _ in self.resolvers for v in self._own_query(name, r))]
            )
        self._make("cuInit", Need.REQUIRED)
        self.shared["CUcontext"] = self._make("cuDevicePrimaryCtxRetain", Need.REQUIRED).variable
        self._with_handle("cuCtxSetCurrent", self.shared["CUcontext"], Need.REQUIRED)
        return block

    def _make(self, name: str, need: Need, variable: int = 0) -> Ref:
        call = MadeUpCall(catalogue().entry(name), "small", self._shared)
        variable = variable or self.script.variable()
        self._keep_first_output(call, variable)
        self.script.call(self.functions[name], call.frame, need)
        self.needs.append(name)
        return Ref(variable)

    def _keep_first_output(self, call: MadeUpCall, variable: int) -> None:
        if call.outputs:
            call.frame.keep(next(iter(call.offsets.values())), variable)

    def _with_handle(self, name: str, variable: int, need: Need = Need.OPTIONAL) -> None:
        frame = Frame(layout_of(name).words)
        frame.put(0, Ref(variable))
        self.script.call(self.functions[name], frame, need)
        self.needs.append(name)

    def _shared(self, kind: str) -> Ref | None:
        if kind == "CUcontext" and self.is_driver:
            return Ref(self.shared[kind])
        if RECIPES[kind].make not in self.functions:
            return None
        return self._make(RECIPES[kind].make, Need.ONCE, self.shared.setdefault(kind, self.script.variable()))

    def _probe(self, entry: Entry, variant: Variant) -> Probe:
        script, block = self.script, self.script.begin(f"{entry.name} {variant}")
        script.each(self.ways[entry.name])
        self.needs = []
        consumed: dict[str, Ref] = {}

        def fresh(kind: str) -> Ref | None:
            """A call that unmakes a thing gets one of its own. That is its first handle."""
            if consumed or RECIPES[kind].make not in self.functions:
                return self._shared(kind)
            return consumed.setdefault(kind, self._make(RECIPES[kind].make, Need.REQUIRED))

        unmakes = re.search(r"Destroy$|Free(Host|Async)?$|Unload$|MemRelease$", entry.family)
        call = MadeUpCall(entry, variant, fresh if unmakes else self._shared)
        pretend = re.fullmatch(DISRUPTIVE, entry.family) or (
            catalogue().is_narrow(entry) and entry.family != "cuCtxCreate"
        )
        if variant == "error":
            call.frame.answer(Arm.ALWAYS, self.numbers[entry.name], INJECTED_ERROR)
        else:
            call.frame.answer(
                Arm.ALWAYS if pretend else Arm.IF_UNMODELLED, self.numbers[entry.name], 0, call.outputs
            )
        made = "" if pretend or variant == "error" else ALLOCATES.get(entry.family, "")
        if made:
            consumed[made] = Ref(script.variable())
            self._keep_first_output(call, consumed[made].variable)
        script.call(CHOSEN, call.frame)
        for kind, left in consumed.items() if made or variant == "error" else ():
            if RECIPES[kind].unmake in self.functions:
                self._with_handle(RECIPES[kind].unmake, left.variable)
        if entry.capability == "context" and self.is_driver:
            self._with_handle("cuCtxSetCurrent", self.shared["CUcontext"])
        guess = call.guess or bool(pretend) or (variant == "wide" and entry.capability != "allocate")
        return Probe(block, entry.name, entry.family, variant, guess, sorted(set(self.needs)))
