"""Suites: YAML files of cases."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from cuconform import situation
from cuconform.api.catalogue import catalogue
from cuconform.cache.entries import kept_value
from cuconform.errors import CannotJudge
from cuconform.files import KERNELS, SUITES, cached_while_unchanged
from cuconform.inputs.migration import migrated
from cuconform.inputs.yamlfile import Document, Place, read_yaml, suggest
from cuconform.situation import DIMENSIONS, Clock

Kind = Literal["runtime", "driver", "client", "recording", "sweep", "calls"]
SWEEPS = ["lookups", "calls", "runtime", "nvml", "unusual"]
MOST_SEEDS = 1000
_YAML = (".yaml", ".yml")
_OF_PROBES = ("compute", "own-calls", "surroundings")
OF_SETTINGS = ("actions", "tenants")  # the generators that go by the manifest
STEERED = ("situations", "schedules", "tour", *OF_SETTINGS)  # the generators that go by what the hook does


def version_key(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split("."))


class Expectation(NamedTuple):
    entry: str
    per_thread: str = ""
    since: str = "0.0"
    before: str = "999.0"


@dataclass(frozen=True)
class Case:
    """`program` is a source file or a recording; for a sweep, only its name counts."""

    id: str
    suite: str
    suite_file: Path
    requirement: str
    kind: Kind
    program: Path
    fix: str = ""
    libraries: tuple[Path, ...] = ()
    since: str = "0.0"
    routes: tuple[str, ...] = ()
    blames: tuple[str, ...] = ()
    severity: Literal["error", "warning"] = "error"
    setting: str = ""
    fresh: bool = False
    exclusive: bool = False
    managed: bool = False
    steps: dict[str, tuple[Expectation, ...]] = field(default_factory=dict)
    harm: Literal["escape", "crash", "data", "code", "formality"] = "data"
    fills: bool = False
    one_profile: bool = False
    options: Mapping[str, str] = field(default_factory=dict)
    card_order: tuple[int, ...] = (0,)
    visible: tuple[int, ...] = ()
    seeds: range = range(0)
    generator: str = "sequences"
    gpu: bool = False
    over_limit: bool = False
    finding: str = ""
    title: str = ""
    real_clock: bool = False
    starts: Mapping[str, Clock] = field(default_factory=dict)  # by step

    def clock_for(self, steps: Sequence[str]) -> Clock | None:
        """A process has the clock of its first step. None is the real one."""
        return None if self.real_clock else self.starts.get(steps[0] if steps else "", Clock())

    @property
    def has_card_alone(self) -> bool:
        """A user's list may measure the room."""
        return self.exclusive or (self.kind == "calls" and self.suite_file.parent != SUITES)

    @property
    def is_shipped(self) -> bool:
        return self.suite_file.parent == SUITES

    @property
    def real_program(self) -> str:
        """The short name of a program that people run, as opposed to a probe."""
        return self.id.rpartition(".")[2] if self.kind in ("client", "recording") else ""

    @property
    def requires(self) -> list[str]:
        """A client's line "# requires: name==version command ..." names what must be installed to run it live."""
        text = self.program.read_text() if self.kind == "client" else ""
        return " ".join(re.findall(r"^# requires: (.*)$", text, re.MULTILINE)).split()

    @property
    def is_for_standin(self) -> bool:
        """A hook in trouble may pass anything on, and a real machine has the cards that it has."""
        return (
            self.setting in ("own-calls", "surroundings")
            or self.generator in STEERED
            or bool(self.visible)
            or self.card_order[0] != 0
        )

    @property
    def library(self) -> str:
        """The one that a sweep is about."""
        return self.program.name if self.program.name in ("runtime", "nvml") else "driver"

    def expected(self, toolkit: str, per_thread: bool) -> dict[str, tuple[str, ...]]:
        """For each step, the entry points that it reaches with this toolkit and stream mode."""
        version = version_key(toolkit or "99.0")
        return {
            step: tuple(
                (per_thread and item.per_thread) or item.entry
                for item in items
                if version_key(item.since) <= version < version_key(item.before)
            )
            for step, items in self.steps.items()
        }


def suite_names() -> list[str]:
    return sorted(path.stem for path in SUITES.glob("*.yaml"))


def load_suites(chosen: Sequence[str] = ()) -> list[Case]:
    """The cases of shipped suites, by name, and of the user's own, by path. With none, every shipped one.

    Any other file is a recording, and so a suite of one case."""
    paths = []
    for name in chosen or suite_names():
        if name not in suite_names() and not is_users_suite(name):
            raise CannotJudge(f"--suite: no suite named {name!r}; {suggest(name, suite_names())}")
        paths.append(SUITES / f"{name}.yaml" if name in suite_names() else Path(name).absolute())
    cases: dict[str, Case] = {}
    for path in dict.fromkeys(paths):
        is_yaml = path.suffix.lower() in _YAML
        for case in _shipped().get(path) or (_load(path) if is_yaml else [_of_recording(path)]):
            if (other := cases.setdefault(case.id, case)) is not case:
                raise CannotJudge(f"{path}: the case {case.id} is also in {other.suite_file}")
    return list(cases.values())


@cache
def _shipped() -> dict[Path, list[Case]]:
    paths = sorted(SUITES.glob("*.yaml"))
    sources: tuple[str | Path, ...] = (
        str(SUITES),
        *paths,
        *sorted(Path(__file__).parent.glob("*.py")),
        Path(situation.__file__),
    )
    return kept_value("suites", sources, lambda: {path: _load(path) for path in paths})


def is_users_suite(name: str) -> bool:
    return name.lower().endswith(_YAML) or (name not in suite_names() and os.path.isfile(name))


def _of_recording(path: Path) -> Case:
    name = re.sub(r"[^\w-]+", "-", path.stem, flags=re.ASCII)
    return Case(
        id=f"recording.{name}", suite="recording", suite_file=path, kind="recording", program=path,
        requirement="The hook sees the recorded calls that it claims, and leaves them as they were.",
    )  # fmt: skip


@cached_while_unchanged
def _load(path: Path) -> list[Case]:
    document = read_yaml(path, "cases", shipped=path.parent == SUITES)
    cases: dict[str, Case] = {}
    for index, written in enumerate(document.data["cases"]):
        is_own = os.path.isfile(path.parent / written.get("program", ""))
        for raw in [written] if is_own else migrated(written):
            if raw["id"] in cases:
                document.fail(("cases", index, "id"), f"{raw['id']} is used twice")
            cases[raw["id"]] = _case(document, ("cases", index), raw)
    return list(cases.values())


def _source(document: Document, place: Place, name: str) -> Path:
    found = [folder / name for folder in (document.path.parent, KERNELS) if os.path.isfile(folder / name)]
    if not found:
        document.fail(place, f"no file {name!r} beside the suite or among the shipped programs")
    return found[0]


def _expectation(document: Document, place: Place, raw: str | dict[str, str]) -> Expectation:
    raw = {"entry": raw} if isinstance(raw, str) else raw
    if both := re.fullmatch(r"(\w+)\((_pt\w+)\)", raw["entry"]):
        raw = {**raw, "entry": both[1], "per_thread": both[1] + both[2]}
    for key in ("entry", "per_thread"):
        if key in raw and raw[key] not in catalogue().entries:
            advice = suggest(raw[key], list(catalogue().entries))
            document.fail(
                (*place, key), f"no entry point {raw[key]!r}{'; ' + advice if len(advice) < 99 else ''}"
            )
    return Expectation(
        raw["entry"], raw.get("per_thread", ""), raw.get("from", "0.0"), raw.get("before", "999.0")
    )


def _case(document: Document, place: Place, raw: dict[str, Any]) -> Case:
    kind, name = raw["kind"], raw.get("program", "")
    if kind == "sweep" and name not in SWEEPS:
        document.fail((*place, "program"), f"no sweep {name!r}; {suggest(name, SWEEPS)}")
    if kind in ("runtime", "driver", "client") and not raw.get("steps"):
        document.fail(place, f"{raw['id']} has no steps, so it would check nothing")
    seeds = range(raw["seeds"][0], raw["seeds"][1] + 1) if "seeds" in raw else range(0)
    if "seeds" in raw and (kind != "calls" or name or not 0 < len(seeds) <= MOST_SEEDS):
        document.fail(
            (*place, "seeds"),
            f"a case of the kind `calls` with no program can have 1 to {MOST_SEEDS} seeds: [first, last]",
        )
    generator = raw.get("generator", "sequences")
    is_generated = generator in STEERED or (generator == "limits" and "moves" in raw.get("options", ()))
    order, visible = (tuple(raw.get("devices", {}).get(key, ())) for key in ("order", "visible"))
    order = order or (0,)
    if sorted(order) != list(range(len(order))) or not set(visible) <= set(order):
        document.fail(
            (*place, "devices"), "`order` must name each card from 0 on once, and `visible` only those"
        )
    for key in {"clock", "starts"} & raw.keys() if kind != "driver" else ():
        document.fail((*place, key), "only a case of the kind `driver` can choose its clock")
    for step in raw.get("starts", {}).keys() - raw.get("steps", {}).keys():
        document.fail((*place, "starts", step), "the case has no such step")
    if (generator == "tour") != (raw.get("setting") in ("system", "own-calls") and kind == "calls"):
        document.fail(
            place, "the generator `tour` goes with the kind `calls`, and the setting `system` or `own-calls`"
        )
    if raw.get("setting") in _OF_PROBES and kind != "driver" and generator != "tour":
        document.fail((*place, "setting"), "only a case of the kind `driver` can have this setting")
    return Case(
        id=raw["id"],
        suite=document.path.stem,
        suite_file=document.path,
        requirement=raw["requirement"].strip(),
        fix=raw.get("fix", "").strip(),
        kind=kind,
        program=Path(name)
        if kind == "sweep" or seeds or is_generated
        else _source(document, (*place, "program"), name),
        libraries=tuple(_source(document, (*place, "libraries"), item) for item in raw.get("libraries", ())),
        since=raw.get("from", "0.0"),
        routes=tuple(raw.get("routes", () if kind == "calls" else ("linked", "resolver"))),
        blames=tuple(raw.get("blames", ())),
        severity=raw.get("severity", "error"),
        setting=raw.get("setting", ""),
        fresh=raw.get("fresh", False),
        exclusive=raw.get("exclusive", False),
        managed=raw.get("managed", False),
        harm=raw.get("harm", "data"),
        fills=raw.get("fills", False),
        one_profile=raw.get("one_profile", False),
        options=raw.get("options", {}),
        card_order=order,
        visible=visible,
        seeds=seeds,
        generator=generator,
        gpu=raw.get("gpu", False),
        over_limit=raw.get("over_limit", False),
        finding=raw.get("finding", ""),
        title=raw.get("title", "").strip(),
        real_clock=raw.get("clock") == "real",
        starts={step: DIMENSIONS["clock"][start].clock for step, start in raw.get("starts", {}).items()},
        steps={
            step: tuple(
                _expectation(document, (*place, "steps", step, n), item) for n, item in enumerate(items)
            )
            for step, items in raw.get("steps", {}).items()
        },
    )
