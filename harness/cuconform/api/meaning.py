"""What headers do not say about the API, as `shim/meaning/` holds it. The README there describes each key."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from cuconform.cache.entries import kept_value
from cuconform.files import SHIM

MEANING_FILES = tuple(SHIM / f"meaning/{library}.yaml" for library in ("driver", "runtime", "nvml"))

CAPABILITIES = (
    "resolve", "host-memory", "allocate", "free", "launch", "copy", "fill", "load", "module", "synchronize",
    "memory-info", "graphics", "graph", "memory", "texture", "stream", "event", "context", "device", "other", "nvml",
)  # fmt: skip
NOT_READY = 600  # what a poll gives while the work is unfinished, in the driver and in the runtime
# A bypass of an inferred claim is an error in these capabilities and a warning in the rest.
VITAL = frozenset({"resolve", "allocate", "free", "launch", "copy"})

Scalar = int | float | str | None
Values = Mapping[str, Scalar | list[Scalar]]


class Effect(StrEnum):
    QUERY = "query"
    POLL = "poll"
    WAIT = "wait"
    SET = "set"
    CREATE = "create"
    DESTROY = "destroy"
    WORK = "work"
    ACT = "act"
    UNKNOWN = "unknown"  # a function that is newer than the table

    @property
    def only_reads(self) -> bool:
        return self in (Effect.QUERY, Effect.POLL)

    @property
    def counts(self) -> bool:
        """Whether making the call twice differs from making it once."""
        return self in (Effect.CREATE, Effect.DESTROY, Effect.WORK, Effect.ACT)


class Role(StrEnum):
    IN = "in"
    OUT = "out"
    INOUT = "inout"
    LATER = "later"
    TEXT = "text"
    STRING = "string"
    LENT = "lent"
    IMAGE = "image"
    ARGUMENTS = "arguments"
    EXTRA = "extra"
    ADDRESS = "address"
    OPAQUE = "opaque"


WRITTEN = frozenset({Role.OUT, Role.INOUT, Role.LATER, Role.STRING, Role.LENT})
TYPED = WRITTEN | {Role.IN}  # what lies behind these is elements of the pointer's type


class Pointer(NamedTuple):
    """There are `count` elements, plus the number in `count_from`, or as many as `value_sizes` has for `sized_by`.

    For a kernel's arguments, `count_from` names the kernel."""

    role: Role
    count: int = 1  # type: ignore[assignment]
    count_from: str = ""
    sized_by: str = ""

    @property
    def is_followed(self) -> bool:
        return self.role not in (Role.ADDRESS, Role.OPAQUE)


@cache
def parse_pointer(text: str) -> Pointer:
    match = re.fullmatch(r"(\w+)(?:\[(?:(\d+)|by (\w+)|([\w.]+)(-1)?)\])?", text)
    if match is None:
        raise ValueError(f"{text!r} is not a role and a length")
    role, fixed, sized_by, count_from, less = match.groups("")
    count = int(less or 0) if count_from else int(fixed or 1)
    return Pointer(Role(role), count, count_from, sized_by)


@dataclass(frozen=True, slots=True)
class Family:
    capability: str = "other"
    effect: Effect = Effect.UNKNOWN
    pointers: Mapping[str, str] = field(default_factory=dict)
    values: Values = field(default_factory=dict)
    also: tuple[str, ...] = ()
    creates: Mapping[str, str] = field(default_factory=dict)
    destroys: Mapping[str, str] = field(default_factory=dict)
    undone_by: tuple[str, ...] = ()
    undo_with: str = ""
    read_by: tuple[str, ...] = ()
    lapses: bool | Mapping[str, list[int]] = False
    size: Mapping[str, list[str]] = field(default_factory=dict)
    size_if: Mapping[str, int] = field(default_factory=dict)
    needed: tuple[str, ...] = ()
    commits: bool = False
    releases: bool = False
    keeps: bool = False
    estimated: bool = False
    limited: tuple[str, ...] = ()
    shows: Mapping[str, str] = field(default_factory=dict)
    counters: Mapping[str, list[int]] = field(default_factory=dict)
    context: str = ""
    undo: str = ""
    captures: bool = False
    part_of: Mapping[str, str] = field(default_factory=dict)
    varies: tuple[str, ...] = ()
    splits: Mapping[str, Mapping[str, int | str] | str] = field(default_factory=dict)
    managed: bool = False
    external: bool = False
    pins: tuple[str, ...] = ()
    any_pointer: bool = False
    null_crashes: bool = False
    private: bool = False
    gives_version: bool = False
    no_context: bool = False
    pretend: bool = False
    scripted: bool = False
    unswept: str = ""


class Union(NamedTuple):
    tag: str
    members: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Struct:
    values: Values = field(default_factory=dict)
    pointers: Mapping[str, str] = field(default_factory=dict)
    unions: Mapping[str, Union] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Kind:
    make: tuple[str, ...] = ()
    gives: str = ""
    values: Values = field(default_factory=dict)
    unmake: str = ""
    after: tuple[str, ...] = ()
    copies: int = 1
    smaller: str = ""
    bytes: int = 0


class Allocator(NamedTuple):
    """One path to device memory, as `.calls` text."""

    take: str
    free: str
    has_address: bool = True
    in_graph: bool = False


class Changes(NamedTuple):
    """Arguments that a hook may change on purpose, by the last name of their paths, and the types of kernels."""

    policy: set[str]
    may_grow: set[str]
    kernels: set[str]


@dataclass(frozen=True)
class Meaning:
    """`kinds` are by library, since each makes its own objects. `unrecorded` has a reason by family or capability."""

    families: dict[str, Family] = field(default_factory=dict)
    structs: dict[str, Struct] = field(default_factory=dict)
    kinds: dict[str, dict[str, Kind]] = field(default_factory=dict)
    value_sizes: dict[str, Mapping[str, int]] = field(default_factory=dict)
    unrecorded: dict[str, str] = field(default_factory=dict)
    changes: Changes = field(default_factory=lambda: Changes(set(), set(), set()))
    allocators: dict[str, Allocator] = field(default_factory=dict)
    owners: list[str] = field(default_factory=list)
    of_a_context: list[str] = field(default_factory=list)


def is_among(path: str, paths: tuple[str, ...]) -> bool:
    """Whether it is one of them, or a part of one."""
    return any(f"{path}.".replace("[", ".").startswith(f"{other}.") for other in paths)


def _frozen(raw: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in raw.items()}


@cache
def meaning() -> Meaning:
    return kept_value("meaning", (Path(__file__), *MEANING_FILES), _read)


def _read() -> Meaning:
    known = Meaning()
    for path in MEANING_FILES:
        raw = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        for capability, families in raw["families"].items():
            for name, item in families.items():
                known.families[name] = Family(capability, Effect(item.pop("effect")), **_frozen(item))
        for name, item in raw.get("structs", {}).items():
            unions = {path: Union(**union) for path, union in item.pop("unions", {}).items()}
            known.structs[name] = Struct(**item, unions=unions)
        known.kinds[path.stem] = {name: Kind(**_frozen(item)) for name, item in raw.get("kinds", {}).items()}
        known.unrecorded.update(
            (name, why) for why, names in raw.get("unrecorded", {}).items() for name in names
        )
        for key, names in raw.get("changes", {}).items():
            getattr(known.changes, key).update(names)
        known.value_sizes.update(raw.get("value_sizes", {}))
        known.allocators.update((name, Allocator(**item)) for name, item in raw.get("allocators", {}).items())
        known.owners.extend(raw.get("owners", ()))
        known.of_a_context.extend(raw.get("of_a_context", ()))
    return known
