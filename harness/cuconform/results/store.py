"""A run's folder: `run.json` first, then a line of `cells.jsonl` for each cell, and `results.json` last."""

import gc
import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cuconform.cache.entries import digest
from cuconform.errors import CannotJudge
from cuconform.files import write_atomically
from cuconform.results.coverage import totals_of
from cuconform.results.model import (
    CellResult,
    Check,
    Finding,
    Measure,
    Results,
    Run,
    Verdict,
)
from cuconform.results.packing import from_json, pack, rows_of, take_checks, to_json, unpack
from cuconform.results.records import Malformed, read, unexpected

RUN_FORMAT, RESULTS_FORMAT = 1, 2
RUNS = Path("cuconform-runs")
RUN_FILE, CELLS_FILE, RESULTS_FILE = "run.json", "cells.jsonl", "results.json"
MOST_BYTES = 256 << 20


def dump_cell(cell: CellResult) -> str:
    return to_json({**vars(cell), **rows_of(cell.checks)})


def parse_cell(raw: dict[str, Any]) -> CellResult:
    fields = {**read(dict, raw)}
    checks = take_checks(fields)
    cell = read(CellResult, fields)
    cell.checks = checks
    return cell


def _parse_run(raw: object, *place: str) -> Run:
    run = read(Run, raw, *place)
    if run.shard and not (len(run.shard) == 2 and 1 <= run.shard[0] <= run.shard[1]):
        raise Malformed("expected [I, N] with I from 1 to N", *place, "shard")
    return run


def _listed_cells(raw: object) -> Iterator[CellResult]:
    """Format 1 has each in full."""
    for index, item in enumerate(read(list, raw, "cells")):
        try:
            yield parse_cell(item)
        except Malformed as error:
            raise error.within("cells", index) from None


def _cells_in(raw: dict[str, Any]) -> list[CellResult]:
    if raw["format"] == 1:
        cells = list(_listed_cells(raw["cells"]))
    else:
        try:
            cells = unpack(read(str, raw["packed_cells"]))
        except Malformed as error:
            raise error.within("packed_cells") from None
    firsts: dict[tuple[str, str], CellResult] = {}
    for index, cell in enumerate(cells):
        if firsts.setdefault(cell.key, cell) is not cell:
            raise Malformed(f"{cell.id} is given twice", "cells", index)
    return cells


def _check_findings(results: Results) -> None:
    """Readers follow a finding to its checks, and take the exit status from the findings alone."""
    keys = {cell.key for cell in results.cells}
    for index, finding in enumerate(results.findings):
        if not finding.severity:
            raise unexpected("'error' or 'warning'", finding.severity, "findings", index, "severity")
        if not finding.examples or any(example[:2] not in keys for example in finding.examples):
            raise Malformed("expected checks in cells of this run", "findings", index, "examples")
        try:
            shlex.split(finding.reproduce)
        except ValueError:
            raise unexpected("a command", finding.reproduce, "findings", index, "reproduce") from None
    reported = {(finding.kind, finding.severity) for finding in results.findings}
    reported |= {(kind, "warning") for kind, _ in reported}  # an error takes in the warnings of its cause
    for cell in results.cells:
        for check in cell.checks:
            if (
                check.detail
                and check.detail.severity
                and (check.verdict, check.detail.severity) not in reported
            ):
                raise Malformed(f"none stands for the {check.verdict} check in {cell.id}", "findings")


@contextmanager
def _reading(path: Path) -> Iterator[bytes]:
    """Gives a file's bytes, and turns whatever goes wrong in making sense of them into a message."""
    was_collecting = gc.isenabled()
    gc.disable()  # many small objects and no garbage: collecting meanwhile would double the time
    try:
        if path.stat().st_size > MOST_BYTES:
            raise CannotJudge(f"{path}: larger than the limit of {MOST_BYTES >> 20} MiB")
        if not path.is_file():
            raise CannotJudge(f"{path}: not a regular file")
        yield path.read_bytes()
    except OSError as error:
        raise CannotJudge(f"{path}: {error.strerror}") from error
    except json.JSONDecodeError as error:
        raise CannotJudge(f"{path}:{error.lineno}:{error.colno}: not valid JSON: {error.msg}") from error
    except (ValueError, RecursionError) as error:
        raise CannotJudge(f"{path}: not valid JSON: {error}") from error
    except Malformed as error:
        raise CannotJudge(f"{path}: not cuconform results: {error}") from error
    finally:
        if was_collecting:
            gc.enable()


def _versioned(path: Path, data: bytes, newest: int) -> dict[str, Any]:
    raw: dict[str, Any] = read(dict, from_json(data))
    if "format" not in raw:
        raise Malformed("'format' is missing")
    if not 1 <= (found := read(int, raw["format"], "format")) <= newest:
        age = "newer" if found > newest else "older"
        raise CannotJudge(f"{path}: format {found} is {age} than this release of cuconform reads")
    return raw


def make_runs_folder() -> Path:
    RUNS.mkdir(exist_ok=True)
    (RUNS / ".gitignore").write_text("*\n")
    return RUNS


def is_run(folder: Path) -> bool:
    try:
        return bool(load_run(folder))
    except CannotJudge:
        return False


def _by_age() -> list[Path]:
    """The runs of this working folder, the latest first."""
    runs = sorted(RUNS.glob(f"*/{RUN_FILE}"), key=lambda path: -path.stat().st_mtime_ns)
    return [path.parent.resolve() if path.parent.is_symlink() else path.parent for path in runs]


def latest_run() -> Path:
    if not (runs := _by_age()):
        raise CannotJudge(f"no run in {RUNS}/: start one with `cuconform run`, or name its folder")
    return runs[0]


def earlier_runs() -> Iterator[tuple[Path, Run]]:
    """The latest first."""
    return ((folder, load_run(folder)) for folder in _by_age() if is_run(folder))


def remember_as_latest(folder: Path) -> None:
    """Link a run that was written elsewhere, so that commands which are given no folder find it."""
    if RUNS.resolve() in folder.resolve().parents:
        return
    try:
        for link in make_runs_folder().glob("elsewhere*"):
            if link.is_symlink() and (not link.exists() or link.resolve() == folder.resolve()):
                link.unlink(missing_ok=True)
        (RUNS / f"elsewhere-{digest(str(folder.resolve()))}").symlink_to(folder.resolve())
    except OSError:
        return  # the current folder need not be writable


def save_run(folder: Path, run: Run) -> None:
    write_atomically(folder / RUN_FILE, json.dumps({"format": RUN_FORMAT, **asdict(run)}, indent=1))


def load_run(folder: Path) -> Run:
    with _reading(folder / RUN_FILE) as data:
        raw = _versioned(folder / RUN_FILE, data, RUN_FORMAT)
        return _parse_run({key: value for key, value in raw.items() if key != "format"})


def append_cell(folder: Path, line: str) -> None:
    try:
        with (folder / CELLS_FILE).open("a") as file:
            file.write(f"\n{line}")  # so that a line cut short by a kill does not spoil the next
    except OSError as error:
        raise CannotJudge(f"{folder / CELLS_FILE}: cannot write: {error.strerror}") from error


class Journal:
    """The cells that have been written whole so far."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._kept: dict[tuple[str, str], CellResult] = {}
        self._checks: dict[Check, Check] = {}  # equal ones are one object
        if (folder / CELLS_FILE).exists():
            with _reading(folder / CELLS_FILE) as data:
                for number, line in enumerate(data.splitlines(), 1):
                    try:
                        self._keep(line.decode())
                    except json.JSONDecodeError:
                        continue  # cut short, so it counts as not yet run
                    except Malformed as error:
                        raise CannotJudge(
                            f"{folder / CELLS_FILE}:{number}: not a cell's result: {error}"
                        ) from error

    def _keep(self, line: str) -> None:
        cell = parse_cell(json.loads(line))
        cell.checks = list(map(self._checks.setdefault, cell.checks, cell.checks))
        self._kept[cell.key] = cell

    def infer(self, cell: CellResult) -> None:
        """It is not written down until the end, since a run that is resumed infers it again."""
        self._kept[cell.key] = cell

    def add(self, line: str) -> None:
        append_cell(self.folder, line)
        self._keep(line)

    @property
    def cells(self) -> list[CellResult]:
        """In a fixed order."""
        return [self._kept[key] for key in sorted(self._kept)]


def load_cells(folder: Path) -> list[CellResult]:
    return Journal(folder).cells


def save_results(folder: Path, results: Results) -> None:
    counts = results.verdicts
    summary = {
        "checks": counts.total(),
        "verdicts": {v.value: counts[v] for v in Verdict if counts[v] or v == Verdict.PASS},
        "cells": len(results.cells),
        "status": results.status,
        "coverage": totals_of(results),
    }
    findings = [{**vars(f), "where": [where._asdict() for where in f.where]} for f in results.findings]
    head = json.dumps({"format": RESULTS_FORMAT, "summary": summary, "findings": findings}, indent=1)
    rest = {"run": asdict(results.run), "bench": results.bench, "packed_cells": pack(results.cells)}
    lines = "".join(f',\n"{key}": {to_json(value)}' for key, value in rest.items())
    write_atomically(folder / RESULTS_FILE, f"{head[:-2]}{lines}\n}}\n")
    (folder / CELLS_FILE).unlink(missing_ok=True)


def load_results(folder: Path) -> Results:
    """A finished run, from its folder or from its `results.json`."""
    path = folder if folder.is_file() else folder / RESULTS_FILE
    if not path.exists() and (folder / CELLS_FILE).exists():
        raise CannotJudge(f"{path}: the run is unfinished; `cuconform report` shows how far it got")
    with _reading(path) as data:
        raw = _versioned(path, data, RESULTS_FORMAT)
        keys = ("findings", "run", "bench", "cells" if raw["format"] == 1 else "packed_cells")
        if absent := [key for key in keys if key not in raw]:
            raise Malformed(f"{absent[0]!r} is missing")
        findings = read(list[Finding], raw["findings"], "findings")
        bench = read(list[Measure], raw["bench"], "bench")
        results = Results(_parse_run(raw["run"], "run"), _cells_in(raw), findings, bench)
        _check_findings(results)
        return results
