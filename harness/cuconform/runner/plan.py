"""From cases to cells: a case on one toolkit, linkage, stream mode and driver."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cuconform.api.catalogue import catalogue
from cuconform.api.names import family_of, library_of
from cuconform.build.driver import Driver
from cuconform.build.programs import Variant
from cuconform.build.toolkits import COMPILER_TOOLKITS, RUNTIME_TOOLKITS
from cuconform.errors import CannotJudge
from cuconform.inputs.cases import Case, load_suites, version_key
from cuconform.inputs.manifest import VARIANT, Manifest
from cuconform.inputs.yamlfile import suggest
from cuconform.program.model import Program
from cuconform.results.model import Evidence
from cuconform.runner.selection import Selection, chosen_drivers, hook_on, main_profile
from cuconform.trace.recording import STANDIN, SUFFIX, read_origin

TOOLKITS = (*RUNTIME_TOOLKITS, *COMPILER_TOOLKITS)


@dataclass(frozen=True)
class Cell:
    """`column` is the argument of --driver. A runtime program has a `variant`; a probe has a `route`.
    `one_off` programs are played in place of the case's, and nothing that is made from them is kept."""

    case: Case
    driver: Driver
    column: str
    variant: Variant | None = None
    route: str = ""
    one_off: tuple[Program, ...] = ()

    @property
    def label(self) -> str:
        return f"{self.variant.toolkit}-{self.variant.label}" if self.variant else self.route

    @property
    def id(self) -> str:
        return f"{self.case.id}[{'-'.join(filter(None, (self.label, self.driver.name)))}]"

    @property
    def is_replayed(self) -> bool:
        return not self.driver.is_live and self.case.kind in ("runtime", "client", "recording")

    @property
    def live_toolkit(self) -> str:
        """The toolkit that must be there to build its program, if any."""
        return (
            self.variant.toolkit if self.variant and self.driver.is_live and not self.driver.refusal else ""
        )

    @property
    def evidence(self) -> Evidence:
        """A replay is of a GPU's recording. One that was made on the stand-in is the stand-in's evidence."""
        if self.driver.is_live:
            return "gpu"
        is_standins = self.case.kind == "recording" and read_origin(self.recording).device == STANDIN
        return "replay" if self.is_replayed and not is_standins else "standin"

    @property
    def recording(self) -> Path:
        if self.case.kind == "recording":
            return self.case.program
        return (
            self.case.suite_file.parent / "recordings" / self.case.id / f"{self.label or 'default'}{SUFFIX}"
        )

    @property
    def selection(self) -> list[str]:
        toolkit = ["--toolkit", self.variant.toolkit] if self.variant else []
        suite = self.case.suite if self.case.is_shipped else str(self.case.suite_file)
        managed = ["--managed"] if self.case.managed and self.driver.is_live else []
        return ["--driver", self.column, *toolkit, "--suite", suite, *managed, "-k", self.id]


def chosen_toolkits(names: list[str]) -> list[str]:
    """A major version stands for all of its toolkits in the matrix."""
    found = []
    for name in names or TOOLKITS:
        matching = [version for version in TOOLKITS if name in (version, version.partition(".")[0])]
        major, _, minor = name.partition(".")
        if not matching and not (major in ("10", "11", "12", "13") and minor.isdecimal()):
            raise CannotJudge(f"--toolkit: no toolkit {name!r}; the matrix has {', '.join(TOOLKITS)}")
        found += matching or [name]
    return list(dict.fromkeys(found))


def _variants(case: Case, toolkits: list[str]) -> Iterator[Variant]:
    for toolkit in toolkits:
        has_compiler = version_key(toolkit) >= (12,)
        if version_key(toolkit) >= version_key(case.since) and (has_compiler or case.program.suffix == ".c"):
            for static in (True, False) if has_compiler else (False,):
                yield from (Variant(toolkit, static, per_thread) for per_thread in (False, True))


def _cells(case: Case, column: str, driver: Driver, toolkits: list[str]) -> Iterator[Cell]:
    if case.kind == "runtime":
        yield from (Cell(case, driver, column, variant) for variant in _variants(case, toolkits))
    elif case.kind == "driver" and not (driver.is_live and case.is_for_standin):
        yield from (Cell(case, driver, column, route=route) for route in case.routes)
    elif case.kind == "calls" and (not driver.is_live or (case.gpu and not case.is_for_standin)):
        yield from (Cell(case, driver, column, route=route) for route in case.routes or ("",))
    elif case.kind == "client":
        if case.since.partition(".")[0] in ("0", *(toolkit.partition(".")[0] for toolkit in toolkits)):
            yield Cell(case, driver, column)
    elif not driver.is_live:  # made-up calls and recordings go to the stand-in only
        yield Cell(case, driver, column)


def _matching(cells: list[Cell], keyword: str) -> list[Cell]:
    from _pytest.mark.expression import Expression

    def is_chosen(name: str) -> bool:
        return expression.evaluate(lambda word, /, **_: word.lower() in name)

    try:
        expression = Expression.compile(keyword)
        return [cell for cell in cells if is_chosen(cell.id.lower())]
    except Exception as error:  # its class differs between releases of pytest
        raise CannotJudge(f"-k: {keyword!r} is not an expression: {error}") from error


def _has_entry(case: Case, entries: list[str]) -> bool:
    """--entry narrows a run to the sweeps of its entry points' libraries."""
    swept = {"driver", "nvml"} if case.program.name == "unusual" else {case.library}
    return not entries or (case.kind == "sweep" and not swept.isdisjoint(map(library_of, entries)))


def _lacking(case: Case, hook: Manifest, at_runtime_level: bool) -> str:
    """What the hook would need for this case to run."""
    needs = {
        "limit": (hook.memory_limit, "the quota suite needs `memory_limit` in a manifest"),
        "group": (
            hook.memory_scope == "group",
            "the sharing suite needs `memory_scope: group` in a manifest",
        ),
        "compute": (hook.compute_limit, "the compute suite needs `compute_limit` in a manifest"),
        "runtime-hook": (at_runtime_level, "it needs a hook that wraps the runtime"),
        "actions": (hook.actions, "it needs `actions` in a manifest"),
        "tenants": (
            any(each.is_tenant for each in hook.variants.values()),
            "it needs a variant with `tenant: true`",
        ),
    }
    has_it, need = needs.get(case.setting or case.generator, (True, ""))
    return "" if has_it else need


def plan(
    selection: Selection, hook: Manifest, at_runtime_level: bool, installed: Sequence[str] = ()
) -> list[Cell]:
    """Every chosen cell, of all shards, the slowest first. A GPU also runs the `installed` toolkits."""
    cases, toolkits = load_suites(selection.suites), chosen_toolkits(selection.toolkits)
    columns = chosen_drivers(selection, hook)
    families = {
        *catalogue().families,
        *(family_of(n) for _, d in columns for n in (*d.profile.entry_points, *d.nvml_names)),
    }
    for name in selection.entries:
        if family_of(name) not in families:
            raise CannotJudge(f"--entry: no entry point {name!r}; {suggest(name, sorted(families))[:200]}")
    cases = [case for case in cases if selection.cells or _has_entry(case, selection.entries)]
    left_out = [need for case in cases if (need := _lacking(case, hook, at_runtime_level))]
    profiles = [driver.name for _, driver in columns if not driver.is_live and VARIANT not in driver.name]
    others = set() if selection.cells else set(profiles) - {main_profile(profiles)}
    cells = [
        cell
        for column, driver in columns
        for case in cases
        if not (case.one_profile and driver.name in others)
        and not _lacking(case, hook_on(hook, driver), at_runtime_level)
        for cell in _cells(
            case,
            os.path.abspath(column) if os.sep in column else column,
            driver,
            [*toolkits, *installed] if driver.is_live else toolkits,
        )
    ]
    if selection.keyword:
        cells = _matching(cells, selection.keyword)
    if wanted_cells := set(selection.cells):
        cells = [cell for cell in cells if cell.id in wanted_cells]
    if not cells:
        hint = f" ({left_out[0]})" if left_out and selection.suites else ""
        raise CannotJudge(f"the selection matches no cell{hint}")
    cells.sort(
        key=lambda cell: (
            cell.case.setting != "compute",
            cell.case.kind != "sweep",
            cell.case.kind != "calls",
        )
    )
    return cells
