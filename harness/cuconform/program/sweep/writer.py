"""Writing the sweep's programs, and saving them as one script with the slices that play each."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.meaning import NOT_READY, VITAL, Effect, Scalar, meaning
from cuconform.api.names import FILES, SET_CONTEXT, family_of
from cuconform.build.driver import Driver
from cuconform.layouts.script import Need
from cuconform.layouts.trace import INJECTED_ERROR, Arm, Route
from cuconform.program.exact import CHOSEN, Exact
from cuconform.program.model import (
    Actor,
    Block,
    Call,
    Find,
    Items,
    Name,
    Number,
    Program,
    Repeat,
    Statement,
    Text,
    rewritten,
)
from cuconform.program.sweep import SETUP, Calls, Plan, Probe, Trial, Variant
from cuconform.program.sweep.made_up import MadeUpCall
from cuconform.program.sweep.objects import Objects
from cuconform.program.sweep.queries import ODD_NAMES, families_of, queries_for
from cuconform.program.sweep.unusual import for_any_hook
from cuconform.scripts.encode import encode
from cuconform.scripts.script import Answer

_LIBRARY = "library"  # the name of its handle
_BLOCKING_COPY = "cuMemcpyDtoH_v2"
_LINKED = (Route.LAZY, Route.NOW, Route.NOPLT)
_BY_NAME = (Route.DLSYM, Route.DEFAULT, Route.NEXT)
_NO_SUCH_DEVICE = {"driver": 101, "runtime": 101, "nvml": 2}
_INVALID, _NOT_STARTED = {"driver": 1, "runtime": 1, "nvml": 2}, {"driver": 3, "nvml": 1}
_NO_MEMORY = 2
_ROUND, _MARKED = 256, (Need.PROBE, Need.REQUIRED)
# What a program calls before anything else.
_STARTS: dict[str, dict[str, dict[str, Scalar]]] = {
    "driver": {"cuInit": {}, SET_CONTEXT: {"ctx": "@CUcontext"}},
    "nvml": {"nvmlInit_v2": {}},
    "runtime": {"cudaSetDevice": {"device": 0}, "cudaFree": {"devPtr": 0}},
}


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


def _trials(plan: Plan, entries: Sequence[Entry]) -> Iterable[Trial]:
    if not isinstance(plan, Calls):
        return plan
    families = set(plan.families)
    chosen = [entry for entry in entries if entry.family in families]
    usual = (Trial(entry.name, variant) for entry in chosen for variant in _variants(entry))
    return for_any_hook(chosen) if plan.are_unusual else usual


def _played_by(kind: Literal["thread", "forked"], body: Sequence[Statement]) -> tuple[Statement, ...]:
    return Call("start", (Text(kind), Number(0))), Block(Actor(kind), tuple(body)), Call("quit", (Number(0),))


def _name_of(trial: Trial) -> str:
    return " ".join(map(str, filter(None, trial)))


class Writer:
    def __init__(self, driver: Driver, library: str, plan: Plan = ()) -> None:
        self.plan = plan
        self.asks_everything = not plan.are_unusual if isinstance(plan, Calls) else not plan
        self.driver, self.profile, self.library = driver, driver.profile, library
        self.lowered, self.programs = Exact(guards=True), list[Program]()
        self.resolvers: list[
            tuple[str, str, bool]
        ] = []  # with their names, and whether each is asked everything
        self.functions: dict[str, str] = {}
        self.objects = Objects(library, self.functions)
        self.ways: dict[str, list[str]] = {}  # for each entry point, the names that should hold it

    def _find(
        self,
        route: Route,
        symbol: str,
        source: str = "",
        version: int = 0,
        flags: int = 0,
        status: bool = True,
    ) -> str:
        name = self.objects.new_name("f")
        self.objects.body.append(Find(name, route, symbol, source, version, flags, status))
        return name

    def _end(self, title: str, after: Sequence[int] = ()) -> list[int]:
        """Makes a program of what has been written, and gives the slice that plays it."""
        self.programs.append(Program(title, tuple(self.objects.body), ""))
        self.objects.body.clear()
        return self.lowered.script.slice(self.lowered.add(self.programs[-1], after))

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
        exported = self.driver.exports(self.library)
        present = sorted(
            {*exported, *(name for symbol, name in catalogue().older.items() if symbol in exported)}
        )
        entries = sorted(map(catalogue().entry, present), key=lambda entry: entry.meaning.pretend)
        self.ways, opening = {name: [] for name in present}, self._opening()
        trials = list(_trials(self.plan, entries))
        wanted = {family_of(trial.entry) for trial in trials}
        families = {
            name: names for name, names in self._families().items() if name in wanted or not self.plan
        }
        index = {
            "library": self.library, "opening": opening, "survey": [] if self.plan else self._survey(),
            "lookups": {name: self._lookups(name, names) for name, names in families.items()},
        }  # fmt: skip
        self._functions()
        setup = self._setup()
        probes = ((name, self._probe(name, trial, setup)) for trial in trials if (name := _name_of(trial)))
        index["probes"] = {name: probe for name, probe in probes if probe}
        (folder / "script").write_bytes(encode(self.lowered.script, self.driver.names))
        (folder / "index.json").write_text(json.dumps(index))

    def _opening(self) -> list[int]:
        self.objects.body.append(Find(_LIBRARY, None, FILES[self.library]))
        for name in self.profile.resolvers if self.library == "driver" else ():
            found = self._find(Route.DLSYM, name, _LIBRARY)
            self.resolvers += [(name, found, True), (name, self._find(Route.LAZY, name), False)]
            for other in self.profile.resolvers:
                itself = self._find(Route.RESOLVER, "cuGetProcAddress", found, self.profile.queries[other][1])
                self.resolvers.append((other, itself, other == name))
        return self._end("")

    def _own_query(self, name: str, resolver: str) -> list[str]:
        if name not in self.profile.queries:
            return []
        asked, version, flags = self.profile.queries[name]
        return [self._find(Route.RESOLVER, asked, resolver, version, flags)]

    def _survey(self) -> list[int]:
        for name in self.ways:
            self._find(Route.DLSYM, name, _LIBRARY)
            for _, resolver, _ in self.resolvers:
                self._own_query(name, resolver)
        return self._end("survey")

    def _lookups(self, family: str, members: list[str]) -> list[int]:
        by_name = _BY_NAME if self.library != "runtime" else ()  # programs are linked to the runtime
        for name in members:
            routes = (*by_name, *_LINKED) if name in self.ways else by_name
            self.ways.get(name, []).extend([self._find(route, name, _LIBRARY) for route in routes])
        for name, resolver, thorough in self.resolvers:
            is_thorough = thorough and self.asks_everything
            for member in () if is_thorough else members:
                self.ways.get(member, []).extend(self._own_query(member, resolver))
            for query in queries_for(self.profile, family, members) if is_thorough else ():
                found = self._find(Route.RESOLVER, query.name, resolver, *query[1:])
                self.ways.get(self.profile.resolve(name, *query[:3]).entry, []).append(found)
        return self._end(family)

    def _functions(self) -> None:
        """Objects are made through the hook, by whichever way leads to it."""
        wanted = {
            *_STARTS[self.library],
            _BLOCKING_COPY,
            *(family.undo_with for family in meaning().families.values()),
            *(name for kind in meaning().kinds[self.library].values() for name in (*kind.make, kind.unmake)),
        }
        for name in sorted(wanted & self.ways.keys()):
            ways = [self._find(Route.DLSYM, name, _LIBRARY), self._find(Route.LAZY, name)]
            ways += (way for _, resolver, _ in self.resolvers for way in self._own_query(name, resolver))
            self.functions[name] = self.objects.new_name("f")
            self.objects.body.append(
                Call("prefer", (Name(self.functions[name]), Items(tuple(map(Name, ways)))))
            )
        self._end(SETUP)

    def _setup(self) -> int:
        for name, values in _STARTS[self.library].items():
            self.objects.call(
                MadeUpCall(catalogue().entry(name), False, self.objects.shared, values), Need.REQUIRED
            )
        return self._end(SETUP)[-1]

    def _before_init(self, name: str, entry: Entry) -> Probe | None:
        """In a child, so that one process serves for all. No object can have been made yet."""
        call = MadeUpCall(entry, False, lambda *_: "")
        if call.guessed:
            return None
        answer = Answer(Arm.IF_UNMODELLED, _NOT_STARTED[self.library])
        made = call.as_call(self._find(Route.LAZY, entry.name), Need.PROBE, answer)
        self.objects.body += _played_by("forked", [made])
        return Probe(self._end(name), entry.name, entry.family, Variant.BEFORE_INIT, [], [], [], False)

    def _repeat(self, times: int) -> None:
        """The player marks each call that has a need, so only a few keep theirs, as signs of progress."""
        each, *body = self.objects.body
        quiet = rewritten(body, lambda call: replace(call, need=None) if call.need in _MARKED else call)
        self.objects.body[:] = (each, Repeat(times // _ROUND + 1, (*body, Repeat(_ROUND - 1, quiet))))

    def _probe(self, name: str, trial: Trial, setup: int) -> Probe | None:
        objects, entry, variant = self.objects, catalogue().entry(trial.entry), trial.variant
        if variant == Variant.BEFORE_INIT:
            return self._before_init(name, entry)
        objects.body.append(Call("each", (Items(tuple(map(Name, self.ways[entry.name]))),)))
        objects.begin()
        call = objects.made_up(entry, variant, {trial.parameter: trial.value} if trial.parameter else {})
        # The stand-in refuses the 32-bit forms, as a real driver does, so those have no true answer here.
        is_narrow = catalogue().is_narrow(entry) and entry.capability != "context"
        is_pretended = entry.meaning.pretend or is_narrow
        answer = _answer(call, variant, is_pretended)
        made = {} if answer.mode in (Arm.ALWAYS, Arm.WITH_ITS_LIKE) else objects.keep_outputs(call)
        reads = (
            [MadeUpCall(catalogue().entry(_BLOCKING_COPY), False, objects.shared)]
            if variant == Variant.READ
            else []
        )
        start = len(objects.body)
        if variant == Variant.ELSEWHERE:
            objects.restore_context()
        objects.body.append(call.as_call(CHOSEN, Need.PROBE, answer, call.is_huge))
        if variant == Variant.ELSEWHERE:
            objects.body[start:] = _played_by("thread", objects.body[start:])
        for read in reads:
            objects.call(read, Need.OPTIONAL)
        if variant == Variant.ERROR and not (call.guessed or objects.guessed or is_pretended):
            # Once more, for a hook whose way out has left a lock held.
            objects.body.append(call.as_call(CHOSEN, Need.IF_FAILED, answer))
        if variant != Variant.ERROR:
            objects.undo(call)
        for kind, new in made.items():
            objects.unmake(kind, new, Need.OPTIONAL)
        for kind, left in objects.ended.items():
            objects.unmake(kind, left, Need.IF_FAILED)
        if entry.capability == "context":
            objects.restore_context()
        guessed = {*call.guessed, *(f"the arguments of {name}" for name in objects.guessed)}
        guessed |= {"what a 32-bit form does"} if is_narrow else set()
        if variant == Variant.REPEATED:
            self._repeat(int(trial.value))
        blocks = self._end(name, [] if variant == Variant.FIRST else [setup])
        return Probe(
            blocks, entry.name, entry.family, variant, sorted(guessed), sorted(objects.used),
            sorted(objects.guessed), is_pretended,
        )  # fmt: skip


def _answer(call: MadeUpCall, variant: Variant, is_pretended: bool) -> Answer:
    if variant == Variant.ERROR:
        # A free that is done in several calls cannot be taken back half way, so those are left to succeed.
        is_wide = call.entry.capability in VITAL - {"free"}
        return Answer(Arm.WITH_ITS_LIKE if is_wide else Arm.ALWAYS, INJECTED_ERROR)
    if variant == Variant.BUSY:
        return Answer(Arm.ALWAYS, NOT_READY)
    if variant == Variant.TOO_LARGE:
        return Answer(call.usual_arm, _NO_MEMORY)
    if variant in (Variant.NULL, Variant.NULL_INPUT) or (
        variant == Variant.VALUES and call.has_unknown_value
    ):
        return Answer(call.usual_arm, _INVALID[call.entry.library])
    may_not_fit = call.is_huge or (variant == Variant.SIZES and bool(call.entry.meaning.splits))
    mode = Arm.ALWAYS if is_pretended or may_not_fit else call.usual_arm
    return (
        Answer(mode, _NO_SUCH_DEVICE[call.entry.library])
        if call.has_absent_device
        else Answer(mode, 0, call.outputs)
    )
