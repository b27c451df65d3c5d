"""Every entry point's family, version and signature from `shim/catalogue.json`, joined with its meaning."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple

from cuconform.api.meaning import Effect, Family, Pointer, meaning, parse_pointer
from cuconform.api.names import family_of, is_per_thread, library_of, plain_form
from cuconform.files import SHIM

CATALOGUE_FILE = SHIM / "catalogue.json"
FORMAT = 1

Kind = Literal[
    "void", "int", "size", "float", "enum", "device", "devptr", "handle", "function", "pointer", "array",
    "struct", "union",
]  # fmt: skip

_UNCLASSIFIED = Family()


class Field(NamedTuple):
    name: str
    offset: int
    type: str


class Type(NamedTuple):
    """A C type. `to` is what a pointer points to, an array holds, or an alias stands for."""

    kind: Kind
    size: int
    align: int = 1
    to: str = ""
    alias: bool = False
    fields: tuple[Field, ...] = ()
    values: tuple[tuple[str, int], ...] = ()


class Param(NamedTuple):
    name: str
    type: str


@dataclass(frozen=True)
class Entry:
    """One exported function. `params` is None where no header describes it.

    The runtime of CUDA 13 changed some signatures and kept their names. The earlier one is filed under the name with
    `_v1`, and its `symbol` is the name that it is exported by."""

    name: str
    family: str
    since: int = 0
    returns: str = "int"
    params: tuple[Param, ...] | None = None
    symbol: str = ""

    @cached_property
    def meaning(self) -> Family:
        return meaning().families.get(self.family, _UNCLASSIFIED)

    @cached_property
    def capability(self) -> str:
        return "nvml" if self.library == "nvml" else self.meaning.capability

    @cached_property
    def effect(self) -> Effect:
        return self.meaning.effect

    def pointer(self, param: str) -> Pointer | None:
        texts = self.meaning.pointers
        text = texts.get(f"{plain_form(self.name)}/{param}") or texts.get(param)
        return parse_pointer(text) if text else None

    @cached_property
    def library(self) -> str:
        return library_of(self.name)

    @cached_property
    def per_thread(self) -> bool:
        return is_per_thread(self.name)

    @cached_property
    def takes_stream(self) -> bool:
        return any(param.type == "CUstream" for param in self.params or ())

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return _named, (self.name,)

    def prototype(self) -> str:
        if self.params is None:
            return f"{self.name}(/* not described by any header */)"
        params = ", ".join(declare(p.type, p.name) for p in self.params)
        return f"{declare(self.returns, self.name)}({params or 'void'})"


def declare(type_name: str, name: str) -> str:
    """A C declaration of `name`."""
    base, bracket, dimensions = type_name.partition("[")
    return f"{base}{'' if base.endswith('*') else ' '}{name}{bracket}{dimensions}"


@dataclass
class Catalogue:
    entries: dict[str, Entry]
    types: dict[str, Type]
    families: dict[str, list[Entry]] = field(init=False)
    older: dict[str, str] = field(init=False)  # by symbol, the name of the entry with its earlier signature

    def __post_init__(self) -> None:
        families: dict[str, list[Entry]] = defaultdict(list)
        for entry in sorted(self.entries.values(), key=lambda e: (e.per_thread, e.since, e.name)):
            families[entry.family] += [entry] * (not entry.symbol)
        self.families = dict(families)
        self.older = {entry.symbol: entry.name for entry in self.entries.values() if entry.symbol}

    def entry(self, name: str) -> Entry:
        """The entry point of this name; one that is newer than the catalogue has no signature."""
        return self.entries.get(name) or Entry(name, family_of(name))

    def type(self, name: str) -> Type:
        """The type behind any aliases."""
        return self.types[self.canonical(name)]

    def canonical(self, name: str) -> str:
        name = name.removeprefix("const ") if name not in self.types else name
        while self.types[name].alias:
            name = self.types[name].to
        return name

    def is_narrow(self, entry: Entry) -> bool:
        """Whether this is a 32-bit form that CUDA 3.2 replaced."""
        members = self.families.get(entry.family, ())
        return entry.since < 3020 and any(other.since == 3020 for other in members)

    def constant(self, enum: str, value: int) -> str:
        """The name of an enumerator, or an empty text."""
        return next((name for name, number in self.type(enum).values if number == value), "")


def _type(raw: dict[str, Any]) -> Type:
    fields = tuple(Field(*item) for item in raw.get("fields", ()))
    return Type(**{**raw, "fields": fields, "values": tuple(raw.get("values", {}).items())})


def _entry(name: str, raw: dict[str, Any]) -> Entry:
    params = tuple(Param(*item) for item in raw["params"]) if "params" in raw else None
    return Entry(name, raw["family"], raw["since"], raw.get("returns", "int"), params, raw.get("symbol", ""))


@cache
def catalogue() -> Catalogue:
    raw = json.loads(CATALOGUE_FILE.read_bytes())
    return Catalogue(
        {name: _entry(name, item) for name, item in raw["entries"].items()},
        {name: _type(item) for name, item in raw["types"].items()},
    )


def _named(name: str) -> Entry:
    return catalogue().entry(name)


def changes_the_card(entry: Entry) -> bool:
    """Whether the call may set something that outlasts its process."""
    harmless = ("nvmlInit", "nvmlInitWithFlags", "nvmlShutdown", "nvmlEventSetCreate", "nvmlEventSetFree")
    return entry.library == "nvml" and not (entry.effect.only_reads or entry.family in harmless)
