"""The sweep of one library: every name by every route, and made-up calls to the entry points that a hook wraps."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cuconform import program, scripts
from cuconform.api.names import family_of, library_of
from cuconform.build.driver import Driver
from cuconform.cache.entries import cached, digest

SETUP = "setup"


class Variant(StrEnum):
    SMALL = "small"  # valid and ordinary
    WIDE = "wide"  # sizes past 4 GiB, other flags, a real stream
    OTHER_FLAGS = "other-flags"  # wide, but of a size that no limit refuses
    ERROR = "error"  # small, but it fails below
    BUSY = "busy"  # small, but the work that it asks about is not finished
    READ = "read"  # small, and then a blocking copy, which must not get there first
    FIRST = "first"  # small, as a process's first call: the runtime needs no starting
    NULL = "null-output"  # small, with null for one output
    NULL_INPUT = "null-input"  # small, with null for the struct that describes it
    BEFORE_INIT = "before-init"  # small, as the first call of a program that is linked to it
    SIZES = "sizes"  # small, but of a size that the hook compares with
    VALUES = "values"  # small, with each value of an enumeration, and with one that it lacks, or a device that is not there
    TOO_LARGE = "too-large"  # more memory than the card has
    ELSEWHERE = "other-thread"  # small, but not by the thread that made its objects
    REPEATED = "repeated"  # small, and more often than a number that the hook compares with


class Trial(NamedTuple):
    """An unusual call. The `parameter` is to have the `value`; with no parameter, it is made so many times."""

    entry: str
    variant: Variant
    parameter: str = ""
    value: int | str = 0


class Calls(NamedTuple):
    """The usual calls of these families, or the unusual ones that any hook gets."""

    families: tuple[str, ...]
    are_unusual: bool = False


def calls_of(names: Iterable[str], library: str, are_unusual: bool = False) -> Calls:
    """For those of these entry points or families that are in the library."""
    families = {family_of(name) for name in names if library_of(name) == library}
    return Calls(tuple(sorted(families)), are_unusual)


Plan = Calls | tuple[Trial, ...]  # a sweep with none has every lookup, and no calls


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


def sweep_for(driver: Driver, library: str = "driver", plan: Plan = ()) -> Sweep:
    def write(folder: Path) -> None:
        from cuconform.program.sweep.writer import Writer  # slow to import

        Writer(driver, library, plan).save(folder)

    return _load(cached(f"sweep-{library}", digest(driver.folder.name, generator_key(), repr(plan)), write))


@cache
def generator_key() -> str:
    """Of the code that makes and lowers programs."""
    folders = (Path(package.__file__ or "").parent for package in (program, scripts))
    return digest(*sorted(path for folder in folders for path in folder.rglob("*.py")))


@cache
def _load(folder: Path) -> Sweep:
    raw = json.loads((folder / "index.json").read_text())
    probes = {name: Probe(*fields) for name, fields in raw["probes"].items()}
    return Sweep(script=folder / "script", **{**raw, "probes": probes})
